//! The vocabulary of checks: kinds, statuses, reasons, counts and verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Defines an enum whose JSON form and displayed form are the same word.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(match self { $(Self::$variant => $word,)+ })
            }
        }
    };
}

words! {
    CheckKind {
        Gate = "gate",
        Page = "page",
        Request = "request",
    }
}

words! {
    Status {
        Pass = "pass",
        Fail = "fail",
        /// A picture, but not of the page that was asked for.
        Fallback = "fallback",
        Error = "error",
        /// It passed, but the content changed while it ran.
        Void = "void",
        Interrupted = "interrupted",
        /// It has only run on other content.
        Stale = "stale",
        Missing = "missing",
    }
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Fallback)
    }
}

words! {
    /// In order of precedence: the verdict of several checks is the least of theirs.
    Verdict {
        Untrusted = "untrusted",
        Failed = "failed",
        Error = "error",
        Void = "void",
        Stale = "stale",
        Missing = "missing",
        Unstable = "unstable",
        Stable = "stable",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
        if self.flaky > 0 {
            write!(out, ", {} flaky", self.flaky)?;
        }
        Ok(())
    }
}

/// Why a run did not pass. An open set, so receipts store it as text.
pub mod reason {
    pub const TIMEOUT: &str = "timeout";
    pub const EXIT_CODE: &str = "exit-code";
    pub const REPORT: &str = "report";
    pub const MASKED_FAILURE: &str = "masked-failure";
    pub const NO_TESTS: &str = "no-tests";
    pub const FLAKY: &str = "flaky";
    pub const REPLAYED: &str = "replayed";

    pub const BROWSER_ERROR: &str = "browser-error";
    pub const HTTP_STATUS: &str = "http-status";
    pub const REDIRECTED: &str = "redirected";
    pub const NOT_A_PAGE: &str = "not-a-page";
    pub const ERROR_OVERLAY: &str = "error-overlay";
    pub const ERROR_PAGE: &str = "error-page";
    pub const LOADING: &str = "loading";
    pub const BLANK: &str = "blank";
    pub const DUPLICATE: &str = "duplicate";
    pub const CATCH_ALL: &str = "catch-all";
    pub const PAGE_ERROR: &str = "page-error";
    pub const BROKEN_RESOURCE: &str = "broken-resource";
    pub const EXPECTATION: &str = "expectation";
    pub const STEP: &str = "step";
    pub const VISUAL_DIFF: &str = "visual-diff";
    pub const NO_BASELINE: &str = "no-baseline";

    pub const CONTENT_CHANGED: &str = "content-changed";
}
