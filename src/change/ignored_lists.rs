//! Remembers lists of ignored files. Making one walks the whole checkout, so that is done once for
//! each content, and again after checks have run, which may have written such files.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::{
    model::{Result, paths::IGNORED_FILE},
    project::Project,
    sys::fs,
    worktree::{self, Snapshot},
};

/// Each names a file of the cache, as its extension.
const ALL: &str = "";
pub(super) const HIDDEN: &str = "hidden";

/// Gives the ignored files, and whole ignored folders with a slash at their end, from the top.
pub(super) fn all(project: &Project, snapshot: &Snapshot) -> Result<Vec<Vec<u8>>> {
    remembered(project, snapshot, ALL, || worktree::ignored_paths(&project.worktree))
}

pub(super) fn remembered(
    project: &Project,
    snapshot: &Snapshot,
    name: &str,
    list: impl FnOnce() -> Result<Vec<Vec<u8>>>,
) -> Result<Vec<Vec<u8>>> {
    let (memo, content) = (place(project, name), snapshot.content.as_bytes());
    if let Some(known) = fs::read_sealed(&memo).filter(|it| it.starts_with(content)) {
        return Ok(known.split_str("\0").skip(1).map(<[u8]>::to_vec).collect());
    }
    let paths = list()?;
    let records = [content].into_iter().chain(paths.iter().map(Vec::as_slice));
    project.worktree.write_cache(|_| fs::write_sealed(&memo, &bstr::join(b"\0", records)));
    Ok(paths)
}

pub(super) fn forget(project: &Project) {
    for name in [ALL, HIDDEN] {
        let _ = std::fs::remove_file(place(project, name));
    }
}

fn place(project: &Project, name: &str) -> PathBuf {
    project.root.join(IGNORED_FILE).with_extension(name)
}
