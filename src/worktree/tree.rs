//! A commit's content as git stores it, which is the same in every checkout.

use bstr::ByteSlice;

use super::{Scope, Worktree, git::records, snapshot::paired};
use crate::model::{CONFIG_FILE, Result};

/// Versions the scheme. Bundles store these digests.
const SCHEME: &str = "harness committed content v1";

#[derive(Default)]
pub struct Tree {
    /// Git's id for it.
    pub id: String,
    root: Vec<u8>,
    /// Each path with its mode, type and object id, sorted by path.
    files: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Tree {
    /// Two roots in one repository have the same files and different checks, so the root counts.
    pub fn digest(&self, scope: &Scope) -> String {
        let mut hasher = blake3::Hasher::new_derive_key(SCHEME);
        hasher.update(&self.root).update(b"\0");
        for (path, object) in self.files.iter().filter(|(path, _)| scope.covers(path)) {
            hasher.update(path).update(b"\0").update(object).update(b"\0");
        }
        format!("blake3:{}", hasher.finalize())
    }
}

impl Worktree {
    /// `commit` is a full id.
    pub fn tree_of(&self, commit: &str) -> Result<Tree> {
        let Some(git) = &self.git else {
            return Ok(Tree::default());
        };
        let id = git
            .run(&["rev-parse", &format!("{commit}^{{tree}}")])?
            .trim()
            .to_str_lossy()
            .into_owned();
        let listing = git.run(&["ls-tree", "-r", "-z", "--full-tree", &id])?;
        let config = self.below_top(CONFIG_FILE);
        let files = records(&listing).filter_map(|record| record.split_once_str("\t"));
        let files = files.filter(|(_, path)| *path == config || !self.rules.leaves_out(path, true));
        let mut files: Vec<_> =
            files.map(|(object, path)| (path.to_vec(), object.to_vec())).collect();
        files.sort();
        Ok(Tree { id, root: self.prefix.clone(), files })
    }

    pub fn differences(&self, one: &Tree, other: &Tree) -> Vec<String> {
        let pairs = paired(&one.files, &other.files, |a, b| a.0.cmp(&b.0)).filter(|(a, b)| a != b);
        pairs.filter_map(|(a, b)| a.or(b)).map(|(path, _)| self.display(path)).collect()
    }
}
