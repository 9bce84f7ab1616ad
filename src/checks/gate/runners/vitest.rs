//! Vitest.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner, start,
    words::{Figures, indented, is_duration, number},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "vitest",
    markers: &[
        " RUN ", " DEV ", "0 pass", "0 fail", "0 skip", "No test", "no test", "FAIL", "✓ ", "⎯⎯",
        "0,\"numP",
    ],
    start: start::<Vitest>,
    cue: |line| {
        let is_rule = line.starts_with('⎯');
        let is_stray = is_rule && (line.contains(" Rejection ") || line.contains(" Exception "));
        Cue::of(
            line.starts_with(" FAIL  ") || is_stray,
            is_rule || line.starts_with(" Test Files "),
        )
    },
};

#[derive(Default)]
struct Vitest {
    /// Under "Failed Suites", the names are those of files and hooks.
    lists_failed_tests: bool,
    retried: u64,
    failed_files: Option<u64>,
    /// The "Tests" line, until the lines after it have shown whether it is Vitest's own.
    summary: Option<Counts>,
    has_stray_errors: bool,
}

impl Runner for Vitest {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        let (indent, text) = indented(line);
        if let Some(counts) = self.summary {
            if text.starts_with("Start at ") || text.starts_with("Duration ") {
                self.finish(counts, record);
                return Some(());
            } else if ["Errors ", "Type Errors ", "Leaks "].iter().any(|it| text.starts_with(it)) {
                self.has_stray_errors |= text.starts_with("Errors ");
                return Some(());
            }
            self.summary = None;
            // Inside a run, Vitest's own summary is always whole.
            if !record.is_open() {
                record.offer(counts);
            }
        }
        if text.starts_with('⎯') && text.contains(" Failed ") {
            self.lists_failed_tests = text.contains(" Failed Tests ");
        } else if line.starts_with("{\"numTotalTestSuites\":") {
            // Other reporters may be on as well, and their summary then stands.
            record.offer(json_counts(line));
        } else if text.starts_with("No test files found") {
            record.found_no_tests();
        } else if let Some(figures) = text.strip_prefix("Test Files  ") {
            self.failed_files = Some(Figures::leading(figures)?.sum(&["failed"]));
        } else if let Some(figures) = text.strip_prefix("Tests  ") {
            let figures = Figures::leading(if figures == "no tests" { "0" } else { figures })?;
            let skipped = ["skipped", "todo", "expected fail"];
            self.summary = Some(figures.counts(&["passed"], &["failed"], &skipped));
        } else if let Some(version) = text.strip_prefix("RUN  v").or(text.strip_prefix("DEV  v")) {
            record.set_version(version);
            record.begin();
        } else if indent > 0 && record.is_open() {
            self.result(text, record)?;
        } else {
            return None;
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        match self.summary {
            Some(counts) if self.failed_files.is_some() => self.finish(counts, record),
            Some(counts) => record.offer(counts),
            None => {}
        }
    }
}

impl Vitest {
    fn result(&mut self, text: &str, record: &mut Record) -> Option<()> {
        let (mark, rest) = text.split_once(' ')?;
        let outcome = match mark {
            "✓" => Outcome::Passed,
            "↓" | "□" => Outcome::Skipped,
            "×" => Outcome::Failed,
            "FAIL" if self.lists_failed_tests => Outcome::Failed,
            "BENCH" => {
                record.dismiss();
                return Some(());
            }
            _ => return None,
        };
        let name = if mark == "FAIL" { rest } else { without_notes(rest, outcome) };
        let is_flaky = outcome == Outcome::Passed && rest[name.len()..].contains("(retry x");
        self.retried += u64::from(is_flaky);
        // Only the verbose reporter gives a passing test's file and suites.
        if name.contains(" > ") && (mark == "FAIL" || name.split(" > ").next()?.contains('.')) {
            record.name(outcome, name);
            if is_flaky {
                record.name(Outcome::Flaky, name);
            }
        }
        Some(())
    }

    fn finish(&mut self, counts: Counts, record: &mut Record) {
        if self.has_stray_errors {
            record.broke("Vitest caught an unhandled error");
        } else if counts.failed == 0 && self.failed_files > Some(0) {
            record.broke("a test file or a hook failed");
        }
        record.finish(Counts { flaky: self.retried.min(counts.passed), ..counts });
        *self = Self::default();
    }
}

/// The figures come first, so they survive in a line that was too long to keep whole.
fn json_counts(line: &str) -> Counts {
    let figures = Figures::trailing(line.split('{').nth(1).unwrap_or_default());
    let skipped = ["\"numPendingTests\"", "\"numTodoTests\""];
    figures.counts(&["\"numPassedTests\""], &["\"numFailedTests\""], &skipped)
}

/// Without the duration, the retries, the heap size and the reason for a skip.
fn without_notes(mut text: &str, outcome: Outcome) -> &str {
    if outcome == Outcome::Skipped && text.ends_with(']') {
        text = text.rsplit_once(" [").map_or(text, |(name, _)| name);
    }
    if let Some(rest) = text.strip_suffix(" MB heap used") {
        text = rest.rsplit_once(' ').map_or(rest, |(name, _)| name);
    }
    for note in [" (repeat x", " (retry x"] {
        let split = text.rsplit_once(note).filter(|it| number(it.1).is_some_and(|it| it.1 == ")"));
        text = split.map_or(text, |(name, _)| name);
    }
    let timed = text.rsplit_once(' ').filter(|(_, time)| is_duration(time) && time.ends_with("ms"));
    timed.map_or(text, |(name, _)| name)
}
