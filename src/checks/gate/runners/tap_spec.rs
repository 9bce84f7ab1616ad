//! tap-spec, which rewrites tape's output.

use super::{prelude::*, tape::Assertions};

pub const FORMAT: OutputFormat = OutputFormat {
    name: "tap-spec",
    keywords: &["✔ ", "✖ ", "SKIP", "total:  "],
    start: start::<TapSpec>,
    marker: |line| match indented(line) {
        _ if line.starts_with(REPEATS) => Some(FailureMarker::Harmless),
        (2, _) => Some(FailureMarker::Title),
        (4, text) => heading_or_boundary(text.starts_with("✖ "), text.starts_with("✔ ")),
        _ => None,
    },
};

const REPEATS: &str = "  Failed Tests: There ";

#[derive(Default)]
struct TapSpec {
    assertions: Assertions,
    /// The summary takes these as passing.
    skipped_assertions: u64,
    is_below_blank: bool,
    /// The summary so far: the total, and then the passes.
    total: Option<u64>,
    passing: Option<u64>,
}

impl OutputParser for TapSpec {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let is_below_blank = std::mem::replace(&mut self.is_below_blank, line.is_empty());
        let (total, passing) = (self.total.take(), self.passing.take());
        match indented(line) {
            (2, "✖ No tests found") => {
                tracker.found_no_tests();
                *self = Self::default();
            }
            (2, text) if text.starts_with("total:     ") => self.total = Some(figure(text)?),
            (2, text) if text.starts_with("passing:   ") => {
                (self.total, self.passing) = (Some(total?), figure(text));
            }
            (2, text) if text.starts_with("failing:   ") => {
                (self.total, self.passing) = (total, Some(passing?))
            }
            (2, text) if text.starts_with("duration:  ") => self.finish(total?, passing?, tracker),
            (2, title) if is_below_blank || title.starts_with("SKIP ") => {
                self.assertions.start_test(title, tracker);
                // Any indented line may be a title, so none is claimed but that of a skip.
                title.starts_with("SKIP ").then_some(())?;
            }
            (4, text) => {
                let outcome = outcome_of(text.split_once(' ')?.0, &["✔"], &["✖"], &["-"])?;
                self.assertions.has_test().then_some(())?;
                self.assertions.add(outcome);
                self.skipped_assertions += u64::from(outcome == Skipped);
                (outcome != Skipped).then_some(())?;
            }
            _ => return None,
        }
        Some(())
    }

    fn another_run_ended(&mut self) {
        *self = Self::default();
    }
}

impl TapSpec {
    fn finish(&mut self, total: u64, passing: u64, tracker: &mut RunTracker) {
        self.assertions.end_test(tracker);
        let skipped_assertions = self.skipped_assertions.min(passing);
        let counts = Counts {
            passed: passing - skipped_assertions,
            failed: total.saturating_sub(passing),
            skipped: skipped_assertions + self.assertions.skipped_tests,
            flaky: 0,
        };
        tracker.report(counts, !tracker.inside_another_run);
        *self = Self::default();
    }
}

fn figure(text: &str) -> Option<u64> {
    text.split_once(':')?.1.trim_start().parse::<u32>().ok().map(u64::from)
}
