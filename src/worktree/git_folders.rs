//! Finds git's folders by reading its files, where starting git would cost too much.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::sys::fs::{path_from_bytes, read_limited};

const LARGEST_CONFIG: u64 = 4 << 20;
const WORKTREES: &str = "worktrees";

pub(super) struct GitFolders {
    /// It holds this checkout's HEAD and index.
    pub own: PathBuf,
    /// It holds what all worktrees share.
    pub common: PathBuf,
}

impl GitFolders {
    pub fn of(top: &Path) -> Option<Self> {
        let own = named_in(top, ".git", "gitdir:").unwrap_or_else(|| top.join(".git"));
        let common = named_in(&own, "commondir", "").unwrap_or_else(|| own.clone());
        Some(Self { own, common: common.canonicalize().ok()? })
    }

    /// Whether it has the record of a worktree at this path below `top`, wherever `top` was then.
    pub fn registers_worktree(&self, top: &Path, path: &[u8]) -> bool {
        let below = path_from_bytes(path);
        let place = || {
            let theirs = named_in(&top.join(below), ".git", "gitdir:")?;
            let name =
                theirs.file_name().filter(|_| theirs.with_file_name("").ends_with(WORKTREES))?;
            named_in(&self.common.join(WORKTREES).join(name), "gitdir", "")
        };
        place().is_some_and(|place| place.ends_with(below.join(".git")))
    }

    pub fn config(&self) -> Vec<u8> {
        read_limited(&self.common.join("config"), LARGEST_CONFIG).unwrap_or_default()
    }
}

/// Follows a file that holds a path after this label.
fn named_in(folder: &Path, name: &str, label: &str) -> Option<PathBuf> {
    let text = read_limited(&folder.join(name), 1 << 16).ok()?;
    Some(folder.join(path_from_bytes(text.strip_prefix(label.as_bytes())?.trim())))
}
