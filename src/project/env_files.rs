//! The variables that `env_file` names, and the secrets in all of the project's env files.

use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use crate::{
    config::{
        Config,
        env_file::{self, BadLine},
    },
    model::{ErrorCode, Result, text},
    sys::{folders, fs, process::SIGNING_KEY_VARIABLE},
};

const MAX_BYTES: u64 = 1 << 20;
/// A file with one of these in its name is there to be copied, and holds placeholders.
const TEMPLATES: [&str; 8] =
    ["example", "examples", "sample", "template", "tpl", "tmpl", "dist", "schema"];
const NOT_SEARCHED: [&str; 5] = ["node_modules", "vendor", "target", "venv", "__pycache__"];
/// These keep the search quick in a repository of any size.
const DEEPEST: usize = 3;
const MOST_FOLDERS: usize = 500;
const MOST_ENTRIES: usize = 50_000;

/// Reads the files of `env_file`. A variable that the real environment has is left out, unless it
/// is empty there, which is how CI withholds a secret.
pub fn declared_variables(root: &Path, config: &Config) -> Result<BTreeMap<String, String>> {
    let inherited = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let mut variables = BTreeMap::<String, String>::new();
    for file in config.env_file.iter() {
        let refuse = |BadLine { line, cause, hint }| {
            ErrorCode::Config.error(format!("{file}, line {line}: {cause}"), hint)
        };
        let mut bytes = 0;
        for assignment in env_file::assignments(&read_declared(root, file)?) {
            let assignment = assignment.map_err(refuse)?;
            let known = |name: &str| inherited(name).or_else(|| variables.get(name).cloned());
            let value = assignment.value(&known).map_err(refuse)?;
            bytes += value.len() as u64;
            if bytes > MAX_BYTES {
                let message = format!("{file}: its values add up to more than the limit of 1 MiB");
                return Err(ErrorCode::Config.error(message, "keep long ones in files"));
            }
            variables.insert(assignment.name, value);
        }
    }
    variables.retain(|name, _| name != SIGNING_KEY_VARIABLE && inherited(name).is_none());
    Ok(variables)
}

fn read_declared(root: &Path, file: &str) -> Result<String> {
    let bytes = fs::read_limited(&root.join(file), MAX_BYTES).map_err(|cause| {
        if fs::is_absent(&cause) {
            let message = format!("the `env_file` {file} does not exist");
            let hint = "create it, or correct the path, which starts at the folder of harness.toml; where the variables are set already, as in CI, an empty file will do";
            return ErrorCode::Config.error(message, hint);
        }
        let message = format!("the `env_file` {file} can't be read: {cause}");
        ErrorCode::Config.error(message, "name a readable file of NAME=value lines")
    })?;
    text::decode(&bytes)
        .map_err(|cause| ErrorCode::Config.error(format!("{file}: {cause}"), "save it as UTF-8"))
}

/// Gives whatever can be read from the env files that a command of this project might load.
pub(super) fn all_variables(root: &Path, top: &Path, config: &Config) -> Vec<(String, String)> {
    let of_gates = config.gates.iter().map(|gate| &gate.cwd);
    let cwds = of_gates.chain(config.servers.iter().map(|server| &server.cwd)).flatten();
    let above = root.ancestors().take_while(|folder| folder.starts_with(top));
    let named = cwds.map(|cwd| root.join(cwd)).chain(above.map(Path::to_owned)).unique();
    let found = named.flat_map(|folder| search(folder, 0)).chain(search(root.into(), DEEPEST));
    let files = found.chain(config.env_file.iter().map(|file| root.join(file))).unique();
    let mut variables = Vec::new();
    for bytes in files.filter_map(|file| fs::read_limited(&file, MAX_BYTES).ok()) {
        let text = text::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        for assignment in env_file::assignments(&text).into_iter().flatten() {
            // What a value takes from another variable is that one's secret.
            let value = assignment.value(&|name| Some(format!("${name}")));
            variables.extend(value.ok().map(|value| (assignment.name, value)));
        }
    }
    variables
}

/// Lists the env files in a folder and this many levels below it, the nearest first.
fn search(start: PathBuf, levels: usize) -> Vec<PathBuf> {
    let (mut pending, mut files) = (VecDeque::from([(start, levels)]), Vec::new());
    let (mut folders_left, mut entries_left) = (MOST_FOLDERS, MOST_ENTRIES);
    while let Some((folder, levels)) = pending.pop_front() {
        for entry in folders::entries(&folder).take(entries_left) {
            entries_left -= 1;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(holds_real_values(&name).then(|| entry.path()));
            } else if levels > 0 && folders_left > 0 && is_searched(&name) {
                folders_left -= 1;
                pending.push_back((entry.path(), levels - 1));
            }
        }
    }
    files
}

fn is_searched(folder: &str) -> bool {
    !folder.starts_with('.') && !NOT_SEARCHED.contains(&folder)
}

fn holds_real_values(file: &str) -> bool {
    (file.starts_with(".env") || file.ends_with(".env"))
        && !file.split(['.', '-', '_']).any(|word| TEMPLATES.contains(&word))
}
