//! Names the files. Git is asked only which files there are, never whether they changed.

use std::{os::unix::ffi::OsStrExt, path::PathBuf};

use super::{
    Worktree,
    git::{Git, records},
};
use crate::model::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tracking {
    Untracked,
    Tracked,
    /// Tracked, with the `skip-worktree` flag that sparse checkouts set.
    Skipped,
}

pub(super) struct Listed {
    pub path: Vec<u8>,
    pub tracking: Tracking,
}

impl Worktree {
    /// The files of the repository at `base`, which is empty or ends in a slash. A submodule or a
    /// nested repository is listed as its folder.
    pub(super) fn list_repository(&self, git: &Git, base: &[u8]) -> Result<Vec<Listed>> {
        let output =
            git.run(&["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])?;
        let listed = records(&output).filter_map(|record| {
            let tracking = match record.first()? {
                b'?' => Tracking::Untracked,
                b'S' => Tracking::Skipped,
                _ => Tracking::Tracked,
            };
            let path = record.get(2..)?;
            Some(Listed {
                path: [base, path.strip_suffix(b"/").unwrap_or(path)].concat(),
                tracking,
            })
        });
        Ok(listed
            .filter(|file| !self.rules.leaves_out(&file.path, file.tracking != Tracking::Untracked))
            .collect())
    }

    /// The files below a listed path that turned out to be a folder.
    pub(super) fn list_folder(&self, path: &[u8]) -> Result<Vec<Listed>> {
        let folder = self.absolute(path);
        if !folder.join(".git").exists() {
            return self.walk(folder);
        }
        let nested = Git { folder };
        if self.is_own_worktree(&nested) {
            return Ok(Vec::new());
        }
        self.list_repository(&nested, &[path, b"/"].concat())
    }

    fn is_own_worktree(&self, nested: &Git) -> bool {
        let shared_folder = |git: &Git| {
            git.folder.join(git.ask(&["rev-parse", "--git-common-dir"]).ok()??).canonicalize().ok()
        };
        let ours = self.git.as_ref().and_then(shared_folder);
        ours.is_some() && ours == shared_folder(nested)
    }

    /// Where git can't list: outside a repository, and in a submodule's folder that has none.
    pub(super) fn walk(&self, folder: PathBuf) -> Result<Vec<Listed>> {
        let mut walker = ignore::WalkBuilder::new(&folder);
        walker
            .standard_filters(false)
            .git_ignore(true)
            .require_git(false)
            .parents(self.git.is_some());
        let mut listed = Vec::new();
        for entry in walker.filter_entry(|entry| entry.file_name() != ".git").build() {
            let entry = match entry {
                Err(cause) if cause.io_error().is_some_and(crate::fs::is_absent) => continue,
                entry => entry.map_err(|cause| {
                    let message = format!("cannot list the files in {}: {cause}", folder.display());
                    Error::runtime(
                        "io",
                        message,
                        "make that folder readable, or add it to .gitignore",
                    )
                })?,
            };
            let path =
                entry.path().strip_prefix(&self.top).unwrap_or(entry.path()).as_os_str().as_bytes();
            if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink())
                && !self.rules.leaves_out(path, false)
            {
                listed.push(Listed { path: path.to_vec(), tracking: Tracking::Untracked });
            }
        }
        Ok(listed)
    }
}
