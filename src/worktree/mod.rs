//! The content hash, and everything that is asked of git.

mod cache;
mod commit;
mod git;
mod inspect;
mod listing;
mod mentions;
mod outputs;
mod revisions;
mod rules;
mod scan;
mod snapshot;
mod tree;

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::Mutex,
};

pub use outputs::note_output;
pub use revisions::Head;
pub use snapshot::{Change, Scope, Snapshot};

use self::{git::Git, inspect::ObjectFormat, rules::Rules};
use crate::{
    config::{Config, Globs},
    model::{EVIDENCE_DIR, Error, Result},
};

pub struct Worktree {
    root: PathBuf,
    /// The top of the repository, or the root outside git. Paths in a snapshot start here.
    top: PathBuf,
    /// The root's path below `top`: empty, or ending in a slash.
    prefix: Vec<u8>,
    git: Option<Git>,
    format: ObjectFormat,
    rules: Rules,
    /// A commit's id and git's listing of it, fetched before it is asked for.
    listed_ahead: Mutex<Option<(String, Vec<u8>)>>,
}

impl Worktree {
    pub fn open(root: &Path, config: &Config) -> Result<Self> {
        let (git, format) = Git::discover(root)?
            .map_or((None, ObjectFormat::Sha1), |(git, format)| (Some(git), format));
        let top = git.as_ref().map_or(root, |git| &git.folder).to_path_buf();
        let mut prefix =
            root.strip_prefix(&top).unwrap_or(Path::new("")).as_os_str().as_bytes().to_vec();
        if !prefix.is_empty() {
            prefix.push(b'/');
        }
        let rules = Rules::new(root, &top, &prefix, config)?;
        Ok(Self {
            root: root.to_path_buf(),
            top,
            prefix,
            git,
            format,
            rules,
            listed_ahead: Mutex::default(),
        })
    }

    /// The root's path in its repository: empty, or ending in a slash.
    pub fn place(&self) -> String {
        String::from_utf8_lossy(&self.prefix).into_owned()
    }

    /// Globs of the config, ready to match this tree's paths.
    fn globs(&self, globs: &[String]) -> Result<Globs> {
        Globs::of_trees(&self.place(), globs).map_err(bad_glob)
    }

    fn cache_folder(&self) -> PathBuf {
        self.root.join(EVIDENCE_DIR).join("cache")
    }

    fn absolute(&self, path: &[u8]) -> PathBuf {
        self.top.join(OsStr::from_bytes(path))
    }

    fn below_top(&self, from_root: &str) -> Vec<u8> {
        [&self.prefix[..], from_root.as_bytes()].concat()
    }

    /// A snapshot's path as users see it: relative to the root.
    fn display(&self, path: &[u8]) -> String {
        let mut shared = &self.prefix[..];
        let mut shown = String::new();
        while !path.starts_with(shared) {
            shared = &shared
                [..memchr::memrchr(b'/', &shared[..shared.len() - 1]).map_or(0, |slash| slash + 1)];
            shown.push_str("../");
        }
        shown + &String::from_utf8_lossy(&path[shared.len()..])
    }

    /// Whether the files in this folder, given from the root, are outside the content.
    pub fn leaves_out(&self, folder: &str, snapshot: &Snapshot) -> bool {
        let Ok(folder) = self.root.join(folder).canonicalize() else {
            return self
                .git
                .as_ref()
                .is_some_and(|git| git.ignores(&self.root.join(folder).join("index.html")));
        };
        let is_visible =
            |path: &Path| path.file_name().is_some_and(|name| !name.as_bytes().starts_with(b"."));
        let has_files = std::fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| is_visible(&entry.path()));
        let is_inside = |path: &Path| {
            folder.strip_prefix(&self.top).is_ok_and(|inside| path.starts_with(inside))
        };
        let mut paths =
            snapshot.entries.iter().map(|entry| Path::new(OsStr::from_bytes(&entry.path)));
        has_files && !paths.any(|path| is_inside(path) && is_visible(path))
    }
}

fn bad_glob(cause: String) -> Error {
    Error::usage(
        "config",
        format!("a glob in harness.toml can't be used: {cause}"),
        "simplify that glob",
    )
}
