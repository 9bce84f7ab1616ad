//! Fills a workflow's template with what the project needs.

use std::{collections::BTreeMap, path::Path};

use itertools::Itertools;
use minijinja::{context, syntax::SyntaxConfig, value::Serde};
use serde::Serialize;

use crate::{
    model::{Result, text},
    setup::{
        init::{Plan, Toolchain},
        templates::{broken_template, templates},
    },
};

pub const PACKAGE: &str = "HARNESS_PACKAGE:";
pub const SOURCE: &str = "HARNESS_SOURCE:";
const NOT_SET: &str = "\"\"";
const GET_HARNESS: &str = include_str!("../../../config/templates/get-harness.sh");

pub struct Values {
    /// The root, from the top of the repository.
    pub folder: String,
    /// These two are the YAML that the user gave `HARNESS_PACKAGE` and `HARNESS_SOURCE`.
    pub package: Option<String>,
    pub source: Option<String>,
    setup: Vec<String>,
    image: Option<String>,
    toolchains: Vec<ActionStep>,
}

#[derive(Serialize)]
struct ActionStep {
    uses: String,
    with: BTreeMap<String, String>,
}

impl Values {
    /// `prefix` is git's: empty, or the root's path below `top` with a slash at its end.
    pub fn detect(top: &Path, prefix: &str, existing: &str) -> Result<Self> {
        let Plan { setup, image, toolchains, .. } = Plan::detect(&top.join(prefix))?;
        let steps = toolchains.into_iter().filter_map(|one| pinned(top, Path::new(prefix), one));
        let given = |key| {
            let value = existing.lines().find_map(|line| line.trim().strip_prefix(key))?.trim();
            (value != NOT_SET).then(|| value.to_owned())
        };
        Ok(Self {
            folder: prefix.strip_suffix('/').unwrap_or(".").into(),
            package: given(PACKAGE),
            source: given(SOURCE),
            setup,
            image,
            toolchains: steps.unique_by(|step| step.uses.clone()).collect(),
        })
    }

    pub fn render(&self, template: &str, stage: &str, needs_rules: bool) -> Result<String> {
        let mut environment = templates();
        // `{{ }}` is GitHub's.
        let mut syntax = SyntaxConfig::builder();
        syntax.variable_delimiters("<<", ">>").comment_delimiters("<#", "#>");
        let syntax = syntax.trim_blocks(true).keep_trailing_newline(true).build();
        environment.set_syntax(syntax.map_err(broken_template)?);
        // A JSON string is a YAML string too.
        environment.add_filter("quoted", |text: &str| serde_json::Value::from(text).to_string());
        environment.add_filter("shell", |word: &str| text::command_line(&[word]));
        let values = context! {
            stage, needs_rules,
            folder => self.folder.clone(),
            setup => self.setup.clone(),
            image => self.image.clone(),
            toolchains => Serde(&self.toolchains),
            package => self.package.as_deref().unwrap_or(NOT_SET),
            source => self.source.as_deref().unwrap_or(NOT_SET),
            // Its first line names the shell, which a job has chosen already.
            get_harness => GET_HARNESS.lines().skip(1).join("\n"),
        };
        environment.render_str(template, values).map_err(broken_template)
    }
}

/// Gives a step if the stack's folder, or one above it, has a file that names a version.
fn pinned(top: &Path, root: &Path, toolchain: Toolchain) -> Option<ActionStep> {
    let Toolchain { uses, files, input, takes_folder, mut with, folder } = toolchain;
    let folder = root.join(folder);
    let mut paths = folder.ancestors().flat_map(|above| files.iter().map(|name| above.join(name)));
    let file = paths.find(|path| top.join(path).is_file())?;
    let path = if takes_folder { Path::new(".").join(file.parent()?) } else { file };
    with.insert(input, path.to_string_lossy().into_owned());
    Some(ActionStep { uses, with })
}
