//! The one error type: kind, cause and next step as data, rendered by the command line.

use std::{fmt, io, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The evidence says no, or a transition is not allowed yet.
    Refused,
    /// Wrong arguments, config or input file.
    Usage,
    /// harness could not run or record.
    Runtime,
    Signal(i32),
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    /// Part of the JSON interface: never rename one.
    pub code: &'static str,
    pub message: String,
    /// The command or config line that gets past the error.
    pub hint: String,
}

impl Error {
    fn new(kind: ErrorKind, code: &'static str, message: String, hint: String) -> Self {
        Self { kind, code, message, hint }
    }

    pub fn refused(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self::new(ErrorKind::Refused, code, message.into(), hint.into())
    }

    pub fn usage(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, code, message.into(), hint.into())
    }

    pub fn runtime(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self::new(ErrorKind::Runtime, code, message.into(), hint.into())
    }

    pub fn signal(number: i32) -> Self {
        Self::new(
            ErrorKind::Signal(number),
            "interrupted",
            format!("stopped by signal {number}"),
            "finished runs are kept; continue with: harness verify --if-stale".into(),
        )
    }

    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let hint = match cause.kind() {
            StorageFull | QuotaExceeded => {
                "free some disk space (`harness prune` drops old artifacts), then try again"
            }
            PermissionDenied | ReadOnlyFilesystem => {
                "give this user access to that path, then try again"
            }
            _ => "check that path, then try again",
        };
        Self::runtime("io", format!("cannot {action} {}: {cause}", path.display()), hint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the action and the path of a failed file operation.
pub trait IoContext<T> {
    fn at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, &cause))
    }
}
