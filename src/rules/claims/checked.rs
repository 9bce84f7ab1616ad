//! A claim with its result, and the facts that decided it.

use serde::Serialize;

use crate::model::{CommitId, Counts, Status, Streak};

#[derive(Clone, Debug)]
pub struct CheckedClaim {
    /// The sentence or clause, as written.
    pub text: String,
    pub subject: Subject,
    pub result: ClaimResult,
    /// The configured checks that bear on it.
    pub checks: Vec<String>,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ClaimResult {
    Supported,
    Contradicted,
    /// No fresh run shows it.
    Unsupported,
}
serde_plain::derive_display_from_serialize!(ClaimResult);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Tests,
    Build,
    Lint,
    Types,
    Format,
    /// All checks together.
    Everything,
    /// One check, called by its name or its command.
    Check,
    Commit,
}

#[derive(Clone, Debug)]
pub enum Evidence {
    /// Where each check that bears on the claim stands.
    Runs(Vec<Standing>),
    /// No configured check bears on the claim.
    NoCheck,
    /// The receipts are not what was signed.
    Untrusted,
    Commit {
        head: Option<CommitId>,
        /// Whether the hash names a commit of the repository, if git was asked.
        exists: Option<bool>,
    },
}

/// One check's latest run on the present content.
#[derive(Clone, Debug)]
pub struct Standing {
    pub check: String,
    pub status: Status,
    pub tests: Option<Counts>,
    /// The first few.
    pub failed_tests: Vec<String>,
    pub streak: Streak,
}
