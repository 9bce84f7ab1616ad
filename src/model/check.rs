//! The vocabulary of checks. Receipts store these words, so none is ever renamed.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_plain::derive_display_from_serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    Page,
    Request,
    Gate,
}
derive_display_from_serialize!(CheckKind);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// There is a picture, but not of the page that was asked for.
    Fallback,
    Error,
    /// It passed, but the content changed while it ran.
    Void,
    Interrupted,
    /// It has only run on other content.
    Stale,
    #[default]
    Missing,
}
derive_display_from_serialize!(Status);

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Fallback)
    }
}

/// The order is that of precedence: the verdict of several checks is the least of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Untrusted,
    Failed,
    Error,
    Void,
    Stale,
    Missing,
    Unstable,
    Stable,
}
derive_display_from_serialize!(Verdict);

/// Why a run did not pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    // Any check can have these.
    Timeout,
    ContentChanged,
    TooLarge,
    Sandbox,
    // A gate can have these.
    ExitCode,
    Report,
    MaskedFailure,
    NoTests,
    Flaky,
    Replayed,
    Precondition,
    NoShell,
    NoCwd,
    ForeignCode,
    Spawn,
    // With these, the answer is not the page that was asked for.
    BrowserError,
    HttpStatus,
    Redirected,
    NotAPage,
    ErrorOverlay,
    ErrorPage,
    Loading,
    Blank,
    Covered,
    SignIn,
    Duplicate,
    CatchAll,
    // With these, a page or a request is at fault.
    PageError,
    BrokenResource,
    Expectation,
    Step,
    Defect,
    VisualDiff,
    NoBaseline,
    NoResponse,
    // With these, a page or a request could not be tried.
    Server,
    PortTaken,
    Browser,
    Variable,
    Selector,
    StorageState,
    /// A later version wrote this one.
    #[serde(untagged)]
    Other(String),
}
derive_display_from_serialize!(Reason);

/// What a file beside a receipt is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ArtifactRole {
    Log,
    Screenshot,
    /// A rejected picture, which can't be cited or become a baseline.
    Diagnostic,
    Diff,
    /// A copy of a picture in which each warning's element is outlined.
    Marked,
    /// A page's accessibility tree, as text.
    Outline,
    Details,
    Tests,
    Coverage,
    /// A later version wrote this one.
    #[serde(untagged)]
    Other(String),
}
derive_display_from_serialize!(ArtifactRole);

impl ArtifactRole {
    /// Whether it is for harness to read, and not for people.
    pub fn is_internal(&self) -> bool {
        matches!(self, Self::Details | Self::Tests | Self::Coverage)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    /// Tests that passed only on a retry. They are also in `passed`.
    pub flaky: u64,
}

impl Counts {
    pub fn executed(&self) -> u64 {
        self.passed.saturating_add(self.failed)
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)?;
        if self.flaky > 0 { write!(out, ", {} flaky", self.flaky) } else { Ok(()) }
    }
}
