//! Mocha, which Cypress and Hardhat also use.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "mocha",
    keywords: &["0 pass", "✔ ", "✓ ", "during run", "\"stats\""],
    start: start::<Mocha>,
    marker: |line| {
        if line.strip_prefix("  ").and_then(numbered).is_some() {
            return Some(FailureMarker::NestedHeading);
        }
        let is_result = line.trim_start().starts_with(['✔', '✓']) || passing(line).is_some();
        heading_or_boundary(is_load_error(line), is_result || line.starts_with("> "))
    },
};

const LONGEST_STATS: usize = 1024;

#[derive(Default)]
struct Mocha {
    tree: SpecTree,
    /// The "passing" line, and those after it so far.
    summary: Option<Counts>,
    is_cramped: bool,
    /// The failures that are still to be explained below the summary.
    unexplained: u64,
    /// The titles so far of a failure that the tree did not name.
    heading: Option<Outline>,
    names_failures_below: bool,
    /// The lines so far of the JSON reporter's figures.
    stats: Option<String>,
}

#[derive(Default)]
struct SpecTree {
    outline: Outline,
    passes: u64,
    failures: u64,
    blank_lines: i32,
    after_text: bool,
    /// It began as Mocha's does, and nothing but its lines has come since the last tick.
    is_mochas: bool,
    /// The lines are inside an object that a test printed.
    in_printed_value: bool,
}

impl OutputParser for Mocha {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if line == "  \"stats\": {" {
            self.stats = Some(String::new());
        } else if let Some(mut stats) = self.stats.take() {
            if line.starts_with("    \"") && stats.len() < LONGEST_STATS {
                stats.push_str(line);
                self.stats = Some(stats);
            } else {
                tracker.finish(json_counts(&stats)?);
            }
        } else if let Some(counts) = &mut self.summary {
            match number(line.trim_start()) {
                Some((pending, " pending")) => counts.skipped = pending,
                Some((failing, " failing")) => counts.failed = failing,
                _ => {
                    self.settle(tracker);
                    self.read(line, tracker);
                }
            }
        } else if let Some(passed) = passing(line) {
            // Mocha leaves a blank line above its own.
            self.is_cramped = self.tree.after_text;
            self.summary = Some(Counts { passed, ..Counts::default() });
        } else if is_load_error(line) {
            tracker.broke("Mocha could not load a test file");
        } else if self.explanation(line, tracker).is_none() {
            self.tree.read(line, tracker)?;
        }
        Some(())
    }

    fn another_run_ended(&mut self) {
        self.tree.is_mochas = false;
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        self.settle(tracker);
        // Many tools print ticks, so this takes a tree that breaks off at the very end.
        if self.tree.is_mochas && self.tree.passes > 0 && !tracker.has_offer() {
            tracker.abort();
        }
    }
}

impl Mocha {
    fn settle(&mut self, tracker: &mut RunTracker) {
        let Some(counts) = self.summary.take() else { return };
        let is_real = self.tree.passes >= counts.passed;
        if self.is_cramped && !is_real && counts.failed == 0 {
            return;
        }
        tracker.report(counts, is_real);
        (self.unexplained, self.names_failures_below) = (counts.failed, self.tree.failures == 0);
        if is_real {
            self.tree = SpecTree::default();
        }
    }

    /// Below the summary, `1) suite` is followed by a line per title, the last with a colon.
    fn explanation(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, mut title) = indented(line);
        if let (Some(first), 2, 1..) = (numbered(title), indent, self.unexplained) {
            self.unexplained -= 1;
            self.heading = self.names_failures_below.then(Outline::default);
            title = first;
        } else if self.heading.is_none() || title.is_empty() {
            self.heading = None;
            return None;
        }
        match (&mut self.heading, title.strip_suffix(':')) {
            (Some(_), Some(test)) if is_hook(test) => tracker.outside_tests(1),
            (Some(path), Some(test)) => tracker.name_afterwards(Failed, &path.name(indent, test)),
            (Some(path), None) => path.enter(indent, title),
            (None, _) => {}
        }
        self.heading.take_if(|_| title.ends_with(':'));
        Some(())
    }
}

impl SpecTree {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        self.after_text = !text.is_empty() && !line.starts_with(['>', '$']);
        if text.is_empty() {
            self.blank_lines = self.blank_lines.saturating_add(1);
            return None;
        }
        // npm adds a blank line of its own below the script.
        let after = if line.starts_with("> ") { -1 } else { 0 };
        let blank_lines = std::mem::replace(&mut self.blank_lines, after);
        if indent == 0 {
            self.is_mochas &= self.passes == 0;
            self.in_printed_value = text.ends_with(['{', '[']);
            let (_, title) = line.split_once("  ✔ ")?;
            // The test's own output had no line feed.
            self.passes += 1;
            tracker.name(Passed, &self.outline.name(usize::MAX, without_duration(title)));
            return Some(());
        }
        if indent == 2 && blank_lines >= 2 && self.passes == 0 {
            self.is_mochas = true;
        }
        let (outcome, title) = match text.split_once(' ') {
            Some(("✔" | "✓" | "√", title)) => (Passed, without_duration(title)),
            Some(("-", title)) if self.fits(indent) => (Skipped, title),
            _ => match numbered(text) {
                Some(title) if self.fits(indent) => (Failed, title),
                _ => return self.other(indent, text),
            },
        };
        self.in_printed_value = false;
        self.is_mochas &= !text.starts_with('✓') && self.fits(indent);
        self.passes += u64::from(outcome == Passed);
        self.failures += u64::from(outcome == Failed);
        if outcome == Failed && is_hook(title) {
            tracker.outside_tests(1);
        } else {
            tracker.name(outcome, &self.outline.name(indent, title));
        }
        Some(())
    }

    fn fits(&self, indent: usize) -> bool {
        indent.is_multiple_of(2) && indent <= self.outline.depth() + 2 && !self.in_printed_value
    }

    fn other(&mut self, indent: usize, text: &str) -> Option<()> {
        if text.chars().all(|mark| "․.,!".contains(mark)) {
            self.passes += text.matches(['․', '.']).count() as u64;
        } else if self.fits(indent) && !text.starts_with("at ") {
            self.is_mochas &= self.passes == 0 || !(text.contains("passed") || text == "─");
            self.outline.enter(indent, text);
        }
        None
    }
}

fn passing(line: &str) -> Option<u64> {
    let (passed, rest) = number(line.trim_start())?;
    let is_timed = rest.strip_prefix(" passing (")?.strip_suffix(')').is_some_and(is_duration);
    is_timed.then_some(passed)
}

fn json_counts(stats: &str) -> Option<Counts> {
    let figures = Figures::trailing(stats);
    let labels = ["\"passes\"", "\"failures\"", "\"pending\""];
    let is_mochas = labels.iter().all(|label| figures.has(&[label]));
    is_mochas.then(|| figures.counts(&labels[..1], &labels[1..2], &labels[2..]))
}

fn is_load_error(line: &str) -> bool {
    line.starts_with(" Exception during run: ")
}
