//! A scratch copy of the repository, outside the checkout, that uses the installed dependencies.

mod dependencies;
mod git;
mod ignored;
mod plan;
mod store;
mod surroundings;
mod sync;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use ignored::ignored_paths;
pub(super) use ignored::is_tools_own;
pub use plan::{Origin, Replacement};

use self::{
    plan::{Folder, Node},
    store::{Slot, Store},
    sync::Placed,
};
use super::{checkout::Worktree, hashing::ObjectFormat, snapshot::Snapshot};
use crate::{
    model::{CONFIG_FILE, Result},
    sys::{fs::path_from_bytes, stat::FileKind},
};

/// Dropping it removes the copy, and keeps only the build cache.
pub struct Scratch {
    slot: Slot,
    origin: Origin,
    /// The nearest folder that holds both the checkout and the copy. The slot's tree stands for it.
    shared: PathBuf,
    /// The root's path below the top.
    prefix: PathBuf,
    /// There is none outside git.
    format: Option<ObjectFormat>,
    /// Files that every copy has, content or not: those that git tracks, and those of `env_file`.
    left_out: Vec<Vec<u8>>,
    placed: Placed,
}

impl Scratch {
    /// Also clears what killed runs left, of any checkout.
    pub fn open(worktree: &Worktree) -> Result<Self> {
        Self::open_in(&Store::outside(&worktree.repository.top)?, worktree)
    }

    fn open_in(store: &Store, worktree: &Worktree) -> Result<Self> {
        let repository = &worktree.repository;
        let (slot, top) = (store.take(&repository.root)?, repository.top.clone());
        let shared = top.ancestors().find(|it| slot.tree().starts_with(it)).unwrap_or(&top);
        let copy = slot.tree().join(top.strip_prefix(shared).unwrap_or(&top));
        Ok(Self {
            shared: shared.to_owned(),
            origin: Origin { top, copy, cache: slot.cache(), temporary: slot.temporary() },
            slot,
            prefix: path_from_bytes(&repository.prefix).to_owned(),
            format: repository.git.as_ref().map(|_| repository.format),
            left_out: [git::tracked_but_left_out(worktree)?, worktree.env_files.clone()].concat(),
            placed: Placed::default(),
        })
    }

    /// Makes the copy hold exactly the snapshot's files with these replacements, the installed
    /// dependencies, and the `ignored` files and folders. What is already right is left alone.
    pub fn fill(
        &mut self,
        snapshot: &Snapshot,
        replacements: &[Replacement],
        ignored: &[Vec<u8>],
    ) -> Result<()> {
        let (origin, mut top) = (&self.origin, Folder::default());
        let config = origin.top.join(&self.prefix).join(CONFIG_FILE);
        for path in &snapshot.folders {
            top.insert(plan::checked(path)?, Node::Folder(Folder::default()));
        }
        for entry in &snapshot.entries {
            let path = plan::checked(&entry.path)?;
            let (from, hash) = (origin.top.join(path), entry.hashes.content);
            let node = match entry.stat.kind {
                // A linked config's hash covers its text too.
                FileKind::Symlink => origin.relink(&from, (from != config).then_some(hash))?,
                FileKind::Special | FileKind::Folder => continue,
                kind => Node::Content { from, kind, hash },
            };
            top.insert(path, node);
        }
        for path in self.left_out.iter().chain(ignored) {
            ignored::add(&mut top, plan::checked(path)?, origin);
        }
        dependencies::add(&mut top, &origin.top, origin);
        // A file may take the place of a folder that the removals empty.
        for Replacement { path, .. } in replacements.iter().filter(|it| it.file.is_none()) {
            top.remove(plan::checked(path)?);
        }
        for Replacement { path, file } in replacements {
            let node = match file {
                Some((FileKind::Symlink, target)) => origin.link_to(path_from_bytes(target)),
                Some((kind @ (FileKind::File | FileKind::Executable), bytes)) => {
                    Node::Bytes(*kind, bytes.clone())
                }
                _ => continue,
            };
            top.insert(plan::checked(path)?, node);
        }
        if self.format.is_some() {
            git::add(&mut top, origin);
        }
        top.create(&self.prefix);
        let tree = surroundings::around(top, &self.shared, origin);
        self.placed = sync::apply(&tree, &self.slot.tree(), &std::mem::take(&mut self.placed))?;
        match self.format.filter(|_| !replacements.is_empty()) {
            Some(format) => git::commit(replacements, &snapshot.head, format, origin),
            None => Ok(()),
        }
    }

    /// Gives the copy's folder of `harness.toml`.
    pub fn root(&self) -> PathBuf {
        self.origin.copy.join(&self.prefix).components().collect()
    }

    pub fn origin(&self) -> Origin {
        self.origin.clone()
    }

    /// Removes the copies that killed runs left, of any checkout.
    pub fn clear_abandoned() {
        Store::existing().iter().for_each(Store::sweep_if_free);
    }

    /// Removes this project's build cache and what killed runs left. Gives the bytes freed.
    pub fn clear_caches(worktree: &Worktree) -> Result<u64> {
        let root: &Path = &worktree.repository.root;
        Store::existing().iter().map(|store| store.clear(root)).sum()
    }
}
