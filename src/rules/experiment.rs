//! What a run in a scratch copy says.

use super::{suite::Suite, test_name::is_in_file};
use crate::model::{ExperimentResult, Reason, Status, TriedTest, TriedTestResult};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Showing {
    /// No test objects, if only because there is none.
    Passes,
    /// Every test passed and too few lines ran, as is usual with some tests taken away.
    BelowThreshold,
    Fails,
    /// The gate could not run.
    Nothing,
}

pub fn showing(status: Status, reason: Option<&Reason>, suite: &Suite, output: &str) -> Showing {
    let quiet = suite.counts.filter(|counts| counts.failed == 0);
    let output = output.to_lowercase();
    let is_about_coverage = output.lines().any(|line| {
        line.contains("coverage")
            && ["threshold", "fail", "required", "less than"].iter().any(|it| line.contains(it))
    });
    let finds_none =
        ["no tests", "no test files", "collected 0"].iter().any(|it| output.contains(it));
    match (status, reason, quiet) {
        (Status::Pass, ..) | (_, Some(Reason::NoTests | Reason::Flaky), _) => Showing::Passes,
        (Status::Fail, Some(Reason::Replayed), _) => Showing::Nothing,
        (Status::Fail, Some(Reason::ExitCode), Some(counts)) => match counts.passed {
            0 if finds_none => Showing::Passes,
            1.. if is_about_coverage => Showing::BelowThreshold,
            _ => Showing::Fails,
        },
        (Status::Fail, ..) => Showing::Fails,
        _ => Showing::Nothing,
    }
}

/// A test that a change added or edited.
#[derive(Clone, Debug, PartialEq)]
pub struct TouchedTest {
    pub name: String,
    /// The file that declares it, from the top, where that is known.
    pub path: Option<String>,
}

/// Says how each test fared in a run of `new-tests`. One that the run never came to is left out.
pub fn tried_tests(
    touched: &[TouchedTest],
    result: ExperimentResult,
    run: &Suite,
) -> Vec<TriedTest> {
    let names = &run.names;
    let is_broken = run.counts.is_none_or(|it| names.failures_outside_tests > 0 || it.failed == 0);
    let tried = |test: &TouchedTest| {
        let is_among = |listed: &[String]| listed.iter().any(|name| test.is_named(name));
        let is_in = |file: &String| test.path.as_ref().is_some_and(|path| is_in_file(file, path));
        let result = match result {
            ExperimentResult::Inconclusive => return None,
            _ if is_among(&names.skipped) => return None,
            _ if is_among(&names.failed) => TriedTestResult::Fails,
            ExperimentResult::Passes => TriedTestResult::Passes,
            _ if is_among(&names.passed) || names.passed_files.iter().any(is_in) => {
                TriedTestResult::Passes
            }
            _ if is_broken => TriedTestResult::DoesNotLoad,
            _ if names.all_passed_named => return None,
            _ => TriedTestResult::Passes,
        };
        Some(TriedTest { name: test.name.clone(), result })
    };
    touched.iter().filter_map(tried).collect()
}

impl TouchedTest {
    fn is_named(&self, name: &str) -> bool {
        name == self.name
            || self
                .path
                .as_ref()
                .is_some_and(|path| super::test_name::is_declared_as(name, path, &self.name))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::model::{Counts, TestNames};

    fn suite(counts: Option<(u64, u64)>, names: TestNames) -> Suite {
        let counts = counts.map(|(passed, failed)| Counts { passed, failed, ..Counts::default() });
        Suite { counts, names }
    }

    #[test]
    fn only_a_failure_that_a_test_could_have_caused_counts_as_one() {
        let threshold = "FAIL Required test coverage of 90% not reached";
        for (status, reason, counts, output, expected) in [
            (Status::Pass, None, Some((2, 0)), "", Showing::Passes),
            (Status::Fail, Some(Reason::ExitCode), Some((1, 1)), threshold, Showing::Fails),
            (
                Status::Fail,
                Some(Reason::ExitCode),
                Some((2, 0)),
                threshold,
                Showing::BelowThreshold,
            ),
            (Status::Fail, Some(Reason::ExitCode), Some((2, 0)), "lint: 1 error", Showing::Fails),
            (Status::Fail, Some(Reason::ExitCode), Some((0, 0)), "no tests ran", Showing::Passes),
            (Status::Fail, Some(Reason::ExitCode), None, "error[E0425]", Showing::Fails),
            (Status::Fail, Some(Reason::NoTests), Some((1, 0)), "", Showing::Passes),
            (Status::Fail, Some(Reason::Replayed), Some((1, 0)), "", Showing::Nothing),
            (Status::Error, Some(Reason::ExitCode), None, "not found", Showing::Nothing),
        ] {
            let suite = suite(counts, TestNames::default());
            assert_eq!(showing(status, reason.as_ref(), &suite, output), expected, "{output}");
        }
    }

    #[test]
    fn a_test_that_did_not_load_is_told_from_one_that_failed_or_never_came_up() {
        let touched = ["a", "b"]
            .map(|name| TouchedTest { name: name.into(), path: Some(format!("{name}.test.js")) });
        let list = |names: &[&str]| names.iter().map(ToString::to_string).collect_vec();
        let base = TestNames::default;
        for (counts, names, expected) in [
            (
                Some((1, 1)),
                TestNames { failed: list(&["a.test.js › a"]), ..base() },
                "fails passes",
            ),
            (
                Some((0, 1)),
                TestNames { failed: list(&["a"]), all_passed_named: true, ..base() },
                "fails",
            ),
            (None, base(), "does-not-load does-not-load"),
            (
                Some((1, 1)),
                TestNames {
                    failures_outside_tests: 1,
                    passed_files: list(&["b.test.js"]),
                    ..base()
                },
                "does-not-load passes",
            ),
        ] {
            let tried = tried_tests(&touched, ExperimentResult::Fails, &suite(counts, names));
            assert_eq!(tried.iter().map(|it| it.result).join(" "), expected);
        }
    }
}
