//! CMake's `ctest`. Its summary takes a skipped test as passed, so the results are counted.

use std::collections::HashSet;

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "ctest",
    keywords: &["Test pro", "0 sec\n", "0 sec\r", "0% test", "No test"],
    start: start::<Ctest>,
    marker: |line| match result(line) {
        Some(result) if result.outcome == Failed => Some(FailureMarker::ResultLine),
        Some(_) => Some(FailureMarker::Boundary),
        None => (is_start(line) || summary(line).is_some()).then_some(FailureMarker::Boundary),
    },
};

const MOST_FAILURES_REMEMBERED: usize = 100_000;

#[derive(Default)]
struct Ctest {
    counts: Counts,
    /// These are numbers, since `--repeat` runs a test again.
    failing: HashSet<u64>,
    /// The failures are listed below the summary.
    lists_failures: bool,
}

struct ResultLine<'a> {
    number: u64,
    name: &'a str,
    outcome: TestOutcome,
    /// With `--repeat`, only one of a test's attempts has the `3/8` before it.
    is_counted: bool,
}

impl OutputParser for Ctest {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(result) = result(line) {
            self.note(&result, tracker);
        } else if let Some((failed, all)) = summary(line) {
            let Self { counts, .. } = std::mem::take(self);
            if total(counts) < all {
                // Without the results, skipped tests can't be told from passed ones.
                tracker.offer(out_of(all, failed, 0));
            } else {
                let flaky = counts.flaky;
                tracker.finish(Counts { flaky, ..out_of(total(counts), failed, counts.skipped) });
            }
        } else if line == "No tests were found!!!" {
            tracker.found_no_tests();
        } else if line == "The following tests FAILED:" {
            self.lists_failures = true;
        } else if self.lists_failures {
            let listed = number(line.trim_start()).and_then(|(_, rest)| rest.strip_prefix(" - "));
            self.lists_failures = listed.is_some();
            tracker.name_afterwards(Failed, listed?.rsplit_once(" (")?.0);
        } else {
            line.strip_prefix("Test project ")?;
        }
        Some(())
    }
}

impl Ctest {
    fn note(&mut self, result: &ResultLine, tracker: &mut RunTracker) {
        tracker.begin();
        // `--output-on-failure` shows the summaries of the programs that the tests ran.
        tracker.quoting = true;
        let was_failing = result.outcome == Passed && self.failing.remove(&result.number);
        if result.is_counted {
            count(&mut self.counts, result.outcome);
        }
        if was_failing {
            self.counts.flaky += 1;
            tracker.name(Flaky, result.name);
        }
        if result.outcome != Failed && (result.is_counted || was_failing) {
            tracker.name(result.outcome, result.name);
        } else if result.outcome == Failed && self.failing.len() < MOST_FAILURES_REMEMBERED {
            self.failing.insert(result.number);
        }
    }
}

/// Reads `5/8 Test #5: name ......***Failed    0.01 sec`.
fn result(line: &str) -> Option<ResultLine<'_>> {
    let (position, rest) = line.strip_suffix(" sec")?.split_once(" Test ")?;
    position.bytes().all(|byte| byte.is_ascii_digit() || b" /".contains(&byte)).then_some(())?;
    let (number, rest) = number(rest.trim_start().strip_prefix('#')?)?;
    let (name, verdict) = rest.strip_prefix(": ")?.rsplit_once(" ..")?;
    let outcome = match verdict.trim_start_matches(['.', ' ', '*']) {
        word if word.starts_with("Passed") => Passed,
        word if word.starts_with("Skipped") || word.contains("(Disabled)") => Skipped,
        _ => Failed,
    };
    Some(ResultLine { number, name, outcome, is_counted: position.contains('/') })
}

/// Reads the failures and the total in `71% tests passed, 2 tests failed out of 7`.
fn summary(line: &str) -> Option<(u64, u64)> {
    let rest = number(line)?.1.strip_prefix("% tests passed")?;
    let failed = rest.strip_prefix(", ").and_then(|rest| number_of("test", rest));
    Some((failed.map_or(0, |(failed, _)| failed), number(rest.rsplit_once(" out of ")?.1)?.0))
}

fn is_start(line: &str) -> bool {
    line.starts_with(' ') && line.trim_start().starts_with("Start ")
}
