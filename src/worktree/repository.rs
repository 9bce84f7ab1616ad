//! Where the project lies in its repository, and git's commits, branches and the files in them.

use std::{
    ffi::OsStr,
    fmt::Display,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;

use super::{
    git::{Git, records},
    hashing::ObjectFormat,
};
use crate::{
    model::{BlobId, CONFIG_FILE, CommitId, Result},
    sys::fs::path_from_bytes,
};

pub(super) const BLOBS: [&str; 3] = ["cat-file", "--batch=%(objectsize)", "--follow-symlinks"];

#[derive(Clone, Debug, Default)]
pub struct GitHead {
    /// There is none outside git and before the first commit.
    pub commit: Option<CommitId>,
    /// This is the full name, `refs/heads/…`. A detached HEAD has none.
    pub branch: Option<String>,
}

pub struct Repository {
    pub(super) root: PathBuf,
    /// The top of the repository, or the root outside git. Paths in a snapshot start here.
    pub top: PathBuf,
    /// The root's path below `top`, which is empty or ends in a slash.
    pub(super) prefix: Vec<u8>,
    pub(super) git: Option<Git>,
    pub(super) format: ObjectFormat,
    pub(super) is_shallow: bool,
}

impl Repository {
    pub fn open(root: &Path) -> Result<Self> {
        let found = Git::discover(root)?;
        let is_shallow = found.as_ref().is_some_and(|(_, _, is_shallow)| *is_shallow);
        let (git, format) = found.map(|(git, format, _)| (git, format)).unzip();
        let top = git.as_ref().map_or(root, |git| &git.folder).to_path_buf();
        let below = root.strip_prefix(&top).unwrap_or(Path::new(""));
        let prefix =
            below.iter().flat_map(|name| [name.as_encoded_bytes(), b"/"].concat()).collect();
        Ok(Self {
            root: root.into(),
            top,
            prefix,
            git,
            is_shallow,
            format: format.unwrap_or(ObjectFormat::Sha1),
        })
    }

    pub fn root_prefix(&self) -> String {
        String::from_utf8_lossy(&self.prefix).into_owned()
    }

    pub fn absolute(&self, path: &[u8]) -> PathBuf {
        self.top.join(path_from_bytes(path))
    }

    pub(super) fn below_top(&self, from_root: &str) -> Vec<u8> {
        [&self.prefix[..], from_root.as_bytes()].concat()
    }

    /// Gives a snapshot's path as users see it: relative to the root.
    pub fn display(&self, path: &[u8]) -> String {
        let mut shared = &self.prefix[..];
        let mut shown = String::new();
        while !path.starts_with(shared) {
            shared = &shared
                [..memchr::memrchr(b'/', &shared[..shared.len() - 1]).map_or(0, |slash| slash + 1)];
            shown.push_str("../");
        }
        shown + &String::from_utf8_lossy(&path[shared.len()..])
    }

    pub(super) fn head(&self) -> Result<GitHead> {
        let Some(git) = &self.git else { return Ok(GitHead::default()) };
        let Some(answer) =
            git.ask(&["rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--"])?
        else {
            // Before the first commit HEAD names a branch that has none. Anything else is damage.
            let branch = git.run(&["symbolic-ref", "HEAD"])?.trim().to_str_lossy().into_owned();
            git.run(&["rev-list", "-n1", "--all"])?;
            return Ok(GitHead { commit: None, branch: Some(branch) });
        };
        let mut lines = answer.lines().map(str::to_owned);
        let commit = lines.next().map(CommitId);
        Ok(GitHead { commit, branch: lines.next().filter(|name| name.starts_with("refs/")) })
    }

    /// Whether git takes two names for one that this file system tells apart.
    pub fn wrongly_ignores_case(&self) -> bool {
        self.git.as_ref().filter(|git| git.is_case_sensitive()).is_some_and(|git| {
            let setting = git.ask(&["config", "--type=bool", "core.ignorecase"]);
            setting.is_ok_and(|value| value.as_deref() == Some("true"))
        })
    }

    /// Gives the commit that a revision names, if it names one.
    pub fn resolve_commit(&self, revision: &str) -> Result<Option<CommitId>> {
        let is_name = !revision.is_empty() && !revision.starts_with(['-', '^']);
        let (Some(git), true) = (&self.git, is_name) else { return Ok(None) };
        let commit = format!("{revision}^{{commit}}");
        Ok(git.ask(&["rev-parse", "--verify", "--quiet", &commit])?.map(CommitId))
    }

    /// Says for each revision that git knows whether it is HEAD or one of its ancestors.
    pub fn in_history(&self, revisions: &[&str]) -> Result<Vec<Option<bool>>> {
        let (Some(git), [_, ..]) = (&self.git, revisions) else {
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
    pub fn exists_on_other_ref(&self, path: &str) -> bool {
        let Some(git) = &self.git else { return false };
        let path = self.below_top(path);
        let words = "--literal-pathspecs rev-list -n1 --full-history --all --not HEAD --";
        let arguments: Vec<&OsStr> =
            words.split(' ').map(OsStr::new).chain([path_from_bytes(&path).as_os_str()]).collect();
        git.ask(&arguments).is_ok_and(|commit| commit.is_some_and(|commit| !commit.is_empty()))
    }

    /// Gives the ids under which git would store these bytes: as they are, and with its line ends.
    pub fn blob_ids(&self, bytes: &[u8]) -> Vec<BlobId> {
        let mut ids =
            vec![self.format.blob_id(bytes), self.format.blob_id(&bytes.replace("\r\n", "\n"))];
        ids.dedup();
        ids
    }

    /// Gives the bytes of each id or `COMMIT:PATH` that git has.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let (Some(git), [_, ..]) = (&self.git, ids) else {
            return Ok(vec![None; ids.len()]);
        };
        Ok(split_blobs(&git.feed(&BLOBS, Some(lines(ids.iter())))?, ids.len()))
    }

    /// Reads the root's config in a commit, through any link.
    pub fn config_in(&self, commit: &CommitId) -> Result<Option<Vec<u8>>> {
        Ok(self.blobs(&[&format!("{commit}:{}{CONFIG_FILE}", self.root_prefix())])?.pop().flatten())
    }

    /// Lists each file in a commit at or below these paths, all from the root.
    pub fn files_in(&self, commit: &CommitId, paths: &[&str]) -> Result<Vec<(String, BlobId)>> {
        let Some(git) = &self.git else { return Ok(Vec::new()) };
        let paths: Vec<Vec<u8>> = paths.iter().map(|path| self.below_top(path)).collect();
        let words = ["--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--"];
        let mut arguments = words.map(OsStr::new).to_vec();
        arguments.extend(paths.iter().map(|path| path_from_bytes(path).as_os_str()));
        let output = git.run(&arguments)?;
        let file = |record: &[u8]| {
            let (fields, path) = record.split_once_str("\t")?;
            Some((self.display(path), BlobId(fields.rsplit_once_str(" ")?.1.to_str_lossy().into())))
        };
        Ok(records(&output).filter_map(file).collect())
    }
}

pub(super) fn lines(items: impl Iterator<Item = impl Display>) -> Vec<u8> {
    items.flat_map(|item| format!("{item}\n").into_bytes()).collect()
}

/// Divides the answer to `BLOBS`.
pub(super) fn split_blobs(mut rest: &[u8], count: usize) -> Vec<Option<Vec<u8>>> {
    let mut next = || {
        let (header, tail) = rest.split_once_str("\n")?;
        rest = tail;
        let (blob, tail) = tail.split_at_checked(header.to_str().ok()?.parse().ok()?)?;
        rest = tail.get(1..)?;
        Some(blob.to_vec())
    };
    (0..count).map(|_| next()).collect()
}
