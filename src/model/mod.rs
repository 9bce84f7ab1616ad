//! The types that every layer shares. Nothing here does I/O.

mod assessment;
mod check;
mod coverage;
mod delta;
mod dependency;
mod error;
mod finding;
mod ids;
mod invocation;
pub mod json_subset;
mod next;
mod notice;
mod observation;
pub mod paths;
mod policy;
mod quarantine;
mod review;
pub mod text;
mod warning;

pub use assessment::{
    ArtifactRef, Assessment, CheckReport, KeySource, Note, RunReport, SignerInfo, Streak,
};
pub use check::{ArtifactRole, CheckKind, Counts, Reason, Status, Verdict};
pub use coverage::{Coverage, FileCoverage, Uncovered};
pub use delta::Delta;
pub use dependency::{Disagreement, DisagreementKind};
pub use error::{Error, ErrorCode, ErrorKind, IoContext, Result, shortage_cure};
pub use finding::{Finding, KeyChange, KeyOwner, Since, Waiver};
pub use ids::{
    BlobId, CheckContent, CommitId, ContentHash, Digest, FindingId, KeyId, ReceiptId, ReceiptRef,
    TreeDigest,
};
pub use invocation::Invocation;
pub use next::{Action, Next};
pub use notice::{Notice, Suppression};
pub use observation::{
    ArtifactFile, Cause, Details, Measurements, Observation, Outcome, TestNames,
};
pub use paths::{BASELINES_DIR, CONFIG_FILE, DONE_DIR, EVIDENCE_DIR, OVERVIEW_DIR, TASKS_DIR};
pub use policy::{Declaration, Policy, Settings};
pub use quarantine::{Day, QuarantineEntry};
pub use review::{
    ChangedPicture, Edit, ExperimentKind, ExperimentReport, ExperimentResult, Review, TestChanges,
    TriedTest, TriedTestResult, WordedNotice,
};
pub use warning::{PageWarning, WarningId};
