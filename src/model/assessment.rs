//! The verdict with everything behind it. Paths start at the project's root.

use serde::{Deserialize, Serialize};

use super::{
    check::{ArtifactRole, CheckKind, Counts, Reason, Status, Verdict},
    finding::{Finding, Waiver},
    ids::{CommitId, ContentHash, Digest, FindingId, KeyId, ReceiptRef},
    next::Next,
    notice::Notice,
    quarantine::{Day, QuarantineEntry},
    review::{ExperimentKind, Review},
    warning::PageWarning,
};

/// Only `rules::assess` makes one. The fields that are not serialized reach a reply as words.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Assessment {
    pub verdict: Verdict,
    /// The checks that the verdict covers, when not all of them.
    pub scope: Option<Vec<String>>,
    pub head: Option<CommitId>,
    /// Whether HEAD lacks any of the content.
    pub dirty: bool,
    pub content: ContentHash,
    pub checks: Vec<CheckReport>,
    pub waivers: Vec<Waiver>,
    /// Why the verdict is `untrusted`.
    pub problems: Vec<String>,
    pub signers: Vec<SignerInfo>,
    #[serde(skip)]
    pub changed: Vec<String>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The findings that hold against `--base`, and so fail the command.
    #[serde(skip)]
    pub against_base: Vec<FindingId>,
    #[serde(skip)]
    pub review: Review<Notice>,
    /// The experiments that are due and have not run, each with its gate.
    #[serde(skip)]
    pub unproved: Vec<(ExperimentKind, String)>,
    #[serde(skip)]
    pub notes: Vec<Note>,
    #[serde(skip)]
    pub next: Next,
}

/// A caveat that belongs to the claim.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Unsettled { remedy: String },
    LeftRunning { check: String, programs: Vec<String> },
    ExternalPass { check: String, address: String },
    ExternalRun { check: String, address: String },
    AbsentFiles { count: u64, first: String },
    AbsentSubmodules(Vec<String>),
    HiddenFiles(Vec<String>),
    UnwrittenReports(Vec<String>),
    UncheckedInBundles { files: Vec<String>, note: String },
    NoLocalReference,
    NoReferenceIn { revision: String },
    BaseUnreadable { cause: String, remedy: String },
    LedgerReset { set_aside: String },
    WorkspaceKey(KeyId),
    TrustedKey(KeyId),
    UntrustedKeys(Vec<KeyId>),
    BundleWithWorkspaceKey { file: String },
    BundleOfOtherCommit { file: String, commit: CommitId },
}

impl Note {
    /// Whether it names files that the evidence says nothing about.
    pub fn is_about_unchecked_files(&self) -> bool {
        use Note::*;
        matches!(
            self,
            AbsentFiles { .. } | AbsentSubmodules(_) | HiddenFiles(_) | UnwrittenReports(_)
        )
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckReport {
    pub name: String,
    pub kind: CheckKind,
    /// The command, the page's path, or the request's method and path.
    pub subject: String,
    /// The latest run on this content.
    #[serde(flatten)]
    pub latest: RunReport,
    #[serde(flatten)]
    pub streak: Streak,
    pub inputs: Vec<String>,
    pub allow: Vec<String>,
    /// The addresses that a page's steps answer in place of a server.
    pub mocks: Vec<String>,
    /// The quarantined tests that failed in the latest run, or in a pass of the streak.
    pub quarantined: Vec<String>,
    #[serde(skip)]
    pub quarantine: Vec<QuarantineEntry>,
    /// The newest runs on this content, oldest first, ending with `latest`.
    #[serde(skip)]
    pub runs: Vec<RunReport>,
}

/// How far a check is from stable on one content.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Streak {
    /// Its passes in a row.
    #[serde(rename = "streak")]
    pub passes: u32,
    pub required: u32,
    pub failures: u32,
    /// Whether `required` is raised by a flake on earlier content.
    pub carries_penalty: bool,
    /// The reason given to `harness excuse` on this content.
    pub excused: Option<String>,
    /// Whether it has both passed and failed on one content, which is what raised `required`.
    pub is_flaky: bool,
    /// The first few tests whose failures raised `required`.
    pub raised_by: Vec<String>,
    /// Its passes no longer count, since they rested on a quarantine that ended on this day.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub quarantine_ended: Option<Day>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunReport {
    pub status: Status,
    pub reason: Option<Reason>,
    pub detail: Option<String>,
    pub hint: Option<String>,
    pub exit_code: Option<i32>,
    pub http_status: Option<u16>,
    pub external: Option<String>,
    pub tests: Option<Counts>,
    pub failed_tests: Vec<String>,
    #[serde(skip)]
    pub quarantined: Vec<String>,
    pub excerpt: Option<String>,
    /// The defects that were measured in a page.
    pub warnings: Vec<PageWarning>,
    #[serde(skip)]
    pub left_running: Vec<String>,
    /// The time is RFC 3339, in UTC.
    pub started: Option<String>,
    pub duration_ms: Option<u64>,
    pub receipt: Option<ReceiptRef>,
    pub artifacts: Vec<ArtifactRef>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ArtifactRef {
    pub role: ArtifactRole,
    pub path: String,
    pub blake3: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SignerInfo {
    pub key_id: KeyId,
    pub source: KeySource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum KeySource {
    Home,
    Environment,
    Workspace,
    /// The key is another's, and the user chose to trust it.
    Trusted,
}
serde_plain::derive_display_from_serialize!(KeySource);
