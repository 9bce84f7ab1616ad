//! Files that checks could read, and that are no content although nothing committed says so: source
//! under an ignore rule of this machine, and inputs that look like reports.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    diff::read_present,
    ignored_lists,
    reading::{is_code, references::Target},
    roles::{is_setup, is_test},
};
use crate::{
    model::{CONFIG_FILE, Note, Result},
    project::Project,
    worktree::{self, Snapshot},
};

/// Editors, merges and file managers leave these beside any file.
const LEFTOVERS: [&str; 9] =
    ["~", "#", ".orig", ".rej", ".bak", ".swp", ".tmp", "Thumbs.db", "desktop.ini"];
/// Beside code, these files hold commands.
const COMMAND_FILES: [&str; 5] = [CONFIG_FILE, "package.json", "Makefile", "justfile", "Justfile"];

/// An unseen file that the content relies on. Its paths start at the root.
pub struct Needed {
    pub path: String,
    /// A runner's set-up is loaded without being named.
    pub named_by: Option<String>,
    pub looks_like_report: bool,
}

pub(super) fn notes(project: &Project, snapshot: &Snapshot) -> Result<Vec<Note>> {
    let repository = &project.worktree.repository;
    let mut hidden = ignored_lists::remembered(project, snapshot, ignored_lists::HIDDEN, || {
        Ok(hidden(project, snapshot, &ignored_lists::all(project, snapshot)?))
    })?;
    hidden.retain(|path| repository.absolute(path).exists());
    let reports = worktree::unwritten_reports(&project.worktree, &project.config, snapshot);
    let note = |paths: Vec<Vec<u8>>, note: fn(Vec<String>) -> Note| {
        (!paths.is_empty()).then(|| note(paths.iter().map(|it| repository.display(it)).collect()))
    };
    Ok(note(hidden, Note::HiddenFiles)
        .into_iter()
        .chain(note(reports, Note::UnwrittenReports))
        .collect())
}

/// Looks afresh, since a refusal must not rest on a cache.
pub fn needed(project: &Project, snapshot: &Snapshot) -> Result<Vec<Needed>> {
    let hidden = hidden(project, snapshot, &worktree::ignored_paths(&project.worktree)?);
    let reports = worktree::unwritten_reports(&project.worktree, &project.config, snapshot);
    let paths = hidden.iter().chain(&reports).map(|path| path.to_str_lossy()).collect_vec();
    let mut namers = namers(project, snapshot, paths.iter().map(|it| Target::new(it)).collect());
    let display = |path: &[u8]| project.worktree.repository.display(path);
    let needed = paths.iter().enumerate().filter_map(|(at, path)| {
        let named_by = namers.remove(&at).map(display);
        (named_by.is_some() || is_code(path) && is_setup(path)).then(|| Needed {
            path: display(path.as_bytes()),
            named_by,
            looks_like_report: at >= hidden.len(),
        })
    });
    Ok(needed.collect())
}

fn hidden(project: &Project, snapshot: &Snapshot, ignored: &[Vec<u8>]) -> Vec<Vec<u8>> {
    worktree::hidden_locally(&project.worktree, snapshot, ignored, |path| {
        (is_code(path) || is_test(path) || is_setup(path))
            && !LEFTOVERS.iter().any(|end| path.ends_with(end))
    })
}

/// Gives, by each target's position, a file of the content that names it.
fn namers<'a>(
    project: &Project,
    snapshot: &'a Snapshot,
    mut targets: Vec<Target>,
) -> HashMap<usize, &'a [u8]> {
    let by_word = targets.iter().enumerate().map(|(at, it)| (it.word(), at)).into_group_map();
    let words = by_word.keys().copied().collect_vec();
    let (Ok(finder), [_, ..]) = (AhoCorasick::new(&words), &words[..]) else {
        return HashMap::new();
    };
    for path in snapshot.paths() {
        let path = path.to_str_lossy();
        let namesake = Target::new(&path);
        by_word
            .get(namesake.word())
            .into_iter()
            .flatten()
            .for_each(|&at| targets[at].avoid(&namesake));
    }
    let named_in = |path: &'a [u8]| {
        let from = path.to_str_lossy();
        let name = from.rsplit('/').next().unwrap_or_default();
        let is_read = is_code(name) || COMMAND_FILES.contains(&name);
        let bytes = is_read.then(|| read_present(project, path)).flatten().unwrap_or_default();
        // Elsewhere the name of a data file is as likely that of an output.
        let reads_data = is_read && (name == CONFIG_FILE || is_test(&from));
        let mut found = Vec::new();
        for line in bytes.to_str_lossy().lines() {
            let hits =
                finder.find_overlapping_iter(line).map(|hit| words[hit.pattern().as_usize()]);
            let candidates = hits.unique().flat_map(|word| &by_word[word]);
            let named = candidates.filter(|&&at| {
                (targets[at].is_code || reads_data) && targets[at].is_named(&from, line)
            });
            found.extend(named.map(|&at| (at, path)));
        }
        found
    };
    snapshot.paths().collect_vec().into_par_iter().flat_map_iter(named_in).collect()
}
