//! Jest.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner,
    outline::Outline,
    start,
    words::{Figures, indented, is_script, without_duration},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "jest",
    markers: &["PASS", "FAIL", "0 total", "No test", "✓ ", "● ", "RETRY"],
    start: start::<Jest>,
    cue: |line| {
        let is_heading = line.starts_with("  ● ") && line != "  ● Console";
        let ends = ["  ● ", "Test Suites:", "Summary of all"].iter().any(|it| line.starts_with(it));
        Cue::of(is_heading, ends || file(line).is_some())
    },
};

#[derive(Default)]
struct Jest {
    /// The file whose results are being listed, and whether it failed.
    file: Option<(String, bool)>,
    /// The titles above a test, while its file's tree lasts.
    tree: Option<Outline>,
    saw_a_test_file: bool,
    retried: u64,
    failed_suites: Option<u64>,
    /// The "Tests:" line, until the lines after it have shown whether it is Jest's own.
    summary: Option<Counts>,
}

impl Runner for Jest {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(counts) = self.summary {
            let is_timed = line.starts_with("Time: ") && self.failed_suites.is_some();
            if line.starts_with("Ran all test suites") || (is_timed && self.file.is_some()) {
                self.finish(counts, record);
                return Some(());
            } else if is_timed || line.starts_with("Snapshots: ") || line.starts_with("Seed: ") {
                return Some(());
            }
            self.summary = None;
            record.offer(counts);
        }
        if let Some(figures) = line.strip_prefix("Test Suites: ") {
            self.failed_suites = Some(Figures::leading(figures)?.sum(&["failed"]));
        } else if let Some(figures) = line.strip_prefix("Tests: ") {
            let figures = Figures::leading(figures).filter(|figures| figures.has(&["total"]))?;
            self.summary = Some(figures.counts(&["passed"], &["failed"], &["skipped", "todo"]));
        } else if line.starts_with("No tests found, exiting")
            || line.starts_with("No tests found related")
        {
            record.found_no_tests();
        } else if let Some((path, failed)) = file(line).filter(|_| !record.inside_another_run) {
            self.saw_a_test_file |=
                [".test.", ".spec.", "__tests__"].iter().any(|it| path.contains(it));
            self.file = Some((path.replacen("./", "", 1), failed));
            self.tree = Some(Outline::default());
        } else if line.trim_start().starts_with("LOGGING RETRY ERRORS ") {
            self.retried += 1;
        } else {
            self.result(line, record)?;
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        match self.summary {
            Some(counts) if self.failed_suites.is_some() => self.finish(counts, record),
            Some(counts) => record.offer(counts),
            None if self.saw_a_test_file && !record.has_offer() => record.abort(),
            None => {}
        }
    }
}

impl Jest {
    fn result(&mut self, line: &str, record: &mut Record) -> Option<()> {
        let (path, file_failed) = self.file.as_ref()?;
        let (indent, text) = indented(line);
        if let Some(title) = text.strip_prefix("● ").filter(|_| indent == 2) {
            self.tree = None;
            if *file_failed && !["Console", "Test suite failed to run"].contains(&title) {
                record.name(Outcome::Failed, &format!("{path} › {title}"));
            }
            return Some(());
        }
        if indent == 0 || text.starts_with("console.") {
            self.tree = None;
        }
        let tree = self.tree.as_mut()?;
        let (outcome, title) = match text.split_once(' ') {
            Some(("✓" | "√", title)) => (Outcome::Passed, without_duration(title)),
            Some(("✕" | "×", title)) => (Outcome::Failed, without_duration(title)),
            Some(("○" | "✎", title)) => (Outcome::Skipped, title.split_once(' ')?.1),
            _ => {
                tree.enter(indent, text);
                return None;
            }
        };
        record.name(outcome, &format!("{path} › {}", tree.name(indent, title)));
        Some(())
    }

    fn finish(&mut self, counts: Counts, record: &mut Record) {
        if counts.failed == 0 && self.failed_suites > Some(0) {
            record.broke("a test file failed to run");
        }
        let flaky = self.retried.saturating_sub(counts.failed).min(counts.passed);
        record.finish(Counts { flaky, ..counts });
        *self = Self::default();
    }
}

/// `PASS src/cart.test.js (5.1 s)`, where colour adds a space on each side of the word.
fn file(line: &str) -> Option<(&str, bool)> {
    let (word, rest) = line.strip_prefix(' ').unwrap_or(line).split_at_checked(5)?;
    matches!(word, "PASS " | "FAIL ").then_some(())?;
    let path =
        rest.rsplit_once(" (").filter(|_| rest.ends_with(')')).map_or(rest, |it| it.0).trim();
    (is_script(path) && !path.contains(" > ")).then_some((path, word == "FAIL "))
}
