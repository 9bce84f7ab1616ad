//! Jest.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "jest",
    keywords: &["PASS", "FAIL", "0 total", "No test", "✓ ", "● ", "RETRY"],
    start: start::<Jest>,
    marker: |line| {
        let is_heading = line.starts_with("  ● ") && line != "  ● Console";
        let ends = starts_with_any(line, &["  ● ", "Test Suites:", "Summary of all"]);
        heading_or_boundary(is_heading, ends || file(line).is_some())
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

impl OutputParser for Jest {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(counts) = self.summary {
            let is_timed = line.starts_with("Time: ") && self.failed_suites.is_some();
            if line.starts_with("Ran all test suites") || (is_timed && self.file.is_some()) {
                self.finish(counts, tracker);
                return Some(());
            } else if is_timed || starts_with_any(line, &["Snapshots: ", "Seed: "]) {
                return Some(());
            }
            self.summary = None;
            tracker.offer(counts);
        }
        if let Some(figures) = line.strip_prefix("Test Suites: ") {
            self.failed_suites = Some(Figures::leading(figures)?.sum(&["failed"]));
        } else if let Some(figures) = line.strip_prefix("Tests: ") {
            let figures = Figures::leading(figures).filter(|figures| figures.has(&["total"]))?;
            self.summary = Some(figures.counts(&["passed"], &["failed"], &["skipped", "todo"]));
        } else if starts_with_any(line, &["No tests found, exiting", "No tests found related"]) {
            tracker.found_no_tests();
        } else if let (Some((path, failed)), false) = (file(line), tracker.inside_another_run) {
            let signs = [".test.", ".spec.", "__tests__"];
            self.saw_a_test_file |= signs.iter().any(|sign| path.contains(sign));
            let path = path.replacen("./", "", 1);
            if !failed {
                tracker.passed_file(&path);
            }
            self.file = Some((path, failed));
            self.tree = Some(Outline::default());
        } else if line.trim_start().starts_with("LOGGING RETRY ERRORS ") {
            self.retried += 1;
        } else {
            self.result(line, tracker)?;
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        match self.summary {
            Some(counts) if self.failed_suites.is_some() => self.finish(counts, tracker),
            Some(counts) => tracker.offer(counts),
            None if self.saw_a_test_file && !tracker.has_offer() => tracker.abort(),
            None => {}
        }
    }
}

impl Jest {
    fn result(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (path, file_failed) = self.file.as_ref()?;
        let (indent, text) = indented(line);
        if let Some(title) = line.strip_prefix("  ● ") {
            self.tree = None;
            if *file_failed && !["Console", "Test suite failed to run"].contains(&title) {
                tracker.name(Failed, &format!("{path} › {title}"));
            }
            return Some(());
        }
        if indent == 0 || text.starts_with("console.") {
            self.tree = None;
        }
        let tree = self.tree.as_mut()?;
        let (outcome, title) = match text.split_once(' ') {
            Some(("✓" | "√", title)) => (Passed, without_duration(title)),
            Some(("✕" | "×", title)) => (Failed, without_duration(title)),
            Some(("○" | "✎", title)) => (Skipped, title.split_once(' ')?.1),
            _ => {
                tree.enter(indent, text);
                return None;
            }
        };
        tracker.name(outcome, &format!("{path} › {}", tree.name(indent, title)));
        Some(())
    }

    fn finish(&mut self, counts: Counts, tracker: &mut RunTracker) {
        if counts.failed == 0 && self.failed_suites > Some(0) {
            tracker.broke("a test file failed to run");
        }
        let flaky = self.retried.saturating_sub(counts.failed).min(counts.passed);
        tracker.finish(Counts { flaky, ..counts });
        *self = Self::default();
    }
}

/// Reads `PASS src/cart.test.js (5.1 s)`, where colour adds a space on each side of the word.
fn file(line: &str) -> Option<(&str, bool)> {
    let (word, rest) = line.strip_prefix(' ').unwrap_or(line).split_at_checked(5)?;
    matches!(word, "PASS " | "FAIL ").then_some(())?;
    let timed = rest.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
    let path = timed.map_or(rest, |(path, _)| path).trim();
    (is_script(path) && !path.contains(" > ")).then_some((path, word == "FAIL "))
}
