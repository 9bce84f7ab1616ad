//! CMake's `ctest`. Its summary takes a skipped test as passed, so the results are counted.

use std::collections::HashSet;

use super::{
    super::{names::Outcome, tally::total},
    Cue, Kind, Record, Runner, start,
    words::{count, number, number_of, out_of},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "ctest",
    markers: &["Test pro", " ...", "0% test", "No test", "Passed "],
    start: start::<Ctest>,
    cue: |line| {
        let failed = result(line).map(|result| result.outcome == Outcome::Failed);
        Cue::of_verdict(failed, is_start(line) || summary(line).is_some())
    },
};

const MOST_FAILURES_REMEMBERED: usize = 100_000;

#[derive(Default)]
struct Ctest {
    counts: Counts,
    /// By number, since `--repeat` runs a test again.
    failing: HashSet<u64>,
    /// The failures are listed below the summary.
    lists_failures: bool,
}

struct TestResult<'a> {
    number: u64,
    name: &'a str,
    outcome: Outcome,
    /// With `--repeat`, only one of a test's attempts has the `3/8` before it.
    is_counted: bool,
}

impl Runner for Ctest {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(result) = result(line) {
            self.note(&result, record);
        } else if let Some((failed, all)) = summary(line) {
            let Self { mut counts, .. } = std::mem::take(self);
            if total(counts) < all {
                // Without the results, skipped tests can't be told from passed ones.
                record.offer(out_of(all, failed, 0));
                return Some(());
            }
            counts =
                Counts { flaky: counts.flaky, ..out_of(total(counts), failed, counts.skipped) };
            record.finish(counts);
        } else if line == "No tests were found!!!" {
            record.found_no_tests();
        } else if line == "The following tests FAILED:" {
            self.lists_failures = true;
        } else if self.lists_failures {
            let listed = number(line.trim_start()).and_then(|(_, rest)| rest.strip_prefix(" - "));
            self.lists_failures = listed.is_some();
            record.name_afterwards(Outcome::Failed, listed?.rsplit_once(" (")?.0);
        } else {
            line.strip_prefix("Test project ")?;
        }
        Some(())
    }
}

impl Ctest {
    fn note(&mut self, result: &TestResult, record: &mut Record) {
        record.begin();
        // `--output-on-failure` shows the summaries of the programs that the tests ran.
        record.quoting = true;
        let was_failing = result.outcome == Outcome::Passed && self.failing.remove(&result.number);
        if result.is_counted {
            count(&mut self.counts, result.outcome);
        }
        if was_failing {
            self.counts.flaky += 1;
            record.name(Outcome::Flaky, result.name);
        }
        if result.outcome != Outcome::Failed && (result.is_counted || was_failing) {
            record.name(result.outcome, result.name);
        } else if result.outcome == Outcome::Failed && self.failing.len() < MOST_FAILURES_REMEMBERED
        {
            self.failing.insert(result.number);
        }
    }
}

/// `5/8 Test #5: name ......***Failed    0.01 sec`
fn result(line: &str) -> Option<TestResult<'_>> {
    let (position, rest) = line.strip_suffix(" sec")?.split_once(" Test ")?;
    position.bytes().all(|byte| byte.is_ascii_digit() || b" /".contains(&byte)).then_some(())?;
    let (number, rest) = number(rest.trim_start().strip_prefix('#')?)?;
    let (name, verdict) = rest.strip_prefix(": ")?.rsplit_once(" ..")?;
    let outcome = match verdict.trim_start_matches(['.', ' ', '*']) {
        verdict if verdict.starts_with("Passed") => Outcome::Passed,
        verdict if verdict.starts_with("Skipped") || verdict.contains("(Disabled)") => {
            Outcome::Skipped
        }
        _ => Outcome::Failed,
    };
    Some(TestResult { number, name, outcome, is_counted: position.contains('/') })
}

/// The failures and the total in `71% tests passed, 2 tests failed out of 7`.
fn summary(line: &str) -> Option<(u64, u64)> {
    let rest = number(line)?.1.strip_prefix("% tests passed")?;
    let failed = rest.strip_prefix(", ").and_then(|rest| number_of("test", rest));
    Some((failed.map_or(0, |(failed, _)| failed), number(rest.rsplit_once(" out of ")?.1)?.0))
}

fn is_start(line: &str) -> bool {
    line.starts_with(' ') && line.trim_start().starts_with("Start ")
}
