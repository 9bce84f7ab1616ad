//! AVA.

use std::collections::VecDeque;

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "ava",
    keywords: &["✔ ", "✘ ", "✖ ", "  ─\n", "  ─\r", "[skip] ", "[todo] "],
    start: start::<Ava>,
    marker: |line| {
        let (2, text) = indented(line) else { return None };
        let is_outside =
            starts_with_any(text, &["Uncaught exception in ", "Unhandled rejection in "]);
        let is_failure = strip_any_prefix(text, FAILURES).is_some() && !is_breakage(text);
        let ends = is_failure || line == RULE || text.starts_with('✔');
        let is_heading = is_outside || is_breakage(text) || (is_hook_title(text) && !ends);
        heading_or_boundary(is_heading, ends).or(Some(FailureMarker::BareName))
    },
};

const RULE: &str = "  ─";
/// The last is how AVA 5 and earlier mark a failure.
const FAILURES: &[&str] = &["✘ [fail]: ", "✘ [unexpected pass]: ", "✖ "];
const MOST_UNEXPLAINED: usize = 10_000;
const LONGEST_RESULT: usize = 1024;
/// Another tool's crosses may stand before AVA's own.
const LOOKED_AHEAD: usize = 100;

#[derive(Default)]
struct Ava {
    /// The summary of a failing run leaves out the passes.
    ticks: u64,
    expected_failures: u64,
    /// A failure's line runs its title and its message together. The title alone comes below the rule.
    unexplained: VecDeque<String>,
    has_empty_file: bool,
    has_broken_file: bool,
    /// Only blank lines have come since a rule.
    is_below_rule: bool,
    blank_lines: u8,
    summary: Option<Summary>,
}

#[derive(Clone, Copy, Default)]
struct Summary {
    counts: Counts,
    known_failures: u64,
    is_nested: bool,
}

impl OutputParser for Ava {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        let is_in_summary = self.is_below_rule || self.summary.is_some();
        if is_in_summary && indent == 2 && self.figure(text, tracker).is_some() {
            return Some(());
        }
        if self.summary.is_some() {
            self.settle(tracker);
            self.read(line, tracker);
            return Some(());
        }
        if text.is_empty() {
            self.blank_lines = self.blank_lines.saturating_add(1);
            return None;
        }
        let blank_lines = std::mem::take(&mut self.blank_lines);
        let is_below_rule = std::mem::take(&mut self.is_below_rule);
        if is_below_rule
            && self.has_empty_file
            && self.unexplained.is_empty()
            && !text.starts_with("Ran ")
        {
            self.found_no_tests(tracker);
            self.read(line, tracker);
            return Some(());
        }
        (indent == 2).then_some(())?;
        if line == RULE {
            self.is_below_rule = true;
        } else if is_below_rule && starts_with_any(text, &["`--fail-fast` is on", "Ran "]) {
            self.is_below_rule = true;
            if text.starts_with('`') {
                tracker.broke("AVA stopped at the first failure");
            }
        } else if (is_below_rule || blank_lines >= 2) && self.explains_next(text) {
            if !is_hook_title(text) {
                tracker.name(Failed, text);
            }
        } else {
            self.result(text, tracker)?;
        }
        Some(())
    }

    fn another_run_ended(&mut self) {
        if self.summary.is_none() {
            *self = Self::default();
        }
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if self.summary.is_some() {
            self.settle(tracker);
        } else if self.is_below_rule && self.has_empty_file && !tracker.is_open() {
            self.found_no_tests(tracker);
        }
    }
}

impl Ava {
    fn result(&mut self, text: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(title) = text.strip_prefix("✔ [expected fail] ") {
            self.expected_failures += 1;
            tracker.name(Skipped, title);
        } else if let Some(title) = text.strip_prefix("✔ ") {
            self.ticks += 1;
            tracker.name(Passed, without_duration(title));
        } else if let Some(title) = strip_any_prefix(text, &["- [skip] ", "- [todo] "]) {
            tracker.name(Skipped, title);
        } else if let Some(title) = text.strip_prefix("◌ ") {
            tracker.name(Failed, title);
        } else {
            let complaint = strip_any_prefix(text, &["✘ ", "✖ "])?;
            if starts_with_any(complaint, &["Couldn’t find any ", "Based on your configuration, "])
            {
                self.found_no_tests(tracker);
            } else if complaint.starts_with("No tests found in ") {
                self.has_empty_file = true;
            } else if is_breakage(text) {
                self.has_broken_file = true;
            } else {
                self.failure(text, tracker)?;
            }
        }
        Some(())
    }

