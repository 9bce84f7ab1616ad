//! How many passes in a row a check needs.

use crate::model::{Day, Declaration, QuarantineEntry};

/// Unless `max_passes` is set, failures raise the requirement to this many times `stable_passes`.
const DEFAULT_CAP_FACTOR: u32 = 4;

/// What one check's declaration demands on one day.
#[derive(Clone, Debug)]
pub struct PassRule {
    pub stable_passes: u32,
    pub max_passes: Option<u32>,
    /// These are the entries that hold on `day`.
    pub quarantine: Vec<QuarantineEntry>,
    pub day: Day,
}

impl PassRule {
    pub fn of(check: &Declaration, day: Day) -> Self {
        let cap = check.settings.get("max_passes").and_then(|it| it.as_u64()?.try_into().ok());
        let quarantine = check.quarantine().into_iter().filter(|it| it.holds_on(day)).collect();
        Self { stable_passes: check.stable_passes, max_passes: cap, quarantine, day }
    }

    /// Each failure demands `stable_passes` more, up to the cap.
    pub fn required(&self, failures: u32) -> u32 {
        let cap = self.max_passes.unwrap_or(self.stable_passes.saturating_mul(DEFAULT_CAP_FACTOR));
        let raised = self.stable_passes.saturating_mul(failures.saturating_add(1));
        raised.min(cap).max(self.stable_passes)
    }

    pub fn cap(&self) -> u32 {
        self.required(u32::MAX)
    }

    pub fn quarantines(&self, test: &str) -> bool {
        self.quarantine.iter().any(|entry| entry.test == test)
    }

    /// Gives the last day of a pass in which these tests failed. Where masking has made a name
    /// unlike its entry's, the entry that ends first counts.
    pub fn last_day_of_pass(&self, failed: &[String]) -> Option<Day> {
        let is_any_unknown = failed.iter().any(|test| !self.quarantines(test));
        let used = self.quarantine.iter().filter(|it| is_any_unknown || failed.contains(&it.test));
        used.map(|entry| entry.until).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_raise_the_requirement_up_to_the_cap() {
        for (stable_passes, max_passes, expected) in [
            (2, None, [2, 4, 8, 8]),
            (1, None, [1, 2, 4, 4]),
            (2, Some(5), [2, 4, 5, 5]),
            (2, Some(100), [2, 4, 8, 32]),
            // `--stable` may ask for more than the cap.
            (6, Some(5), [6, 6, 6, 6]),
        ] {
            let rule = PassRule { stable_passes, max_passes, quarantine: vec![], day: Day::ZERO };
            assert_eq!([0, 1, 3, 15].map(|failures| rule.required(failures)), expected);
        }
    }
}
