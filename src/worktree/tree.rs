//! A commit's content as git stores it, which is the same in every checkout.

use bstr::ByteSlice;
use itertools::Itertools;

use super::{checkout::Worktree, git::records, repository::Repository, scope::Scope};
use crate::model::{CONFIG_FILE, CommitId, Result, TreeDigest};

/// This versions the scheme. Bundles store these digests.
const SCHEME: &str = "harness committed content v1";
const SUBMODULE: &[u8] = b"160000";
const SYMLINK: &[u8] = b"120000";

#[derive(Default)]
pub struct Tree {
    /// Git's id for it.
    pub id: String,
    root: Vec<u8>,
    /// Each path with its mode, type and object id, sorted by path.
    files: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Tree {
    /// Digests the scope's files with all of the config and every baseline.
    pub fn digest(&self, scope: &Scope) -> TreeDigest {
        self.digest_of(|path| scope.covers_broadly(path), &[])
    }

    /// Digests only what is the check's own, as its content hash does.
    pub fn own_digest(&self, scope: &Scope) -> TreeDigest {
        let is_link = |(path, object): &(Vec<u8>, Vec<u8>)| {
            path.starts_with(&scope.baselines) && object.starts_with(SYMLINK)
        };
        if self.files.iter().any(is_link) {
            return self.digest(scope);
        }
        self.digest_of(|path| scope.counts_whole(path), &scope.binding_record())
    }

    /// Two roots in one repository have the same files and different checks, so the root counts.
    fn digest_of(&self, covers: impl Fn(&[u8]) -> bool, more: &[u8]) -> TreeDigest {
        let mut hasher = blake3::Hasher::new_derive_key(SCHEME);
        hasher.update(&self.root).update(b"\0");
        // The files of a submodule can't be listed in every clone, so any of them may be in scope.
        let counts =
            |(path, object): &&(Vec<u8>, Vec<u8>)| covers(path) || object.starts_with(SUBMODULE);
        for (path, object) in self.files.iter().filter(counts) {
            hasher.update(path).update(b"\0").update(object).update(b"\0");
        }
        TreeDigest(format!("blake3:{}", hasher.update(more).finalize()))
    }

    pub fn of(worktree: &Worktree, commit: &CommitId) -> Result<Self> {
        let repository = &worktree.repository;
        let Some(git) = &repository.git else { return Ok(Self::default()) };
        let id = git.run(&["rev-parse", &format!("{commit}^{{tree}}")])?;
        let id = id.trim().to_str_lossy().into_owned();
        let (listing, config) = (git.list_tree(&id)?, repository.below_top(CONFIG_FILE));
        let files = records(&listing).filter_map(|record| record.split_once_str("\t"));
        let files = files.filter(|(_, path)| worktree.counts(path));
        let mut files: Vec<_> =
            files.map(|(object, path)| (path.to_vec(), object.to_vec())).collect();
        files.sort();
        // A linked config counts by what it says too, wherever its target is.
        if let Some((_, object)) =
            files.iter_mut().find(|(path, object)| *path == config && object.starts_with(SYMLINK))
        {
            object.extend(repository.config_in(commit)?.unwrap_or_default());
        }
        Ok(Self { id, root: repository.prefix.clone(), files })
    }

    pub fn differences(&self, other: &Self, repository: &Repository) -> Vec<String> {
        let pairs = self.files.iter().merge_join_by(&other.files, |a, b| a.0.cmp(&b.0));
        let differing = pairs.map(|pair| pair.left_and_right()).filter(|(a, b)| a != b);
        differing.filter_map(|(a, b)| a.or(b)).map(|(path, _)| repository.display(path)).collect()
    }
}
