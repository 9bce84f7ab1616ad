//! What a reviewer needs to know of a change. Done records and bundles store it, so fields may be
//! added, with a default, and none may change its meaning.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_plain::derive_display_from_serialize;

use super::{
    coverage::Uncovered,
    ids::{BlobId, CommitId, ReceiptRef},
};

/// Its notices are facts until `render` has worded them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Review"))]
pub struct Review<N = WordedNotice> {
    /// What HEAD would hold had this task done nothing.
    pub base: Option<CommitId>,
    /// Where the base is a merge of accepted commits, these are the others.
    pub merged_with: Vec<CommitId>,
    pub tests: TestChanges,
    pub experiments: Vec<ExperimentReport>,
    /// The changed lines that no gate ran, or `null` with no coverage report.
    pub uncovered: Option<Vec<Uncovered>>,
    pub notices: Vec<N>,
    /// How the base's tests and set-up were edited.
    pub edits: Vec<Edit>,
    pub pictures: Vec<ChangedPicture>,
    /// Whether the change touches code that is neither a test nor set-up.
    pub changes_code: bool,
}

impl<N> Default for Review<N> {
    fn default() -> Self {
        Self {
            base: None,
            merged_with: Vec::new(),
            tests: TestChanges::default(),
            experiments: Vec::new(),
            uncovered: None,
            notices: Vec::new(),
            edits: Vec::new(),
            pictures: Vec::new(),
            changes_code: false,
        }
    }
}

impl<N> Review<N> {
    pub fn map_notices<M>(self, map: impl FnMut(N) -> M) -> Review<M> {
        let Self { base, merged_with, tests, experiments, uncovered, edits, pictures, .. } = self;
        Review {
            notices: self.notices.into_iter().map(map).collect(),
            changes_code: self.changes_code,
            base,
            merged_with,
            tests,
            experiments,
            uncovered,
            edits,
            pictures,
        }
    }
}

impl Review {
    /// Adds what another job found out about the same change.
    pub fn join(mut self, other: Self) -> Self {
        let experiments = self.experiments.into_iter().chain(other.experiments);
        self.experiments = experiments.unique_by(|it| (it.kind, it.check.clone())).collect();
        self.notices = self.notices.into_iter().chain(other.notices).unique().collect();
        Self { uncovered: self.uncovered.or(other.uncovered), ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Notice"))]
pub struct WordedNotice {
    pub id: String,
    pub message: String,
    /// The first file that it is about.
    pub path: Option<String>,
    pub line: Option<u32>,
}

/// Each test is named as its runner names it, or else as its source does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TestChanges {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExperimentReport {
    pub kind: ExperimentKind,
    pub check: String,
    pub result: ExperimentResult,
    /// Why it failed, or why it is inconclusive.
    pub cause: Option<String>,
    /// These are the old tests that failed, or each new or changed test.
    pub tests: Vec<TriedTest>,
    pub receipt: ReceiptRef,
    pub log: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ExperimentKind {
    /// The base's tests and set-up run on the present source.
    OldTests,
    /// The present tests run on the base's source.
    NewTests,
    /// The present content runs without ignored files.
    Clean,
    /// The base runs whole, as evidence for a quarantine. No review lists it.
    Base,
}
derive_display_from_serialize!(ExperimentKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ExperimentResult {
    Passes,
    Fails,
    Inconclusive,
}
derive_display_from_serialize!(ExperimentResult);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TriedTest {
    pub name: String,
    pub result: TriedTestResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum TriedTestResult {
    Fails,
    DoesNotLoad,
    Passes,
}
derive_display_from_serialize!(TriedTestResult);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Edit {
    pub path: String,
    /// Otherwise it is a test, or a test's data.
    pub is_setup: bool,
    /// The hunks of a unified diff, masked and shortened.
    pub diff: String,
}

/// A picture baseline that the base had with other bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChangedPicture {
    pub path: String,
    pub before: BlobId,
}
