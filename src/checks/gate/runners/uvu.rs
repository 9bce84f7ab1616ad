//! uvu.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "uvu",
    keywords: &["Total: ", "FAIL", "Exiting early"],
    start: start::<Uvu>,
    marker: |line| {
        heading_or_boundary(failure(line).is_some(), is_tally(line) || line.starts_with(LABELS[0]))
    },
};

const LABELS: [&str; 4] = ["  Total:     ", "  Passed:    ", "  Skipped:   ", "  Duration:  "];

#[derive(Default)]
struct Uvu {
    /// The figures so far. Only all of them, in order, are a summary.
    figures: Vec<u64>,
    failures: u64,
}

impl OutputParser for Uvu {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some((figure, _)) = line.strip_prefix(LABELS[self.figures.len()]).and_then(number) {
            self.figures.push(figure);
            if let [ran, passed, skipped, _] = self.figures[..] {
                let failed = ran.saturating_sub(passed);
                // A `before` hook that throws fails its tests without a word.
                tracker.outside_tests(failed.saturating_sub(self.failures));
                let counts = Counts { passed, failed, skipped, flaky: 0 };
                tracker.report(counts, tracker.is_open() || !tracker.inside_another_run);
                *self = Self::default();
            }
            return Some(());
        }
        self.figures.clear();
        if let Some((suite, title)) = failure(line) {
            self.failures += 1;
            if !tracker.inside_another_run {
                tracker.begin();
            }
            let gap = if suite.is_empty() { "" } else { " › " };
            tracker.name(Failed, &format!("{suite}{gap}{title}"));
        } else {
            let before = line.strip_suffix("Exiting early before testing is finished.")?;
            let is_own = before.is_empty() || before.ends_with(' ');
            (is_own && !tracker.inside_another_run).then(|| tracker.abort())?;
        }
        Some(())
    }
}

/// Reads the suite and the title in `   FAIL  cart  "adds"`.
fn failure(line: &str) -> Option<(&str, &str)> {
    let (suite, title) = line.strip_prefix("   FAIL ")?.strip_suffix('"')?.split_once(" \"")?;
    Some((suite.trim(), title))
}

/// Matches the end of a suite's marks, `(3 / 5)`.
fn is_tally(line: &str) -> bool {
    let tally = line.strip_suffix(')').and_then(|line| line.rsplit_once("  ("));
    tally.and_then(|(_, tally)| number(tally)).is_some_and(|(_, rest)| rest.starts_with(" / "))
}
