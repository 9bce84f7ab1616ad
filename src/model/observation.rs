//! What one run of one check saw. Every text in it is already masked.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{Counts, Status};

#[derive(Clone, Debug)]
pub struct Observation {
    pub status: Status,
    pub reason: Option<String>,
    pub exit_code: Option<i32>,
    pub http_status: Option<u16>,
    /// The address of the server that answered, when harness did not start it.
    pub external: Option<String>,
    pub tests: Option<Counts>,
    /// Names and versions of what did the work, such as the browser or the test runner.
    pub tools: BTreeMap<String, String>,
    pub details: Details,
    pub artifacts: Vec<Produced>,
}

impl Observation {
    pub fn pass() -> Self {
        Self {
            status: Status::Pass,
            reason: None,
            exit_code: None,
            http_status: None,
            external: None,
            tests: None,
            tools: BTreeMap::new(),
            details: Details::default(),
            artifacts: Vec::new(),
        }
    }

    /// Turns this run into one that did not pass, with its cause and the next step.
    pub fn reject(
        &mut self,
        status: Status,
        reason: &str,
        detail: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.status = status;
        self.reason = Some(reason.to_owned());
        self.details.detail = Some(detail.into());
        self.details.hint = Some(hint.into());
    }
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
    /// The files behind a void run, relative to the root.
    pub changed: Vec<String>,
}

/// Names of real tests, spelled the same whether they pass, fail or are skipped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestNames {
    /// Can be large, so it is an artifact of its own (role `tests`) that `prune` may drop.
    #[serde(skip)]
    pub passed: Vec<String>,
    pub failed: Vec<String>,
    pub skipped: Vec<String>,
    pub flaky: Vec<String>,
    /// Whether `passed` names every test that passed, so that a name's absence means something.
    pub all_passed_named: bool,
    /// How many of the counted failures are not tests that a green run would count: a file that
    /// did not load, a hook, a second error of one test.
    pub failures_outside_tests: u64,
    /// Tests that were failing before this run, and passed in it. Set when the run is recorded.
    pub recovered: Vec<String>,
    /// The failed tests whose names the source spells out. Set when the run is recorded.
    pub failed_in_source: Vec<String>,
}

/// A file that a check wrote into its artifact folder.
#[derive(Clone, Debug)]
pub struct Produced {
    pub role: &'static str,
    pub path: PathBuf,
}

pub mod role {
    pub const LOG: &str = "log";
    pub const SCREENSHOT: &str = "screenshot";
    /// A rejected picture. It can't be cited or become a baseline.
    pub const DIAGNOSTIC: &str = "diagnostic";
    pub const DIFF: &str = "diff";
    pub const DETAILS: &str = "details";
    pub const TESTS: &str = "tests";
}