    fn failure(&mut self, text: &str, tracker: &mut RunTracker) -> Option<()> {
        let result = strip_any_prefix(text, FAILURES)?;
        // Other tools print a bare cross too.
        if text.starts_with('✘') && !tracker.inside_another_run {
            tracker.begin();
        }
        if self.unexplained.len() < MOST_UNEXPLAINED {
            let kept = &result[..result.floor_char_boundary(LONGEST_RESULT)];
            self.unexplained.push_back(kept.to_owned());
        }
        Some(())
    }

    /// Says whether the text is the title of a failure, and forgets that one and those before it.
    fn explains_next(&mut self, text: &str) -> bool {
        let has_title = |result: &String| {
            result.strip_prefix(text).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let position = self.unexplained.iter().take(LOOKED_AHEAD).position(has_title);
        position.map(|position| self.unexplained.drain(..=position)).is_some()
    }

    fn figure(&mut self, text: &str, tracker: &mut RunTracker) -> Option<()> {
        let (count, label) = number(text)?;
        let words = label.split_whitespace().map(|word| word.trim_end_matches('s'));
        let label = words.collect::<Vec<_>>().join(" ");
        let is_nested = tracker.inside_another_run;
        let mut summary = self.summary.unwrap_or(Summary { is_nested, ..Summary::default() });
        let counts = &mut summary.counts;
        match label.as_str() {
            "test passed" => counts.passed = count,
            "test failed" | "test remained pending after a timeout" => {
                counts.failed = counts.failed.saturating_add(count)
            }
            "hook failed" => {
                counts.failed = counts.failed.saturating_add(count);
                tracker.outside_tests(count);
            }
            "test skipped" | "test todo" => counts.skipped = counts.skipped.saturating_add(count),
            "known failure" => summary.known_failures = count,
            "uncaught exception" | "unhandled rejection" => {
                tracker.broke("AVA reported an error outside the tests");
            }
            _ => return None,
        }
        self.summary = Some(summary);
        Some(())
    }

    fn settle(&mut self, tracker: &mut RunTracker) {
        let Self { ticks, expected_failures, summary, has_broken_file, .. } = std::mem::take(self);
        let Some(Summary { mut counts, known_failures, is_nested }) = summary else { return };
        if counts.passed == 0 && counts.failed > 0 {
            // AVA 5 and earlier give a known failure a plain tick.
            counts.passed = ticks.saturating_sub(known_failures.saturating_sub(expected_failures));
        }
        counts.skipped += known_failures;
        if has_broken_file && !is_nested {
            tracker.broke("a test file ended before its tests did");
        }
        tracker.report(counts, !is_nested);
    }

    fn found_no_tests(&mut self, tracker: &mut RunTracker) {
        tracker.found_no_tests();
        *self = Self::default();
    }
}

/// Matches what AVA says of a file that crashed, exited or ran out of time.
fn is_breakage(text: &str) -> bool {
    let causes =
        ["Exiting due to ", "Timed out while ", "Internal error", "Error in shared worker"];
    let is_cause = |complaint: &str| {
        let remaining = number_of("test", complaint);
        let ending = complaint.split_once(" exited ").filter(|(file, _)| is_script(file));
        starts_with_any(complaint, &causes)
            || remaining.is_some_and(|(_, rest)| rest.starts_with(" remaining in "))
            || ending.is_some_and(|(file, _)| !file.starts_with("[fail]"))
    };
    strip_any_prefix(text, &["✘ ", "✖ "]).is_some_and(is_cause)
}

/// Matches `before hook` and `afterEach hook for TITLE`, after the file's prefix.
fn is_hook_title(title: &str) -> bool {
    let hooks = ["before", "beforeEach", "after", "afterEach", "after.always", "afterEach.always"];
    let is_hook = |part: &str| {
        let (hook, rest) = part.split_once(" hook").unwrap_or_default();
        hooks.contains(&hook) && (rest.is_empty() || rest.starts_with(" for "))
    };
    title.split(" › ").any(is_hook)
}
