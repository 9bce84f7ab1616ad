//! tape, whose points are assertions. A comment above them names their test.

use super::prelude::*;

pub const NAME: &str = "tape";

/// Gives each assertion the name of its test. A test with a failing assertion is only named as failed.
#[derive(Default)]
pub struct Assertions {
    title: Option<String>,
    counts: Counts,
    /// tape's own summary leaves these out.
    pub skipped_tests: u64,
}

impl Assertions {
    pub fn has_test(&self) -> bool {
        self.title.is_some()
    }

    pub fn start_test(&mut self, title: &str, tracker: &mut RunTracker) {
        self.end_test(tracker);
        if let Some(title) = title.strip_prefix("SKIP ") {
            self.skipped_tests += 1;
            tracker.name(Skipped, title);
        } else {
            self.title = Some(title.strip_prefix("TODO ").unwrap_or(title).to_owned());
        }
    }

    pub fn add(&mut self, outcome: TestOutcome) {
        count(&mut self.counts, outcome);
    }

    pub fn end_test(&mut self, tracker: &mut RunTracker) {
        let Counts { passed, failed, skipped, .. } = std::mem::take(&mut self.counts);
        let Some(title) = self.title.take() else { return };
        let (outcome, times) = match (failed, passed) {
            (0, 0) => (Skipped, skipped.min(1)),
            (0, _) => (Passed, passed),
            _ => (Failed, failed),
        };
        for _ in 0..times {
            tracker.name(outcome, &title);
        }
    }
}
