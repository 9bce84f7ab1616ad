//! Git's trees and blobs, with those of merges that no commit holds.

use std::cell::OnceCell;

use bstr::ByteSlice;
use itertools::Itertools;

use super::{
    checkout::Worktree,
    difference::{self, Difference},
    git::{Git, Variables, records},
    own_objects::OwnObjects,
    repository::{BLOBS, lines, split_blobs},
};
use crate::{
    model::{CommitId, Delta, Digest, Result, paths},
    sys::fs,
};

const ANSWERS: &str = "answers";
const MAX_ANSWERS: usize = 512;
const THINNED: &[u8] = b"thinned\0";
pub(super) const DIFF: [&str; 5] = ["diff-tree", "-r", "-z", "--raw", "--no-renames"];

pub struct Objects<'a> {
    pub(super) worktree: &'a Worktree,
    pub(super) git: &'a Git,
    own: OnceCell<OwnObjects>,
}

impl<'a> Objects<'a> {
    pub fn of(worktree: &'a Worktree) -> Option<Self> {
        Some(Self { worktree, git: worktree.repository.git.as_ref()?, own: OnceCell::new() })
    }

    pub fn is_shallow(&self) -> bool {
        self.worktree.repository.is_shallow
    }

    pub(super) fn run(&self, arguments: &[&str], input: Option<Vec<u8>>) -> Result<Vec<u8>> {
        self.git.feed_with(arguments, input, self.variables())
    }

    /// Asks about objects by their ids. The answer can never change, so it is kept, and a command
    /// that is repeated starts git seldom.
    pub(super) fn recall(&self, arguments: &[&str], input: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let question = [arguments.join("\0").as_bytes(), input.as_deref().unwrap_or(b"")].concat();
        self.remembered(&question, || self.run(arguments, input))
    }

    /// In a shallow clone, a fetch could change the answer.
    fn remembered(
        &self,
        question: &[u8],
        ask: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        if self.is_shallow() {
            return ask();
        }
        let (folder, name) = (self.worktree.cache_folder().join(ANSWERS), Digest::of(question));
        let path = folder.join(&name[..32]);
        if let Some(answer) = fs::read_sealed(&path) {
            return Ok(answer);
        }
        let answer = ask()?;
        self.worktree.write_cache(|_| {
            if fs::list(&folder).is_ok_and(|kept| kept.len() >= MAX_ANSWERS) {
                let _ = std::fs::remove_dir_all(&folder);
            }
            fs::write_sealed(&path, &answer);
        });
        Ok(answer)
    }

    /// Lists the content that differs between two commits or trees, as far as `thin` keeps it, and
    /// says whether that left any out. `config` must name all that `thin` and the content go by.
    pub fn diff(
        &self,
        (from, to): (&str, &str),
        config: &str,
        thin: impl FnOnce(&mut Vec<Difference>) -> Result<()>,
    ) -> Result<(Vec<Difference>, bool)> {
        if from == to {
            return Ok((Vec::new(), false));
        }
        let answer = self.remembered(format!("diff {from} {to} {config}").as_bytes(), || {
            let output = self.run(&[&DIFF[..], &[from, to]].concat(), None)?;
            let mut found = self.of_content(&output).map(|(_, it)| it).collect_vec();
            let whole = found.len();
            thin(&mut found)?;
            let mut answer = if found.len() < whole { THINNED.to_vec() } else { Vec::new() };
            difference::write(&found, &mut answer);
            Ok(answer)
        })?;
        Ok((
            difference::parse(&answer).into_iter().map(|(_, it)| it).collect(),
            answer.starts_with(THINNED),
        ))
    }

    /// Gives the delta of each pair of a commit and its parent.
    pub fn deltas(&self, pairs: &[(&CommitId, &CommitId)], config: &str) -> Result<Vec<Delta>> {
        let input = pair_lines(pairs);
        let answer = self.remembered(&[b"deltas ", config.as_bytes(), &input].concat(), || {
            let output = self.run(&[&DIFF[..], &["--stdin"]].concat(), Some(input.clone()))?;
            let found = self.of_content(&output).into_group_map();
            let delta = |commit: &CommitId| {
                difference::delta(found.get(commit.as_bytes()).map_or(&[], |it| it))
            };
            Ok(lines(pairs.iter().map(|(commit, _)| String::from(delta(commit)))))
        })?;
        Ok(answer.to_str_lossy().lines().filter_map(|it| it.to_owned().try_into().ok()).collect())
    }

