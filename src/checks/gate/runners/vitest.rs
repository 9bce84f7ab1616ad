//! Vitest.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "vitest",
    keywords: &[
        " RUN ", " DEV ", "0 pass", "0 fail", "0 skip", "No test", "no test", "FAIL", "✓ ", "⎯⎯",
        "0,\"numP",
    ],
    start: start::<Vitest>,
    marker: |line| {
        let is_rule = line.starts_with('⎯');
        let is_stray = is_rule && (line.contains(" Rejection ") || line.contains(" Exception "));
        let ends = is_rule || line.starts_with(" Test Files ");
        heading_or_boundary(line.starts_with(" FAIL  ") || is_stray, ends)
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

impl OutputParser for Vitest {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        if let Some(counts) = self.summary {
            if starts_with_any(text, &["Start at ", "Duration "]) {
                self.finish(counts, tracker);
                return Some(());
            } else if starts_with_any(text, &["Errors ", "Type Errors ", "Leaks "]) {
                self.has_stray_errors |= text.starts_with("Errors ");
                return Some(());
            }
            self.summary = None;
            // Inside a run, Vitest's own summary is always whole.
            if !tracker.is_open() {
                tracker.offer(counts);
            }
        }
        if text.starts_with('⎯') && text.contains(" Failed ") {
            self.lists_failed_tests = text.contains(" Failed Tests ");
        } else if line.starts_with("{\"numTotalTestSuites\":") {
            // Other reporters may be on as well, and their summary then stands.
            tracker.offer(json_counts(line));
        } else if text.starts_with("No test files found") {
            tracker.found_no_tests();
        } else if let Some(figures) = text.strip_prefix("Test Files  ") {
            self.failed_files = Some(Figures::leading(figures)?.sum(&["failed"]));
        } else if let Some(figures) = text.strip_prefix("Tests  ") {
            let figures = Figures::leading(if figures == "no tests" { "0" } else { figures })?;
            let skipped = ["skipped", "todo", "expected fail"];
            self.summary = Some(figures.counts(&["passed"], &["failed"], &skipped));
        } else if let Some(version) = strip_any_prefix(text, &["RUN  v", "DEV  v"]) {
            tracker.set_version(version);
            tracker.begin();
        } else {
            (indent > 0 && tracker.is_open()).then(|| self.result(text, tracker))??;
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        match self.summary {
            Some(counts) if self.failed_files.is_some() => self.finish(counts, tracker),
            Some(counts) => tracker.offer(counts),
            None => {}
        }
    }
}

impl Vitest {
    fn result(&mut self, text: &str, tracker: &mut RunTracker) -> Option<()> {
        let (mark, rest) = text.split_once(' ')?;
        let outcome = match mark {
            "FAIL" if self.lists_failed_tests => Failed,
            "BENCH" => {
                tracker.dismiss();
                return Some(());
            }
            _ => outcome_of(mark, &["✓"], &["×"], &["↓", "□"])?,
        };
        if let (Passed, Some(path)) = (outcome, file(rest)) {
            tracker.passed_file(path);
            return Some(());
        }
        let name = if mark == "FAIL" { rest } else { without_notes(rest, outcome) };
        let is_flaky = outcome == Passed && rest[name.len()..].contains("(retry x");
        self.retried += u64::from(is_flaky);
        // Only the verbose reporter gives a passing test's file and suites.
        if name.contains(" > ") && (mark == "FAIL" || name.split(" > ").next()?.contains('.')) {
            tracker.name(outcome, name);
            if is_flaky {
                tracker.name(Flaky, name);
            }
        }
        Some(())
    }

    fn finish(&mut self, counts: Counts, tracker: &mut RunTracker) {
        if self.has_stray_errors {
            tracker.broke("Vitest caught an unhandled error");
        } else if counts.failed == 0 && self.failed_files > Some(0) {
            tracker.broke("a test file or a hook failed");
        }
        tracker.finish(Counts { flaky: self.retried.min(counts.passed), ..counts });
        *self = Self::default();
    }
}

/// Reads `src/cart.test.ts (3 tests | 1 skipped) 5ms`.
fn file(text: &str) -> Option<&str> {
    let (path, figures) = text.rsplit_once(" (")?;
    number_of("test", figures)?;
    Some(path.trim()).filter(|path| path.contains('.') && !path.contains(" > "))
}

/// The figures come first, so they survive in a line that was too long to keep whole.
fn json_counts(line: &str) -> Counts {
    let figures = Figures::trailing(line.split('{').nth(1).unwrap_or_default());
    let skipped = ["\"numPendingTests\"", "\"numTodoTests\""];
    figures.counts(&["\"numPassedTests\""], &["\"numFailedTests\""], &skipped)
}

/// Drops the duration, the retries, the heap size and the reason for a skip.
fn without_notes(mut text: &str, outcome: TestOutcome) -> &str {
    if outcome == Skipped && text.ends_with(']') {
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
