//! The folders above a copy, which mirror those above the checkout: `../library` and a parent's
//! `node_modules` or `.cargo` are found from the copy too.

use std::{ffi::OsString, path::Path};

use super::{
    dependencies,
    plan::{Folder, Node, Origin},
};
use crate::sys::folders;

/// Of a folder with more entries, only those in `SEARCHED` are linked, since each link takes time.
const MOST_BESIDE: usize = 1000;
const MOST_FURTHER_UP: usize = 64;
/// Tools look for these in every folder above their own.
const SEARCHED: [&str; 8] = [
    "node_modules",
    ".cargo",
    "rust-toolchain.toml",
    "go.work",
    "go.work.sum",
    ".python-version",
    ".tool-versions",
    ".venv",
];

/// Wraps the plan of the top in one for each folder above it, up to `shared`.
pub(super) fn around(top: Folder, shared: &Path, origin: &Origin) -> Folder {
    let levels = origin.top.ancestors().take_while(|folder| *folder != shared);
    levels.fold(top, |inner, folder| {
        let (parent, mut outer) = (folder.parent().unwrap_or(shared), Folder::default());
        let most = if folder == origin.top { MOST_BESIDE } else { MOST_FURTHER_UP };
        let listed = folders::entries(parent).map(|entry| entry.file_name());
        let mut names = Vec::from_iter(listed.take(most + 1));
        if names.len() > most {
            let present = SEARCHED.iter().filter(|name| parent.join(name).exists());
            names = present.map(OsString::from).collect();
        }
        // Cargo finds the settings of `shared` by itself, and would add their lists up twice.
        names.retain(|name| name != ".git" && (name != ".cargo" || parent != shared));
        for name in names {
            let path = parent.join(&name);
            let is_packages = name == dependencies::NODE_MODULES && path.is_dir();
            let packages = is_packages.then(|| dependencies::node_modules(&path, origin));
            outer.insert(name, packages.unwrap_or(Node::Link(path)));
        }
        outer.insert(folder.file_name().unwrap_or_default(), Node::Folder(inner));
        outer
    })
}
