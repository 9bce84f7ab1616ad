//! Names the files. Git is asked only which files there are, never whether they changed.

use std::{ops::Range, os::unix::ffi::OsStrExt, path::PathBuf};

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

#[derive(Clone, Copy)]
pub(super) struct Listed<'a> {
    pub path: &'a [u8],
    pub tracking: Tracking,
}

/// All paths share one buffer: allocating each would take longer than git takes to print it.
#[derive(Default)]
pub(super) struct Listing {
    paths: Vec<u8>,
    files: Vec<(Range<usize>, Tracking)>,
}

impl Listing {
    pub fn push(&mut self, path: &[u8], tracking: Tracking) {
        self.files.push((self.paths.len()..self.paths.len() + path.len(), tracking));
        self.paths.extend_from_slice(path);
    }

    /// Of a path that is there twice, the first stays.
    pub fn sorted(mut self) -> Self {
        let path = |file: &(Range<usize>, Tracking)| &self.paths[file.0.clone()];
        self.files.sort_by(|a, b| path(a).cmp(path(b)));
        self.files.dedup_by(|a, b| path(a) == path(b));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = Listed<'_>> {
        let files = self.files.iter().cloned();
        files.map(|(range, tracking)| Listed { path: &self.paths[range], tracking })
    }
}

impl Worktree {
    /// The files of the repository at `base`, which is empty or ends in a slash. A submodule or a
    /// nested repository is listed as its folder.
    pub(super) fn list_repository(&self, git: &Git, base: &[u8]) -> Result<Listing> {
        let output =
            git.run(&["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])?;
        let (mut listing, mut path) = (Listing::default(), base.to_vec());
        for record in records(&output) {
            let (tracking, name) = match record {
                [b'?', b' ', name @ ..] => (Tracking::Untracked, name),
                [b'S', b' ', name @ ..] => (Tracking::Skipped, name),
                _ => (Tracking::Tracked, record.get(2..).unwrap_or_default()),
            };
            path.truncate(base.len());
            path.extend_from_slice(name.strip_suffix(b"/").unwrap_or(name));
            if !self.rules.leaves_out(&path, tracking != Tracking::Untracked) {
                listing.push(&path, tracking);
            }
        }
        Ok(listing)
    }

    /// The files below a listed path that turned out to be a folder.
    pub(super) fn list_folder(&self, path: &[u8]) -> Result<Listing> {
        let folder = self.absolute(path);
        if !folder.join(".git").exists() {
            return self.walk(folder);
        }
        let nested = Git { folder };
        if self.is_own_worktree(&nested) {
            return Ok(Listing::default());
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
    pub(super) fn walk(&self, folder: PathBuf) -> Result<Listing> {
        let mut walker = ignore::WalkBuilder::new(&folder);
        walker
            .standard_filters(false)
            .git_ignore(true)
            .require_git(false)
            .parents(self.git.is_some());
        let mut listing = Listing::default();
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
                listing.push(path, Tracking::Untracked);
            }
        }
        Ok(listing)
    }
}
