//! Commits, branches and the files in them.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use bstr::ByteSlice;

use super::{Worktree, git::records};
use crate::model::Result;

#[derive(Clone, Debug, Default)]
pub struct Head {
    /// `None` outside git and before the first commit.
    pub commit: Option<String>,
    /// The full name, `refs/heads/…`. `None` when HEAD is detached.
    pub branch: Option<String>,
}

impl Worktree {
    pub(super) fn head(&self) -> Result<Head> {
        let Some(git) = &self.git else {
            return Ok(Head::default());
        };
        let Some(answer) =
            git.ask(&["rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--"])?
        else {
            // Before the first commit HEAD names a branch that has none. Anything else is damage.
            let branch = git.run(&["symbolic-ref", "HEAD"])?;
            git.run(&["rev-list", "-n1", "--all"])?;
            return Ok(Head {
                commit: None,
                branch: Some(branch.trim().to_str_lossy().into_owned()),
            });
        };
        let mut lines = answer.lines().map(str::to_owned);
        Ok(Head {
            commit: lines.next(),
            branch: lines.next().filter(|name| name.starts_with("refs/")),
        })
    }

    /// The full id of the commit that a revision names, if it names one.
    pub fn resolve_commit(&self, revision: &str) -> Result<Option<String>> {
        let Some(git) =
            self.git.as_ref().filter(|_| !revision.is_empty() && !revision.starts_with(['-', '^']))
        else {
            return Ok(None);
        };
        git.ask(&["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")])
    }

    /// For each revision, whether it is HEAD or one of its ancestors. `None` where git does not know it.
    pub fn in_history(&self, revisions: &[String]) -> Result<Vec<Option<bool>>> {
        let Some(git) = self.git.as_ref().filter(|_| !revisions.is_empty()) else {
            return Ok(vec![None; revisions.len()]);
        };
        let answers =
            git.feed(&["cat-file", "--batch-check=%(objectname)"], Some(lines(revisions.iter())))?;
        let answers = answers.to_str_lossy();
        let ids: Vec<Option<&str>> =
            answers.lines().map(|line| Some(line).filter(|line| !line.contains(' '))).collect();
        let wanted = lines(ids.iter().flatten().copied().chain(["^HEAD"]));
        let Ok(outside) = git.feed(&["rev-list", "--stdin"], Some(wanted)) else {
            return Ok(vec![None; revisions.len()]);
        };
        Ok(ids.iter().map(|id| id.map(|id| !outside.contains_str(id))).collect())
    }

    /// Whether a file, given from the root, was added on another branch or in a stash, and not here.
    pub fn is_set_aside(&self, path: &str) -> bool {
        let Some(git) = &self.git else { return false };
        let path = self.below_top(path);
        let words = "--literal-pathspecs rev-list -n1 --full-history --all --not HEAD --";
        let arguments: Vec<&OsStr> =
            words.split(' ').map(OsStr::new).chain([OsStr::from_bytes(&path)]).collect();
        git.ask(&arguments).is_ok_and(|commit| commit.is_some_and(|commit| !commit.is_empty()))
    }

    /// The ids under which git would store these bytes: as they are, and with its line ends.
    pub fn blob_ids(&self, bytes: &[u8]) -> Vec<String> {
        let mut ids =
            vec![self.format.blob_hex(bytes), self.format.blob_hex(&bytes.replace("\r\n", "\n"))];
        ids.dedup();
        ids
    }

    /// For each id or `COMMIT:PATH`, the blob's bytes if git has it.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let Some(git) = self.git.as_ref().filter(|_| !ids.is_empty()) else {
            return Ok(vec![None; ids.len()]);
        };
        let output = git.feed(
            &["cat-file", "--batch=%(objectsize)", "--follow-symlinks"],
            Some(lines(ids.iter())),
        )?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, tail) = rest.split_once_str("\n")?;
            rest = tail;
            let (blob, tail) = tail.split_at_checked(header.to_str().ok()?.parse().ok()?)?;
            rest = tail.get(1..)?;
            Some(blob.to_vec())
        };
        Ok(ids.iter().map(|_| next()).collect())
    }

    /// The path and blob id of each file in a commit at or below these paths, all from the root.
    pub fn files_in(&self, commit: &str, paths: &[&str]) -> Result<Vec<(String, String)>> {
        let Some(git) = &self.git else {
            return Ok(Vec::new());
        };
        let paths: Vec<Vec<u8>> = paths.iter().map(|path| self.below_top(path)).collect();
        let mut arguments =
            ["--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--"]
                .map(OsStr::new)
                .to_vec();
        arguments.extend(paths.iter().map(|path| OsStr::from_bytes(path)));
        let output = git.run(&arguments)?;
        let file = |record: &[u8]| {
            let (fields, path) = record.split_once_str("\t")?;
            Some((self.display(path), fields.rsplit_once_str(" ")?.1.to_str_lossy().into_owned()))
        };
        Ok(records(&output).filter_map(file).collect())
    }
}

fn lines(items: impl Iterator<Item = impl AsRef<str>>) -> Vec<u8> {
    items.flat_map(|item| format!("{}\n", item.as_ref()).into_bytes()).collect()
}