    /// Lists the edits of one file, given from the root, in these pairs of a commit and its parent.
    pub fn edits(&self, pairs: &[(&CommitId, &CommitId)], path: &str) -> Result<Vec<Difference>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let path = self.worktree.repository.root_prefix() + path;
        let arguments = [&["--literal-pathspecs"], &DIFF[..], &["--stdin", "--", &path]].concat();
        let output = self.recall(&arguments, Some(pair_lines(pairs)))?;
        Ok(difference::parse(&output).into_iter().map(|(_, it)| it).collect())
    }

    fn of_content<'o>(&self, output: &'o [u8]) -> impl Iterator<Item = (&'o [u8], Difference)> {
        difference::parse(output).into_iter().filter(|(_, it)| self.worktree.counts(&it.path))
    }

    /// Gives the bytes of each id or `TREE:PATH` that git has.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        Ok(split_blobs(&self.run(&BLOBS, Some(lines(ids.iter())))?, ids.len()))
    }

    /// Gives the size of each object that git has.
    pub fn sizes(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let batch = ["cat-file", "--batch-check=%(objectsize)"];
        let output = self.run(&batch, Some(lines(ids.iter())))?;
        Ok(output.to_str_lossy().lines().map(|size| size.parse().ok()).collect())
    }

    /// Lists a commit's files at or below these paths, all from the root.
    pub fn paths_in(&self, commit: &CommitId, below: &[&str]) -> Result<Vec<String>> {
        let repository = &self.worktree.repository;
        let below = below.iter().map(|path| repository.root_prefix() + path).collect_vec();
        let list = ["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", commit, "--"];
        let arguments = list.into_iter().chain(below.iter().map(String::as_str)).collect_vec();
        Ok(records(&self.recall(&arguments, None)?).map(|it| repository.display(it)).collect())
    }

    /// Gives a digest that two commits share if they differ only in the project's `.harness`. It
    /// reads the few trees from the top to the root, however many files there are.
    pub fn fingerprint(&self, commit: &CommitId) -> Result<Digest> {
        let state = self.worktree.repository.root_prefix() + paths::STATE_DIR;
        let folders = state.match_indices('/').map(|(end, _)| &state[..=end]);
        let list = ["--literal-pathspecs", "ls-tree", "-z", commit, "--", "."];
        let output = self.recall(&list.into_iter().chain(folders).collect_vec(), None)?;
        let is_state = |entry: &&[u8]| entry.ends_with(format!("\t{state}").as_bytes());
        Ok(Digest::of(&records(&output).filter(|it| !is_state(it)).collect_vec().join(&0)))
    }

    /// From here on, what git writes goes into a folder of our own, and what is there can be read.
    pub(super) fn allow_writes(&self) -> Result<Variables<'_>> {
        if self.own.get().is_none() {
            let theirs = self.git.folder.join(self.id(&["rev-parse", "--git-path", "objects"])?);
            let _ = self.own.set(OwnObjects::beside(self.worktree, &theirs)?);
        }
        Ok(self.variables())
    }

    fn variables(&self) -> Variables<'_> {
        self.own.get().map_or(&[], |own| &own.variables)
    }

    /// Whether git may lack objects, which only a fetch would bring.
    pub fn is_partial_clone(&self) -> bool {
        let keys = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        self.git.ask(&["config", "--get-regexp", keys]).is_ok_and(|found| found.is_some())
    }

    pub(super) fn id(&self, arguments: &[&str]) -> Result<String> {
        Ok(self.run(arguments, None)?.trim().to_str_lossy().into_owned())
    }
}

fn pair_lines(pairs: &[(&CommitId, &CommitId)]) -> Vec<u8> {
    lines(pairs.iter().map(|(commit, parent)| format!("{commit} {parent}")))
}
