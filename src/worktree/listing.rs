//! Names the files. Git is asked only which files there are, never whether they changed.

use std::{ops::Range, path::PathBuf};

use super::{
    checkout::Worktree,
    git::{Git, records},
    git_folders::GitFolders,
    snapshot::Tracking,
};
use crate::{
    model::{CONFIG_FILE, ErrorCode, Result},
    sys::fs,
};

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
    /// Untracked files that are left out for looking like reports.
    pub reports: Vec<Vec<u8>>,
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

pub(super) fn list_all(worktree: &Worktree) -> Result<Listing> {
    let mut listing = match &worktree.repository.git {
        Some(git) => list_repository(worktree, git, b"")?,
        None => walk(worktree, worktree.repository.top.clone())?,
    };
    // The config counts even where it is ignored. Git's own record of it comes first and stays.
    listing.push(&worktree.repository.below_top(CONFIG_FILE), Tracking::Untracked);
    Ok(listing.sorted())
}

/// Lists the repository at `base`, which is empty or ends in a slash. A submodule or a
/// nested repository is listed as its folder.
fn list_repository(worktree: &Worktree, git: &Git, base: &[u8]) -> Result<Listing> {
    let list = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"];
    // A setting from another file system would hide a new `A` behind a tracked `a`.
    let setting = if git.is_case_sensitive() { &["-c", "core.ignorecase=false"][..] } else { &[] };
    let output = git.run(&[setting, &list].concat())?;
    let (mut listing, mut path) = (Listing::default(), base.to_vec());
    for record in records(&output) {
        let (tracking, name) = match record {
            [b'?', b' ', name @ ..] => (Tracking::Untracked, name),
            [b'S', b' ', name @ ..] => (Tracking::Skipped, name),
            _ => (Tracking::Tracked, record.get(2..).unwrap_or_default()),
        };
        path.truncate(base.len());
        path.extend_from_slice(name.strip_suffix(b"/").unwrap_or(name));
        if !worktree.exclusions.leaves_out(&path, tracking != Tracking::Untracked) {
            listing.push(&path, tracking);
        } else if worktree.exclusions.is_in_doubt(&path) {
            listing.reports.push(path.clone());
        }
    }
    Ok(listing)
}

/// Lists the files below a listed path that turned out to be a folder.
pub(super) fn list_folder(worktree: &Worktree, path: &[u8]) -> Result<Listing> {
    let folder = worktree.repository.absolute(path);
    if !folder.join(".git").exists() {
        return walk(worktree, folder);
    }
    let nested = Git { folder };
    if is_own_worktree(worktree, &nested) || was_own_worktree(worktree, path) {
        return Ok(Listing::default());
    }
    list_repository(worktree, &nested, &[path, b"/"].concat())
}

fn is_own_worktree(worktree: &Worktree, nested: &Git) -> bool {
    let shared_folder = |git: &Git| {
        git.folder.join(git.ask(&["rev-parse", "--git-common-dir"]).ok()??).canonicalize().ok()
    };
    let ours = worktree.repository.git.as_ref().and_then(shared_folder);
    ours.is_some() && ours == shared_folder(nested)
}

/// Once a repository is copied, the worktrees inside it still point at the old place.
fn was_own_worktree(worktree: &Worktree, path: &[u8]) -> bool {
    GitFolders::of(&worktree.repository.top)
        .is_some_and(|git| git.registers_worktree(&worktree.repository.top, path))
}

/// Lists what git can't: outside a repository, and in a submodule's folder that has none.
fn walk(worktree: &Worktree, folder: PathBuf) -> Result<Listing> {
    let mut walker = ignore::WalkBuilder::new(&folder);
    walker.standard_filters(false).git_ignore(true).require_git(false);
    walker.parents(worktree.repository.git.is_some());
    let unreadable = |cause| {
        let message = format!("cannot list the files in {}", folder.display());
        let hint = "make that folder readable, or add it to .gitignore";
        ErrorCode::Io.error(message, hint).caused_by(cause)
    };
    let mut listing = Listing::default();
    for entry in walker.filter_entry(|entry| entry.file_name() != ".git").build() {
        let entry = match entry {
            Err(cause) if cause.io_error().is_some_and(fs::is_absent) => continue,
            entry => entry.map_err(unreadable)?,
        };
        let path = entry.path().strip_prefix(&worktree.repository.top).unwrap_or(entry.path());
        let path = path.as_os_str().as_encoded_bytes();
        if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink())
            && !worktree.exclusions.leaves_out(path, false)
        {
            listing.push(path, Tracking::Untracked);
        }
    }
    Ok(listing)
}
