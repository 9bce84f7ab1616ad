//! What a gate starts with: its folder, its variables and the words of its commands.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{config::Gate, sys::fs::read_limited, worktree::Checkout};

pub const SEARCH_PATHS: [&str; 3] = ["PATH", "PYTHONPATH", "NODE_PATH"];
/// The programs that run a file of recipes, with its names.
const RECIPES: [(&str, &[&str]); 3] = [
    ("make", &["Makefile", "makefile", "GNUmakefile"]),
    ("just", &["justfile", "Justfile"]),
    ("task", &["Taskfile.yml", "Taskfile.yaml"]),
];
const LARGEST_SCRIPT: u64 = 256 << 10;

pub struct Setting<'a> {
    pub gate: &'a Gate,
    pub cwd: PathBuf,
    pub checkout: Checkout,
}

impl<'a> Setting<'a> {
    pub fn new(gate: &'a Gate, root: &Path) -> Self {
        let cwd = root.join(gate.cwd.as_deref().unwrap_or_default()).components().collect();
        Self { gate, cwd, checkout: Checkout::around(root) }
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.gate.env.get(name).cloned().or_else(|| std::env::var(name).ok());
        value.filter(|value| !value.is_empty())
    }

    /// Gives a variable as the gate will get it once `env` is added.
    pub fn variable_after(&self, env: &[(String, String)], name: &str) -> Option<String> {
        let added = env.iter().rfind(|(added, _)| added == name);
        added.map(|(_, value)| value.clone()).or_else(|| self.variable(name))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.gate.precondition.iter().chain(self.gate.run.iter()).flat_map(|it| words(it))
    }

    /// Gives the folders that a variable names, in the environment or where a command sets it.
    pub fn folders_in(&self, name: &str) -> Vec<PathBuf> {
        let assigned = self.words().filter_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let values = assigned.map(str::to_owned).chain(self.variable(name)).join(":");
        let entries = values.split(':').map(|it| it.trim_matches(['"', '\'']));
        let entries = entries.filter(|entry| !entry.is_empty());
        entries.map(|entry| self.cwd.join(entry)).collect()
    }

    /// Gives the search paths in which `replace` changes an entry.
    pub fn search_paths(
        &self,
        replace: impl Fn(&Path) -> Option<PathBuf>,
    ) -> Vec<(String, String)> {
        let changed = |name: &str| {
            let value = self.variable(name)?;
            let entry = |entry: &str| match replace(Path::new(entry)) {
                // An ignored folder of tools is not in a copy, and a build may yet make it.
                Some(new) if name == "PATH" && !new.exists() => {
                    format!("{}:{entry}", new.display())
                }
                Some(new) => new.display().to_string(),
                None => entry.to_owned(),
            };
            let new = value.split(':').map(entry).join(":");
            (new != value).then(|| (name.to_owned(), new))
        };
        SEARCH_PATHS.into_iter().filter_map(changed).collect()
    }

    /// Whether a command, or a script or a recipe that it runs, names one of these programs.
    pub fn starts_any(&self, programs: &[&str]) -> bool {
        let is_one = |word: &str| word.rsplit('/').next().is_some_and(|it| programs.contains(&it));
        let script_names_one = |name: &str| {
            let text = read_limited(&self.cwd.join(name), LARGEST_SCRIPT).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let is_code =
                |line: &&str| !line.trim_start().starts_with('#') || line.starts_with("#!");
            text.lines().filter(is_code).flat_map(words).any(is_one)
        };
        self.words().any(|word| match RECIPES.iter().find(|(program, _)| *program == word) {
            Some((_, files)) => files.iter().any(|file| script_names_one(file)),
            None => {
                let is_script =
                    Path::new(word).extension().is_none_or(|it| it == "sh" || it == "bash");
                is_one(word) || (is_script && script_names_one(word))
            }
        })
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || ";&|()`".contains(c));
    words.map(|word| word.trim_matches(['"', '\'', '@'])).filter(|word| !word.is_empty())
}
