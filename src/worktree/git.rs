//! Runs git, in ways that write nothing under `.git` and reach no other host.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Output,
};

use bstr::ByteSlice;
use itertools::Itertools;

use super::hashing::ObjectFormat;
use crate::{
    model::{CONFIG_FILE, ErrorCode, Result},
    sys::{fs, process},
};

const QUIET: [(&str, &str); 4] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

pub(super) type Variables<'a> = &'a [(&'static str, OsString)];

#[derive(Clone)]
pub struct Git {
    pub folder: PathBuf,
}

impl Git {
    /// Finds the repository that holds the project. Git exits 128 for "not a repository" and for
    /// "dubious ownership" alike, so only the absence of `.git` means the former. The flag says
    /// whether the clone is shallow.
    pub(super) fn discover(root: &Path) -> Result<Option<(Self, ObjectFormat, bool)>> {
        if !root.ancestors().any(|folder| folder.join(".git").symlink_metadata().is_ok()) {
            return Ok(None);
        }
        let at_root = Self { folder: root.to_path_buf() };
        let answer = at_root.run(&[
            "rev-parse",
            "--show-object-format",
            "--is-shallow-repository",
            "--show-toplevel",
        ])?;
        let lines = answer.strip_suffix(b"\n").unwrap_or(&answer).splitn_str(3, "\n");
        let (format, shallow, top) = lines.collect_tuple().unwrap_or_default();
        let format = if format == b"sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let git = Self { folder: fs::path_from_bytes(top).into() };
        // In a folder that an outer repository ignores, git would list none of the project's files.
        let is_foreign = git.folder != root
            && at_root.ignores(&root.join(CONFIG_FILE))
            && at_root.run(&["ls-files", "-z", "-c", "-o", "--exclude-standard"])?.is_empty();
        Ok((!is_foreign).then_some((git, format, shallow == b"true")))
    }

    pub fn ignores(&self, path: &Path) -> bool {
        let arguments =
            [OsStr::new("check-ignore"), OsStr::new("-q"), OsStr::new("--"), path.as_os_str()];
        self.ask(&arguments).is_ok_and(|answer| answer.is_some())
    }

    /// Asks the file system at the top of a work tree, whatever git's setting says.
    pub(super) fn is_case_sensitive(&self) -> bool {
        self.folder.join(".GIT").symlink_metadata().is_err()
    }

    /// Lists every file of a commit or a tree, as `-z` records.
    pub fn list_tree(&self, id: &str) -> Result<Vec<u8>> {
        self.run(&["ls-tree", "-r", "-z", "--full-tree", id])
    }

    /// Gives its output, or an error that quotes git.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        self.feed(arguments, None)
    }

    pub fn feed(&self, arguments: &[impl AsRef<OsStr>], input: Option<Vec<u8>>) -> Result<Vec<u8>> {
        self.feed_with(arguments, input, &[])
    }

    pub(super) fn feed_with(
        &self,
        arguments: &[impl AsRef<OsStr>],
        input: Option<Vec<u8>>,
        env: Variables,
    ) -> Result<Vec<u8>> {
        let output = self.output(arguments, input, env)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let mut words = arguments.iter().map(|word| word.as_ref().to_string_lossy());
        let command =
            words.find(|it| !it.starts_with('-') && !it.contains('=')).unwrap_or_default();
        let said = output.stderr.trim().to_str_lossy();
        let message = format!("`git {command}` failed in {}: {said}", self.folder.display());
        Err(ErrorCode::Git.error(message, "make `git status` work in that folder, then try again"))
    }

    /// Asks a question that git may answer with no.
    pub fn ask(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
        let output = self.output(arguments, None, &[])?;
        Ok(output.status.success().then(|| output.stdout.trim().to_str_lossy().into_owned()))
    }

    pub(super) fn output(
        &self,
        arguments: &[impl AsRef<OsStr>],
        input: Option<Vec<u8>>,
        env: Variables,
    ) -> Result<Output> {
        let given: Vec<OsString> = arguments.iter().map(|word| word.as_ref().to_owned()).collect();
        tracing::debug!(arguments = ?given, "running git");
        let settings = ["-c", "core.fsmonitor=false"].map(OsString::from);
        let git = duct::cmd("git", settings.into_iter().chain(given)).dir(&self.folder);
        let git = QUIET.iter().fold(git, |git, (name, value)| git.env(name, value));
        let git = input.map_or_else(|| git.stdin_null(), |bytes| git.stdin_bytes(bytes));
        let absent = ErrorCode::Git.error("cannot run git", "install git and put it on PATH");
        // The innermost hook runs last, so the scrubbing does not remove these.
        let env = env.to_vec();
        let git = git.before_spawn(move |command| {
            command.envs(env.clone());
            Ok(())
        });
        let output = process::scrubbed(&git.stdout_capture().stderr_capture().unchecked()).run();
        output.map_err(|cause| absent.caused_by(cause))
    }
}

/// Splits the records of `-z` output.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str(b"\0").filter(|record| !record.is_empty())
}
