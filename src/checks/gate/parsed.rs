//! What a command's output or its reports say about its tests.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{NameBudget, NameLists, TestOutcome};
use crate::model::{Counts, text::plural};

const MOST_EMPTY_PATHS: usize = 1000;
const LONGEST_PATH: usize = 1024;

#[derive(Debug, Default, PartialEq)]
pub struct ParsedTests {
    /// The sum of the runs that gave counts, if any did.
    pub counted: Option<Counts>,
    pub filtered_out: u64,
    /// The passes that are files in which no test ran.
    pub empty_files: u64,
    /// The paths of the first of those.
    pub empty_paths: Vec<String>,
    pub names: NameLists,
    /// Some run gave neither the names of its passing tests nor their files.
    pub has_unlisted_passes: bool,
    pub failures_outside_tests: u64,
    /// A run ended without giving counts, and this says how to get them.
    pub uncounted: Option<&'static str>,
    /// This runner began and never reached its summary.
    pub unfinished: Option<&'static str>,
    /// A failure that the counts leave out, such as "a test file did not load".
    pub breakage: Option<&'static str>,
    pub replay: Option<Replay>,
    /// This is worth telling even after a pass.
    pub advice: Option<&'static str>,
    /// Each recognised runner, with its version where it gave one.
    pub runners: BTreeMap<&'static str, Option<String>>,
    /// A task runner put these before the lines of those runs.
    pub labels: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replay {
    pub cache: &'static str,
    pub remedy: &'static str,
}

impl ParsedTests {
    /// Gives `None` unless every run gave its counts, since a part of the sum would be a guess.
    pub fn counts(&self) -> Option<Counts> {
        if self.uncounted.is_none() && self.unfinished.is_none() { self.counted } else { None }
    }

    pub fn count(&mut self, counts: Counts) {
        self.counted = Some(sum(self.counted.unwrap_or_default(), counts));
    }

    pub fn add_empty_file(&mut self, path: &str) {
        self.empty_files += 1;
        self.advice = Some("node:test counted a file with no tests as a passing test");
        if self.empty_paths.len() < MOST_EMPTY_PATHS && path.len() <= LONGEST_PATH {
            self.empty_paths.push(path.to_owned());
        }
    }

    pub fn failed(&self) -> u64 {
        self.counted.map_or(0, |counts| counts.failed)
    }

    /// Says what went wrong, apart from this many excused failures.
    pub fn failure_beyond(&self, excused: u64) -> Option<String> {
        match (self.failed().saturating_sub(excused), self.unfinished) {
            (0, Some(runner)) => Some(format!("{runner} never reached its summary")),
            (0, None) => self.breakage.map(str::to_owned),
            (failed, _) => Some(format!("{} failed", plural(failed, "test"))),
        }
    }

    /// Several runners leave retries, and files that did not load, out of their reports. The console
    /// is believed on those only where its counts fit the reports', since tests can print anything.
    pub fn complete_from(&mut self, console: &Self) {
        self.runners.clone_from(&console.runners);
        let (Some(own), Some(seen)) = (&mut self.counted, console.counts()) else { return };
        // pytest's report has a passing case for each attempt, and Jest's for each todo.
        let fits = seen.passed..=total(seen).saturating_add(seen.flaky.saturating_mul(10));
        if seen.failed == own.failed && fits.contains(&own.passed) {
            self.breakage = self.breakage.or(console.breakage);
            if own.flaky == 0 {
                own.flaky = seen.flaky;
                let budget = NameBudget::default();
                for name in console.names.of(TestOutcome::Flaky) {
                    self.names.add(TestOutcome::Flaky, name, &budget);
                }
            }
        }
    }

    pub fn add(&mut self, mut other: Self) {
        self.labels.append(&mut other.labels);
        if let Some(counts) = other.counted {
            self.count(counts);
        }
        self.filtered_out = self.filtered_out.saturating_add(other.filtered_out);
        self.empty_files += other.empty_files;
        self.empty_paths.append(&mut other.empty_paths);
        self.names.append(other.names);
        self.has_unlisted_passes |= other.has_unlisted_passes || other.uncounted.is_some();
        let outside = &mut self.failures_outside_tests;
        *outside = outside.saturating_add(other.failures_outside_tests);
        self.uncounted = self.uncounted.or(other.uncounted);
        self.unfinished = self.unfinished.or(other.unfinished);
        self.breakage = self.breakage.or(other.breakage);
        self.replay = self.replay.or(other.replay);
        self.advice = self.advice.or(other.advice);
        for (runner, version) in other.runners {
            let known = self.runners.entry(runner).or_default();
            *known = known.take().or(version);
        }
    }
}

pub fn count(counts: &mut Counts, outcome: TestOutcome) {
    *match outcome {
        TestOutcome::Passed => &mut counts.passed,
        TestOutcome::Failed => &mut counts.failed,
        TestOutcome::Skipped => &mut counts.skipped,
        TestOutcome::Flaky => &mut counts.flaky,
    } += 1;
}

pub fn sum(a: Counts, b: Counts) -> Counts {
    Counts {
        passed: a.passed.saturating_add(b.passed),
        failed: a.failed.saturating_add(b.failed),
        skipped: a.skipped.saturating_add(b.skipped),
        flaky: a.flaky.saturating_add(b.flaky),
    }
}

pub fn total(counts: Counts) -> u64 {
    counts.executed().saturating_add(counts.skipped)
}
