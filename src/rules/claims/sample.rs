//! Made-up assessments, for the tests and the fuzz target.

use crate::{
    model::{
        Assessment, CheckKind, CheckReport, CommitId, ContentHash, Counts, RunReport, Status,
        Streak,
    },
    rules::{
        assess::{Facts, assess},
        verdict,
    },
};

pub const STATES: [&str; 5] = ["green", "tests-red", "lint-red", "build-red", "stale"];

/// `tests` is the passed, the failed and the skipped. A pass is stable.
pub fn gate(name: &str, run: &str, status: Status, tests: Option<[u64; 3]>) -> CheckReport {
    let tests = tests.map(|[passed, failed, skipped]| Counts { passed, failed, skipped, flaky: 0 });
    let passes = if status == Status::Pass { 2 } else { 0 };
    CheckReport {
        name: name.into(),
        kind: CheckKind::Gate,
        subject: run.into(),
        latest: RunReport { status, tests, ..RunReport::default() },
        streak: Streak { passes, required: 2, ..Streak::default() },
        inputs: Vec::new(),
        allow: Vec::new(),
        mocks: Vec::new(),
        quarantined: Vec::new(),
        quarantine: Vec::new(),
        runs: Vec::new(),
    }
}

pub fn assessment(checks: Vec<CheckReport>) -> Assessment {
    let head = Some(CommitId("3f2a9c1e5b7d4a6f8091a2b3c4d5e6f708192a3b".into()));
    let content = ContentHash("blake3:c0ffee1234567890".into());
    let empty = assess(Facts { head, content, ..Facts::default() });
    let verdict = checks.iter().map(verdict::of_report).min().unwrap_or(empty.verdict);
    Assessment { verdict, checks, ..empty }
}

/// The project that the messages in `fixtures/claims/` speak of, in one of the `STATES`.
pub fn shop(state: &str) -> Assessment {
    assert!(STATES.contains(&state), "there is no state {state}");
    let status = |red| match state {
        "stale" => Status::Stale,
        _ if state == red => Status::Fail,
        _ => Status::Pass,
    };
    let mut unit =
        gate("unit", "pytest", status("tests-red"), (state != "stale").then_some([42, 0, 2]));
    if state == "tests-red" {
        unit = gate("unit", "pytest", Status::Fail, Some([40, 2, 2]));
        let failed = ["tests/test_cart.py::test_rounding", "tests/test_export.py::test_comma"];
        unit.latest.failed_tests = failed.map(String::from).into();
    }
    let lint = gate("lint", "ruff check .", status("lint-red"), None);
    assessment(vec![unit, lint, gate("build", "make build", status("build-red"), None)])
}
