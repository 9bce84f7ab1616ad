//! Files that are no content only by an ignore rule of this machine: `.git/info/exclude`, a global
//! ignore file, or a `.gitignore` that is ignored itself.

use std::{collections::HashMap, io::Read, path::Path};

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{checkout::Worktree, scratch::is_tools_own, snapshot::Snapshot};
use crate::sys::fs::{self, path_from_bytes};

const IGNORE_FILE: &str = ".gitignore";
/// These hold what a build made, which no commit should have.
pub const OUTPUT_FOLDERS: [&str; 9] =
    ["dist", "build", "out", "target", "coverage", "bin", "obj", "gen", "generated"];
/// Tools say so at the top of their files, and of the `.gitignore` in a folder of theirs.
const MADE_BY_A_TOOL: [&str; 4] = ["generated", "do not edit", "created by", "automatically"];
const HEADER_BYTES: u64 = 512;
const MAX_ENTRIES_PER_FOLDER: usize = 2000;
const MAX_FILES: usize = 2000;

/// Gives the `wanted` files at or below the `ignored` paths, but none that a tool keeps or made.
pub fn hidden_locally(
    worktree: &Worktree,
    snapshot: &Snapshot,
    ignored: &[Vec<u8>],
    wanted: impl Fn(&str) -> bool,
) -> Vec<Vec<u8>> {
    let top = &worktree.repository.top;
    let (mut rules, mut found) =
        (SharedRules { worktree, snapshot, read: HashMap::new() }, Vec::new());
    for start in ignored {
        let (is_folder, start) = (start.ends_with(b"/"), path_from_bytes(start));
        let is_unwanted = !is_folder && !wanted(&start.to_string_lossy());
        let is_of_a_tool = |path: &Path| path.file_name().is_some() && is_tools(&top.join(path));
        if is_unwanted || start.ancestors().any(is_of_a_tool) || rules.ignore(start, is_folder) {
            continue;
        }
        let mut walk = ignore::WalkBuilder::new(top.join(start));
        walk.standard_filters(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| !is_tools(entry.path()));
        for entry in walk.build().flatten().take(MAX_ENTRIES_PER_FOLDER) {
            let path = entry.path().strip_prefix(top).unwrap_or(entry.path());
            let bytes = path.as_os_str().as_encoded_bytes();
            if wanted(&path.to_string_lossy())
                && entry.path().is_file()
                && snapshot.position(bytes).is_none()
                && !worktree.exclusions.leaves_out(bytes, false)
                && !rules.ignore(path, false)
                && !says(entry.path(), &MADE_BY_A_TOOL[..2])
            {
                found.push(bytes.to_vec());
            }
        }
        if found.len() >= MAX_FILES {
            break;
        }
    }
    found
}

/// Editors, agents and caches take names with a dot.
fn is_tools(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_output = || name.split(['-', '_', '.']).any(|word| OUTPUT_FOLDERS.contains(&word));
    let ignores_all =
        |file: &Path| header(file).lines().any(|line| matches!(line.trim(), b"*" | b"**" | b"/*"));
    let ignore_file = path.join(IGNORE_FILE);
    name.starts_with('.')
        || is_tools_own(path)
        || path.is_dir()
            && (is_output() || says(&ignore_file, &MADE_BY_A_TOOL) && ignores_all(&ignore_file))
}

fn says(file: &Path, phrases: &[&str]) -> bool {
    let header = header(file).to_ascii_lowercase();
    phrases.iter().any(|phrase| header.contains_str(phrase))
}

fn header(file: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = fs::open_regular(file).and_then(|it| it.take(HEADER_BYTES).read_to_end(&mut start));
    start
}

/// The `.gitignore` files that every clone has: those that are content, or that only the config
/// leaves out. Git can't be asked about these alone.
struct SharedRules<'a> {
    worktree: &'a Worktree,
    snapshot: &'a Snapshot,
    read: HashMap<Vec<u8>, Gitignore>,
}

impl SharedRules<'_> {
    /// The nearest rule that matches decides.
    fn ignore(&mut self, path: &Path, is_folder: bool) -> bool {
        let top = &self.worktree.repository.top;
        for folder in path.ancestors().skip(1) {
            let file = folder.join(IGNORE_FILE);
            let name = file.as_os_str().as_encoded_bytes();
            if self.snapshot.position(name).is_none() && self.worktree.counts(name) {
                continue;
            }
            let rules = self.read.entry(name.to_vec()).or_insert_with(|| {
                let mut builder = GitignoreBuilder::new(top.join(folder));
                // Git may match without case here, and in doubt a rule is a shared one.
                let _ = builder.case_insensitive(true);
                builder.add(top.join(&file));
                builder.build().unwrap_or_else(|_| Gitignore::empty())
            });
            let matched = rules.matched_path_or_any_parents(top.join(path), is_folder);
            if !matched.is_none() {
                return matched.is_ignore();
            }
        }
        false
    }
}
