//! The ignored files that a project may need, as opposed to dependencies and the caches of tools.

use std::path::Path;

use super::{
    dependencies,
    plan::{Folder, Node, Origin},
};
use crate::{
    model::Result,
    sys::{folders, fs::path_from_bytes},
    worktree::{checkout::Worktree, git::records},
};

const CACHES: &str = ".harness .git __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis \
    .tox .nox .coverage .nyc_output .cache .turbo .nx .parcel-cache .vite .eslintcache .gradle \
    .pnpm-store .DS_Store";

/// A folder with a `.git` that git ignores is another checkout. Cargo tags its target as a cache.
fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    CACHES.split(' ').any(|cache| name == cache)
        || path.extension().is_some_and(|it| it == "pyc" || it == "tsbuildinfo")
        || path.join("CACHEDIR.TAG").exists()
        || path.join(".git").is_file()
}

/// Whether it is a cache, an installed dependency or another checkout.
pub fn is_tools_own(path: &Path) -> bool {
    is_left_out(path) || dependencies::is_installed(path)
}

/// Lists ignored files, and whole ignored folders with a slash at their end, from the top.
pub fn ignored_paths(worktree: &Worktree) -> Result<Vec<Vec<u8>>> {
    let repository = &worktree.repository;
    let Some(git) = &repository.git else { return Ok(Vec::new()) };
    let output = git.run(&["ls-files", "-z", "-oi", "--exclude-standard", "--directory"])?;
    // A folder that ignores itself from within is listed together with its entries.
    let mut paths = Vec::from_iter(records(&output));
    paths.sort();
    paths.dedup_by(|path, earlier| earlier.ends_with(b"/") && path.starts_with(earlier));
    let is_wanted = |path: &&[u8]| {
        let mut above = path_from_bytes(path).ancestors().skip(1);
        !above.any(|it| it.file_name().is_some() && is_left_out(&repository.top.join(it)))
            && !worktree.env_files.iter().any(|file| file == path)
            && holds_own_files(&repository.absolute(path))
    };
    Ok(paths.into_iter().filter(is_wanted).map(<[u8]>::to_vec).collect())
}

/// Git also lists a folder that holds nothing but caches.
fn holds_own_files(path: &Path) -> bool {
    let path = path.components().as_path();
    let is_folder = path.symlink_metadata().is_ok_and(|stat| stat.is_dir());
    !is_tools_own(path)
        && (!is_folder || folders::entries(path).any(|entry| holds_own_files(&entry.path())))
}

/// Plans an ignored file or folder, given from the top. It displaces no content.
pub(super) fn add(top: &mut Folder, path: &Path, origin: &Origin) {
    if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
        let original = origin.top.join(path);
        if original.symlink_metadata().is_ok() {
            add_entry(top.create(parent), Path::new(name), &original, origin);
        }
    }
}

fn add_entry(folder: &mut Folder, name: &Path, original: &Path, origin: &Origin) {
    let Ok(stat) = original.symlink_metadata() else { return };
    let node = match dependencies::installed(original, origin) {
        Some(node) => Some(node),
        None if stat.is_dir() => {
            let inner = folder.create(name);
            for entry in folders::entries(original) {
                let path = entry.path();
                if dependencies::is_installed(&path) || !is_left_out(&path) {
                    add_entry(inner, Path::new(&entry.file_name()), &path, origin);
                }
            }
            None
        }
        None if stat.is_symlink() => origin.relink(original, None).ok(),
        None => Some(Node::Copy(original.to_owned())),
    };
    if let Some(node) = node.filter(|_| !folder.has(name)) {
        folder.insert(name, node);
    }
}
