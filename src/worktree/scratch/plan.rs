//! What a copy must hold, as a tree. Nothing in it lies below a link, so no write can leave the copy.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::{
    model::{Error, ErrorCode, Result},
    sys::{fs::path_from_bytes, stat::FileKind},
};

#[derive(Clone)]
pub struct Replacement {
    /// It starts at the repository's top.
    pub path: Vec<u8>,
    /// `None` removes the file. A symlink's bytes are its target.
    pub file: Option<(FileKind, Vec<u8>)>,
}

/// How a copy relates to its checkout.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The top of the checkout.
    pub top: PathBuf,
    /// The top of the copy, which is the same in every run.
    pub copy: PathBuf,
    /// Build output in here is kept between runs.
    pub cache: PathBuf,
    /// Files in here go with the copy.
    pub temporary: PathBuf,
}

impl Origin {
    /// Gives the copy's place for a path in the checkout.
    pub fn moved(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(path.strip_prefix(&self.top).ok()?).components().collect())
    }

    /// Gives the folder in which cargo builds the copy.
    pub fn cargo_target(&self) -> PathBuf {
        self.cache.join("cargo")
    }

    pub(super) fn link_to(&self, target: &Path) -> Node {
        Node::Link(self.moved(target).unwrap_or_else(|| target.to_owned()))
    }

    /// Plans the copy of a link, whose text must have this hash.
    pub(super) fn relink(&self, link: &Path, hash: Option<[u8; 32]>) -> Result<Node> {
        let has_hash = |target: &PathBuf| {
            hash.is_none_or(|hash| blake3::hash(target.as_os_str().as_encoded_bytes()) == hash)
        };
        let target = link.read_link().ok().filter(has_hash).ok_or_else(|| changed(link))?;
        Ok(self.link_to(&target))
    }
}

pub(super) enum Node {
    Folder(Folder),
    /// A file of the snapshot, which must still have this hash.
    Content {
        from: PathBuf,
        kind: FileKind,
        hash: [u8; 32],
    },
    /// Any other file, as it is now.
    Copy(PathBuf),
    Bytes(FileKind, Vec<u8>),
    Link(PathBuf),
}

#[derive(Default)]
pub(super) struct Folder(pub BTreeMap<OsString, Node>);

impl Folder {
    pub fn has(&self, name: impl AsRef<OsStr>) -> bool {
        self.0.contains_key(name.as_ref())
    }

    /// Gives the folder at this path. It takes the place of any file or link in its way.
    pub fn create(&mut self, path: &Path) -> &mut Self {
        path.iter().fold(self, |folder, name| {
            if !matches!(folder.0.get(name), Some(Node::Folder(_))) {
                folder.0.insert(name.to_owned(), Node::Folder(Self::default()));
            }
            match folder.0.get_mut(name) {
                Some(Node::Folder(inner)) => inner,
                _ => unreachable!("it was just made a folder"),
            }
        })
    }

    pub fn insert(&mut self, path: impl AsRef<Path>, node: Node) {
        if let (Some(parent), Some(name)) = (path.as_ref().parent(), path.as_ref().file_name()) {
            self.create(parent).0.insert(name.to_owned(), node);
        }
    }

    /// Removes a file, and the folders that this empties: Python would import one as a package.
    pub fn remove(&mut self, path: &Path) {
        let mut names = path.iter();
        let Some(name) = names.next() else { return };
        let is_last = names.as_path().as_os_str().is_empty();
        let is_gone = match self.0.get_mut(name) {
            Some(Node::Folder(inner)) => {
                inner.remove(names.as_path());
                inner.0.is_empty()
            }
            _ => is_last,
        };
        if is_gone {
            self.0.remove(name);
        }
    }
}

/// Refuses a path that would leave the copy or enter its `.git`, as a crafted commit can hold.
pub(super) fn checked(path: &[u8]) -> Result<&Path> {
    let path = path.strip_suffix(b"/").unwrap_or(path);
    let is_bad =
        |name: &[u8]| matches!(name, b"" | b"." | b"..") || name.eq_ignore_ascii_case(b".git");
    if path.split(|&byte| byte == b'/').any(is_bad) {
        let message = format!("a scratch copy can't hold the path {:?}", path_from_bytes(path));
        return Err(ErrorCode::Git.error(message, "see what `git fsck` says of this repository"));
    }
    Ok(path_from_bytes(path))
}

pub(super) fn changed(path: &Path) -> Error {
    let message = format!("{} changed while it was being copied", path.display());
    ErrorCode::Void.error(message, "let the edits end, then try again")
}
