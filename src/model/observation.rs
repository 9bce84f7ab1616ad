//! What one run of one check saw. Every text in it is already masked.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    check::{ArtifactRole, Counts, Reason, Status},
    warning::PageWarning,
};

/// A run that has ended. It can't be made without an outcome, so no forgotten branch is a pass.
#[derive(Clone, Debug)]
pub struct Observation {
    pub outcome: Outcome,
    pub measured: Measurements,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Pass,
    Fail(Cause),
    Fallback(Cause),
    Error(Cause),
    Void(Cause),
    Interrupted,
}

/// Why a run did not pass, and the next step. Each text is one line.
#[derive(Clone, Debug)]
pub struct Cause {
    pub reason: Reason,
    pub detail: String,
    pub hint: String,
}

impl Outcome {
    pub fn status(&self) -> Status {
        match self {
            Self::Pass => Status::Pass,
            Self::Fail(_) => Status::Fail,
            Self::Fallback(_) => Status::Fallback,
            Self::Error(_) => Status::Error,
            Self::Void(_) => Status::Void,
            Self::Interrupted => Status::Interrupted,
        }
    }

    pub fn cause(&self) -> Option<&Cause> {
        match self {
            Self::Pass | Self::Interrupted => None,
            Self::Fail(why) | Self::Fallback(why) | Self::Error(why) | Self::Void(why) => Some(why),
        }
    }
}

/// What is gathered while a check runs, before its outcome is decided.
#[derive(Clone, Debug, Default)]
pub struct Measurements {
    pub exit_code: Option<i32>,
    pub http_status: Option<u16>,
    /// The address of the server that answered, when harness did not start it.
    pub external: Option<String>,
    pub tests: Option<Counts>,
    /// Names and versions of what did the work, such as the browser or the test runner.
    pub tools: BTreeMap<String, String>,
    /// The outcome's cause takes the place of its `detail` and `hint` when the run is recorded.
    pub details: Details,
    pub artifacts: Vec<ArtifactFile>,
}

/// The part of a run that quotes its output. A receipt holds no output text, so this is
/// stored beside it, as the artifact with role `details`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// The cause in one line, such as "exited 0, but no test ran (3 filtered out)".
    pub detail: Option<String>,
    /// The next step. A pass may have one too, such as the flag that would give counts.
    pub hint: Option<String>,
    /// The telling part of the log, about 50 lines at most, without colour codes.
    pub excerpt: Option<String>,
    pub names: TestNames,
    /// The files behind a void run, or the ignored ones that an experiment suspects, relative to the root.
    pub changed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<PageWarning>,
    /// The programs that a gate left running, and that harness ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_running: Vec<String>,
}

/// Names of real tests, spelled the same whether they pass, fail or are skipped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestNames {
    /// This list can be large, so it is an artifact of its own (role `tests`) that `prune` may drop.
    #[serde(skip)]
    pub passed: Vec<String>,
    pub failed: Vec<String>,
    pub skipped: Vec<String>,
    pub flaky: Vec<String>,
    /// Those of `failed` that the gate's quarantine held.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quarantined: Vec<String>,
    /// Whether `passed` names every test that passed, so that a name's absence means something.
    pub all_passed_named: bool,
    /// The test files that a runner listed as passing, spelled as their tests' names start. If there
    /// are any, each test that passed is in `passed`, in one of these, or in a file with a failure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passed_files: Vec<String>,
    /// How many of the counted failures are not tests that a green run would count: a file that
    /// did not load, a hook, a second error of one test.
    pub failures_outside_tests: u64,
    /// Tests that were failing before this run, and passed in it. Set when the run is recorded.
    pub recovered: Vec<String>,
    /// The failed tests whose names the source spells out. Set when the run is recorded.
    pub failed_in_source: Vec<String>,
    /// Each failed test has the passes that could be taken for it. Set when the run is recorded.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub passed_namesakes: BTreeMap<String, Vec<String>>,
}

impl TestNames {
    /// Gives the failed tests that no quarantine held.
    pub fn unexcused(&self) -> impl Iterator<Item = &String> {
        self.failed.iter().filter(|name| !self.quarantined.contains(name))
    }
}

/// A file that a check wrote into its artifact folder.
#[derive(Clone, Debug)]
pub struct ArtifactFile {
    pub role: ArtifactRole,
    pub path: PathBuf,
}
