//! The commands that a project's own files say it runs. None of them is started from here.

mod block;
mod ci;
mod nox;
mod tasks;
mod tox;

use std::path::Path;

pub use block::Block;

use super::{folder::Folder, makefile::Makefile};

/// Gives the blocks of each kind of source, the most telling kind first. CI is configured at the
/// root, and `place` is the folder's path from there.
pub fn sources(root: &Path, place: &str, folder: &Folder, makefile: &Makefile) -> Vec<Vec<Block>> {
    let recipe = Block::of_script("the Makefile", &makefile.test_recipe());
    let ci = ci::blocks(root, place);
    vec![tox::blocks(folder), nox::blocks(folder), ci, tasks::blocks(folder), vec![recipe]]
}
