//! What a reviewer would want to know, though it blocks nothing.

use super::{
    coverage::Uncovered,
    dependency::Disagreement,
    review::{ExperimentKind, WordedNotice},
};

/// Paths start at the root. Each names all the places of its kind, so a change has few.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// These files of source code changed, and no test did.
    NoTestTouched(Vec<String>),
    /// These new or changed tests pass on the base's source too.
    NewTestsPass(Vec<String>),
    Uncovered(Vec<Uncovered>),
    NoCoverage {
        check: String,
        problem: String,
    },
    /// The change adds more files than this, and the source among them was not read.
    TooLarge(usize),
    Suppressed(Vec<Suppression>),
    TestsRemoved(Vec<String>),
    TestFilesNotRun(Vec<String>),
    NewTestsSkipped(Vec<String>),
    RedTestsGone(Vec<String>),
    SetupChanged(Vec<String>),
    SnapshotsChanged(Vec<String>),
    BaselinesApproved(Vec<String>),
    IgnoredSource(Vec<String>),
    NeedsIgnoredFiles {
        check: String,
        suspects: Vec<String>,
    },
    Dependencies(Vec<Disagreement>),
    RecordsRemoved(Vec<String>),
    Inconclusive {
        kinds: Vec<ExperimentKind>,
        check: String,
        cause: String,
    },
    /// A done record or a bundle keeps the words of the machine that wrote it.
    Stored(WordedNotice),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suppression {
    pub path: String,
    pub line: u32,
    pub marker: &'static str,
}

impl Notice {
    pub fn id(&self) -> &str {
        match self {
            Self::NoTestTouched(_) | Self::NewTestsPass(_) => "new-test",
            Self::Uncovered(_) | Self::NoCoverage { .. } => "coverage",
            Self::TooLarge(_) => "too-large",
            Self::Suppressed(_) => "suppressed",
            Self::TestsRemoved(_) => "tests-removed",
            Self::TestFilesNotRun(_) | Self::NewTestsSkipped(_) => "test-not-run",
            Self::RedTestsGone(_) => "red-test-gone",
            Self::SetupChanged(_) => "setup-changed",
            Self::SnapshotsChanged(_) => "snapshot-changed",
            Self::BaselinesApproved(_) => "baseline-approved",
            Self::IgnoredSource(_) => "ignored-source",
            Self::NeedsIgnoredFiles { .. } => "needs-ignored-files",
            Self::Dependencies(_) => "dependencies",
            Self::RecordsRemoved(_) => "records-removed",
            Self::Inconclusive { .. } => "inconclusive",
            Self::Stored(stored) => &stored.id,
        }
    }

    /// Gives the first file that it is about, and the line in that.
    pub fn place(&self) -> (Option<&String>, Option<u32>) {
        match self {
            Self::NoTestTouched(paths)
            | Self::TestFilesNotRun(paths)
            | Self::SetupChanged(paths)
            | Self::SnapshotsChanged(paths)
            | Self::BaselinesApproved(paths)
            | Self::IgnoredSource(paths)
            | Self::NeedsIgnoredFiles { suspects: paths, .. }
            | Self::RecordsRemoved(paths) => (paths.first(), None),
            Self::Uncovered(files) => {
                let first = files.first();
                (first.map(|it| &it.path), first.and_then(|it| Some(it.lines.first()?[0])))
            }
            Self::Suppressed(all) => all.first().map(|it| (&it.path, it.line)).unzip(),
            Self::Dependencies(all) => (all.first().map(|it| &it.manifest), None),
            Self::Stored(stored) => (stored.path.as_ref(), stored.line),
            Self::NewTestsPass(_)
            | Self::TooLarge(_)
            | Self::NoCoverage { .. }
            | Self::TestsRemoved(_)
            | Self::NewTestsSkipped(_)
            | Self::RedTestsGone(_)
            | Self::Inconclusive { .. } => (None, None),
        }
    }
}
