//! Gives the presets' templates all that they may ask about a folder.

use std::{path::Path, sync::Arc};

use minijinja::{Environment, Value, value::Serde};

use super::{arguments::Declared, declared, folder::Folder, makefile::Makefile, node, uv};
use crate::{
    model::{Result, text},
    setup::templates::templates,
    sys::process::output_of,
};

/// `child` is the folder's name, if it is not the root.
pub fn about(root: &Path, child: Option<&str>) -> Result<Environment<'static>> {
    let folder = Arc::new(Folder::new(&child.map_or(root.to_owned(), |name| root.join(name))));
    let makefile = Makefile::read(&folder);
    let sources = declared::sources(root, child.unwrap_or_default(), &folder, &makefile);
    let declared = Declared::new(sources)?;
    let mut environment = templates();
    folder.answer_in(&mut environment);
    environment.add_global("node", Serde(node::facts(&folder, &declared)?));
    environment.add_global("make", Serde(makefile.facts(&folder)));
    environment.add_global("uv_project", Serde(uv::facts(&folder)));
    environment.add_global("folder", child.map(|name| format!("{name}/")).unwrap_or_default());
    environment.add_function("declared", move |names: &str, program: Option<&str>| {
        let ask = |program| output_of(&folder.path, "sh", &["-c", &format!("{program} --help")]);
        let help = std::cell::LazyCell::new(|| program.and_then(ask).unwrap_or_default());
        let names: Vec<&str> = names.split(' ').collect();
        Value::from(Serde(declared.choose(&folder, &names, &|flag| help.contains(flag))))
    });
    environment.add_filter("shell", |word: &str| text::command_line(&[word]));
    environment.add_filter("each_in", |items: Vec<String>, form: &str| -> Vec<String> {
        items.iter().map(|item| form.replacen('%', item, 1)).collect()
    });
    Ok(environment)
}
