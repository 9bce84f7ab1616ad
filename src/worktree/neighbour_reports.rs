//! The reports that other projects in the repository write, which are no part of this one's content.

use std::{
    cell::LazyCell,
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{
    declared_reports::DeclaredReports,
    neighbours,
    outputs::Outputs,
    repository::Repository,
    snapshot::{FileEntry, Tracking},
};
use crate::{
    config::{self, Config, Globs},
    model::CONFIG_FILE,
    sys::fs::path_from_bytes,
};

/// What a project's config says that its checks read, as globs from its root.
pub(super) struct NamedPaths {
    in_commands: Vec<String>,
    inputs: Vec<String>,
}

impl NamedPaths {
    pub fn of(config: &Config) -> Self {
        let of_gates = config.gates.iter().flat_map(|gate| {
            let values = gate.env.values();
            gate.precondition.iter().chain(gate.run.iter()).chain(values).map(|it| (&gate.cwd, it))
        });
        let of_servers =
            config.servers.iter().flat_map(|server| server.run.iter().map(|it| (&server.cwd, it)));
        let words = of_gates.chain(of_servers).flat_map(|(cwd, text)| {
            let words = text.split(|it: char| it.is_whitespace() || "\"'`=:<>;|&()".contains(it));
            words.map(move |word| format!("{}/{word}", cwd.as_deref().unwrap_or(".")))
        });
        let inputs = config.checks().flat_map(|check| check.inputs()).cloned();
        Self { in_commands: words.unique().collect(), inputs: inputs.unique().collect() }
    }
}

/// Gives the paths of those entries that a neighbour wrote as a report, and that no check here names.
pub(super) fn among(
    repository: &Repository,
    named: &NamedPaths,
    entries: &[FileEntry],
) -> HashSet<Vec<u8>> {
    let roots = roots(repository, entries);
    let prefix = repository.root_prefix();
    // A word that is no glob names no file.
    let each = |build: fn(&str, &[String]) -> Result<Globs, String>, globs: &[String]| {
        Vec::from_iter(globs.chunks(1).filter_map(|glob| build(&prefix, glob).ok()))
    };
    let in_commands = LazyCell::new(|| each(Globs::of_files, &named.in_commands));
    let inputs = LazyCell::new(|| each(Globs::of_trees, &named.inputs));
    let untracked = LazyCell::new(|| {
        let is_elsewhere = |entry: &&FileEntry| {
            let file = repository.absolute(&entry.path);
            let nearest = file.ancestors().find(|it| roots.iter().any(|root| root == it));
            nearest != Some(&repository.root)
        };
        let untracked = entries.iter().filter(|it| it.tracking == Tracking::Untracked);
        Vec::from_iter(untracked.filter(is_elsewhere))
    });
    let mut found = HashSet::new();
    for root in roots.iter().filter(|root| **root != repository.root) {
        let outputs = Outputs::of(root);
        let candidates = if outputs.is_empty() { &[] } else { entries };
        let mut reports = Vec::from_iter(candidates.iter().filter(|it| outputs.includes(it)));
        if !untracked.is_empty()
            && let Some(declared) = declared_in(&repository.top, root)
        {
            let is_report = |it: &&FileEntry| declared.includes_by_form(&repository.top, name(it));
            reports.extend(untracked.iter().copied().filter(is_report));
        }
        // An input that takes in the whole neighbour is about its source.
        let config = root.strip_prefix(&repository.top).unwrap_or(root).join(CONFIG_FILE);
        let is_read = |path| {
            in_commands.iter().any(|it| it.matches(path))
                || inputs.iter().any(|it| it.matches(path) && !it.matches(config.as_os_str()))
        };
        found.extend(reports.into_iter().filter(|it| !is_read(name(it))).map(|it| it.path.clone()));
    }
    found
}

fn name(entry: &FileEntry) -> &OsStr {
    path_from_bytes(&entry.path).as_os_str()
}

/// Lists the projects whose configs are content, this one too.
fn roots(repository: &Repository, entries: &[FileEntry]) -> Vec<PathBuf> {
    let root = |entry: &FileEntry| {
        let folder = entry.path.strip_suffix(CONFIG_FILE.as_bytes())?;
        matches!(folder, [] | [.., b'/']).then(|| repository.absolute(folder))
    };
    let all = Vec::from_iter(entries.iter().filter_map(root));
    let counts = |root: &&PathBuf| **root == repository.root || !neighbours::is_sample(root, &all);
    all.iter().filter(counts).cloned().collect()
}

/// A neighbour whose config is broken declares nothing.
fn declared_in(top: &Path, root: &Path) -> Option<DeclaredReports> {
    root.join(CONFIG_FILE).is_file().then_some(())?;
    DeclaredReports::new(top, root, &Config::parse(&config::read(root).ok()?).ok()?).ok()
}
