//! Finds git's folders by reading its files, where starting git would cost too much.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::sys::fs::{path_from_bytes, read_limited};

const LARGEST_CONFIG: u64 = 4 << 20;

pub(super) struct GitFolders {
    /// It holds this checkout's HEAD and index.
    pub own: PathBuf,
    /// It holds what all worktrees share.
    pub common: PathBuf,
}

impl GitFolders {
    pub fn of(top: &Path) -> Option<Self> {
        let named_in = |folder: &Path, name: &str, label: &str| {
            let text = read_limited(&folder.join(name), 1 << 16).ok()?;
            Some(folder.join(path_from_bytes(text.strip_prefix(label.as_bytes())?.trim())))
        };
        let own = named_in(top, ".git", "gitdir:").unwrap_or_else(|| top.join(".git"));
        let common = named_in(&own, "commondir", "").unwrap_or_else(|| own.clone());
        Some(Self { own, common: common.canonicalize().ok()? })
    }

    pub fn config(&self) -> Vec<u8> {
        read_limited(&self.common.join("config"), LARGEST_CONFIG).unwrap_or_default()
    }
}
