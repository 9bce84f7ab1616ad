//! The one error type, which carries its code, cause and next step as data. The codes are part of
//! the JSON interface, so none is ever renamed.

use std::{io, path::Path, sync::Arc};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Error {
    #[serde(skip)]
    pub kind: ErrorKind,
    pub code: ErrorCode,
    pub message: String,
    /// The command or config line that gets past the error.
    pub hint: String,
    #[serde(skip)]
    pub source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// Keeps the error behind this one, and ends the message with it.
    pub fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { message: format!("{self}: {source}"), source: Some(Arc::new(source)), ..self }
            .heeding_shortage()
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }.heeding_shortage()
    }

    fn heeding_shortage(self) -> Self {
        match shortage_cure(&self.message).filter(|_| self.kind == ErrorKind::Runtime) {
            Some(cure) => Self { hint: cure.to_owned(), ..self },
            None => self,
        }
    }

    pub fn signal(number: i32) -> Self {
        let hint = "finished runs are kept; continue with: harness verify --if-stale";
        let error = ErrorCode::Interrupted.error(format!("stopped by signal {number}"), hint);
        Self { kind: ErrorKind::Signal(number), ..error }
    }

    pub fn io(action: &str, path: &Path, cause: io::Error) -> Self {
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
        let message = format!("cannot {action} {}", path.display());
        ErrorCode::Io.error(message, hint).caused_by(cause)
    }
}

/// Any step can fail for want of these, and its own hint would then mislead. The system's words
/// tell, since they also come through git and the supervisor.
pub fn shortage_cure(cause: &str) -> Option<&'static str> {
    const PROCESSES: &str =
        "end some processes, or raise their limit (`ulimit -u` shows it), then try again";
    let cures = [
        ("Too many open files", "raise the limit on open files, then try again: ulimit -n 4096"),
        ("Resource temporarily unavailable", PROCESSES),
        ("Cannot allocate memory", "free some memory, then try again"),
    ];
    cures.into_iter().find(|(words, _)| cause.contains(words)).map(|(_, cure)| cure)
}

/// Names the action and the path of a failed file operation.
pub trait IoContext<T> {
    fn at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, cause))
    }
}

/// What an error means for the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The evidence says no, or a step is not allowed yet.
    Refused,
    /// The arguments, the config or an input file are wrong.
    Usage,
    /// harness could not run or record.
    Runtime,
    Signal(i32),
}

macro_rules! error_codes {
    ($($kind:ident { $($code:ident: $cause:literal,)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        pub enum ErrorCode {
            $($(#[doc = $cause] $code,)+)+
        }

        impl ErrorCode {
            pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
                let kind = match self { $($(Self::$code)|+ => ErrorKind::$kind,)+ };
                Error { kind, code: self, message: message.into(), hint: hint.into(), source: None }
                    .heeding_shortage()
            }

            /// Each code with its cause, for the table in the docs.
            #[cfg(test)]
            pub const ALL: &[(Self, &str)] = &[$($((Self::$code, $cause),)+)+];
        }
    };
}

error_codes! {
    Refused {
        AmbiguousTask: "Several open features have this task.",
        BadCitation: "A judgement cites evidence that can't support it.",
        BadCommit: "The revision names no commit, or one without a `harness.toml`.",
        BadOverview: "A change breaks a rule of the overview.",
        ConfigChanged: "`harness.toml` changed while harness ran.",
        ContractChanged: "A file of a locked contract was edited.",
        EvaluationFailed: "The evaluation was recorded, and it failed.",
        Exists: "The feature's name, or the place of its PRD, is taken.",
        Incomplete: "The contract or the evaluation lacks something.",
        MustAsk: "Only the user can settle this module.",
        NoCapture: "The page has no good picture to approve.",
        NoRound: "No evaluation is open.",
        NotClarified: "Questions or modules are open, or the summary is not confirmed.",
        NothingToExcuse: "The check has no failure on this content.",
        NotVerified: "The verdict is not `stable`.",
        OverviewEdited: "The overview has an edit that no sync made.",
        PassesOnBase: "The test was not seen failing without this change, so it can't be quarantined.",
        RoundOpen: "The open evaluation has found a fault, so it can't be started again.",
        SameJudge: "This judge has already passed this content.",
        Uncommitted: "The commit does not hold the verified content.",
        Unproved: "An experiment that `[proof]` demands has not run on this change.",
        Untrusted: "A receipt, an artifact or a record is not what was signed.",
        Void: "The content changed during the evaluation.",
        Weakened: "The checks demand less than they did, and that is not waived.",
        Withdrawn: "The question was withdrawn.",
        WrongPhase: "The step is not due in the feature's phase.",
    }
    Usage {
        BadName: "The name can't be that of a feature's folder.",
        Config: "`harness.toml` is not valid.",
        Input: "A file given to the command can't be read, or is not valid.",
        NoConfig: "There is no `harness.toml` in this folder or above it.",
        NoFeature: "No feature has this name.",
        NoItem: "The rubric has no such item for a judge.",
        NoQuestion: "No question has this number or key.",
        NoStack: "`init` found nothing to check.",
        NotAGate: "The check is not a gate.",
        NotAPage: "The check is not a page.",
        NoTask: "The feature has no such task.",
        Settings: "A file that `init` or `install` must edit can't be read.",
        UnknownCheck: "No check has this name.",
        UnknownReceipt: "No trusted receipt has this name.",
        Usage: "The arguments are wrong.",
    }
    Runtime {
        BadBase: "The revision of `--base`, or a file in it, can't be read.",
        EvidenceDeleted: "`.harness/evidence` was deleted while a check ran.",
        Git: "Git is missing, or failed.",
        Interrupted: "A signal ended harness. The exit code is then 128 plus its number.",
        Io: "A file can't be read or written.",
        Key: "A key can't be read or made. For one given as an argument, the exit code is 2.",
        Locked: "Another harness did not end in time.",
        NotReady: "`doctor` found something missing.",
        Report: "A report can't be rendered.",
        Runtime: "Threads or signal handlers can't be started.",
        Spawn: "A process can't be started.",
        Template: "A built-in template failed, which is a bug.",
    }
}

serde_plain::derive_display_from_serialize!(ErrorCode);
