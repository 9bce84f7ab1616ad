//! What a commit has and this checkout lacks. No check saw it, and no change to it expires evidence.

use super::{checkout::Worktree, snapshot::Snapshot};
use crate::model::Note;

pub fn absent_parts(worktree: &Worktree, snapshot: &Snapshot) -> Vec<Note> {
    let repository = &worktree.repository;
    let is_empty = |path: &&Vec<u8>| {
        repository.absolute(path).read_dir().is_ok_and(|mut names| names.next().is_none())
    };
    let empty = snapshot.folders.iter().filter(is_empty).map(|path| repository.display(path));
    let submodules = Vec::from_iter(empty);
    let outside = snapshot.skipped.first().map(|first| Note::AbsentFiles {
        count: snapshot.skipped.len() as u64,
        first: repository.display(first),
    });
    let submodules = (!submodules.is_empty()).then_some(Note::AbsentSubmodules(submodules));
    outside.into_iter().chain(submodules).collect()
}
