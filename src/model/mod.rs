//! The shared types. Nothing here does I/O.

mod assessment;
mod check;
mod error;
mod observation;
mod policy;
pub mod text;

pub use assessment::{
    ArtifactRef, Assessment, CheckReport, Finding, Next, ReceiptRef, RunReport, SignerInfo, Waiver,
};
pub use check::{CheckKind, Counts, Status, Verdict, reason};
pub use error::{Error, ErrorKind, IoContext, Result};
pub use observation::{Details, Observation, Produced, TestNames, role};
pub use policy::{Declaration, Policy, Settings};

/// The `schema` field of every JSON reply.
pub const JSON_SCHEMA: u32 = 1;
pub const CONFIG_FILE: &str = "harness.toml";
pub const EVIDENCE_DIR: &str = ".harness/evidence";
pub const DONE_DIR: &str = ".harness/done";
pub const TASKS_DIR: &str = ".harness/tasks";
pub const OVERVIEW_DIR: &str = ".harness/overview";
pub const BASELINES_DIR: &str = ".harness/baselines";
