//! Runs git, in ways that write nothing under `.git` and reach no other host.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::Output,
};

use bstr::ByteSlice;

use super::inspect::ObjectFormat;
use crate::{
    model::{CONFIG_FILE, Error, Result},
    process,
};

const QUIET: [(&str, &str); 4] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

#[derive(Clone)]
pub(super) struct Git {
    /// The top of its work tree.
    pub folder: PathBuf,
}

impl Git {
    /// The repository that holds the project. Git exits 128 for "not a repository" and for
    /// "dubious ownership" alike, so only the absence of `.git` means the former.
    pub fn discover(root: &Path) -> Result<Option<(Self, ObjectFormat)>> {
        if !root.ancestors().any(|folder| folder.join(".git").symlink_metadata().is_ok()) {
            return Ok(None);
        }
        let at_root = Self { folder: root.to_path_buf() };
        let answer = at_root.run(&["rev-parse", "--show-object-format", "--show-toplevel"])?;
        let (format, top) =
            answer.strip_suffix(b"\n").unwrap_or(&answer).split_once_str("\n").unwrap_or_default();
        let format = if format == b"sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let git = Self { folder: PathBuf::from(OsStr::from_bytes(top)) };
        // In a folder that an outer repository ignores, git would list none of the project's files.
        let is_foreign = git.folder != root
            && at_root.ignores(&root.join(CONFIG_FILE))
            && at_root.run(&["ls-files", "-z", "-c", "-o", "--exclude-standard"])?.is_empty();
        Ok((!is_foreign).then_some((git, format)))
    }

    pub fn ignores(&self, path: &Path) -> bool {
        let arguments =
            [OsStr::new("check-ignore"), OsStr::new("-q"), OsStr::new("--"), path.as_os_str()];
        self.ask(&arguments).is_ok_and(|answer| answer.is_some())
    }

    /// Every file of a commit or a tree, as `-z` records.
    pub fn list_tree(&self, id: &str) -> Result<Vec<u8>> {
        self.run(&["ls-tree", "-r", "-z", "--full-tree", id])
    }

    /// Its output, or an error that quotes git.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        self.feed(arguments, None)
    }

    pub fn feed(&self, arguments: &[impl AsRef<OsStr>], input: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let output = self.output(arguments, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let command =
            arguments.first().map(|word| word.as_ref().to_string_lossy()).unwrap_or_default();
        let said = output.stderr.trim().to_str_lossy();
        let message = format!("`git {command}` failed in {}: {said}", self.folder.display());
        Err(Error::runtime("git", message, "make `git status` work in that folder, then try again"))
    }

    /// For questions that git may answer with no.
    pub fn ask(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
        let output = self.output(arguments, None)?;
        Ok(output.status.success().then(|| output.stdout.trim().to_str_lossy().into_owned()))
    }

    fn output(&self, arguments: &[impl AsRef<OsStr>], input: Option<Vec<u8>>) -> Result<Output> {
        let settings = ["-c", "core.fsmonitor=false"].map(OsString::from);
        let arguments =
            settings.into_iter().chain(arguments.iter().map(|word| word.as_ref().to_owned()));
        let command = QUIET
            .iter()
            .fold(duct::cmd("git", arguments), |command, (name, value)| command.env(name, value));
        let command =
            input.map_or_else(|| command.stdin_null(), |bytes| command.stdin_bytes(bytes));
        process::scrubbed(&command.dir(&self.folder).stdout_capture().stderr_capture().unchecked())
            .run()
            .map_err(|cause| {
                Error::runtime(
                    "git",
                    format!("cannot run git: {cause}"),
                    "install git and put it on PATH",
                )
            })
    }
}

/// The records of `-z` output.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str(b"\0").filter(|record| !record.is_empty())
}
