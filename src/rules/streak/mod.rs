//! Streaks, and the penalty that makes rerunning until lucky not pay.

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::pass_rule::PassRule;
use crate::model::{Day, Status, Streak, TestNames};

const MAX_CULPRITS: usize = 5;

/// One check's runs on one content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunTally {
    pub latest: Option<Status>,
    pub streak: u32,
    /// Only those since the last excuse count.
    pub failures: u32,
    pub excused: Option<String>,
    has_passed: bool,
    #[serde(default)]
    culprits: Culprits,
    /// A pass in the streak rests on a quarantine that ends on this day.
    #[serde(default)]
    last_day: Option<Day>,
}

/// The failures of a check that both passed and failed on one content. An edit does not cure
/// flakiness, so they count on every content until the check has once met its requirement, or
/// until the tests behind them are quarantined.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FlakePenalty {
    failures: u32,
    culprits: Culprits,
}

/// The tests behind some failures.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Culprits {
    tests: Vec<String>,
    /// A failure named no test, or there were too many to keep.
    has_others: bool,
}

impl Culprits {
    fn add<'a>(&mut self, tests: impl IntoIterator<Item = &'a String>) {
        for test in tests {
            if self.tests.len() < MAX_CULPRITS && !self.tests.contains(test) {
                self.tests.push(test.clone());
            }
            self.has_others |= !self.tests.contains(test);
        }
    }
}

impl FlakePenalty {
    fn under(&self, rule: &PassRule) -> Option<&Self> {
        let Culprits { tests, has_others } = &self.culprits;
        (*has_others || tests.iter().any(|test| !rule.quarantines(test))).then_some(self)
    }
}

impl RunTally {
    pub fn streak(&self, rule: &PassRule, carried: &FlakePenalty) -> Streak {
        let carried = carried.under(rule).cloned().unwrap_or_default();
        let quarantine_ended = self.last_day.filter(|last| *last < rule.day);
        let mut culprits = self.culprits.clone();
        culprits.add(&carried.culprits.tests);
        Streak {
            passes: if quarantine_ended.is_some() { 0 } else { self.streak },
            required: rule.required(self.penalty(&carried)),
            failures: self.failures,
            carries_penalty: carried.failures > self.failures,
            excused: self.excused.clone(),
            is_flaky: carried.failures > 0 || self.has_passed && self.failures > 0,
            raised_by: culprits.tests,
            quarantine_ended,
        }
    }

    /// Counts the failures that raise the requirement.
    pub fn penalty(&self, carried: &FlakePenalty) -> u32 {
        self.failures.max(carried.failures)
    }

    pub fn record(
        &mut self,
        status: Status,
        names: &TestNames,
        rule: &PassRule,
        carried: &mut FlakePenalty,
    ) {
        self.latest = Some(status);
        *carried = carried.under(rule).cloned().unwrap_or_default();
        if self.last_day.is_some_and(|last| last < rule.day) {
            self.end_streak();
        }
        match status {
            Status::Pass => {
                self.has_passed = true;
                self.streak = self.streak.saturating_add(1);
                let own = rule.last_day_of_pass(&names.quarantined);
                self.last_day = self.last_day.into_iter().chain(own).min();
            }
            Status::Fail | Status::Fallback => {
                self.failures = self.failures.saturating_add(1);
                self.culprits.add(names.unexcused().chain(&names.flaky));
                self.culprits.has_others |= names.unexcused().next().is_none();
                self.end_streak();
            }
            Status::Interrupted => return self.end_streak(),
            Status::Error | Status::Void | Status::Stale | Status::Missing => return,
        }
        if self.streak >= rule.required(self.penalty(carried)) {
            *carried = FlakePenalty::default();
        } else if self.has_passed {
            carried.failures = carried.failures.max(self.failures);
            carried.culprits.add(&self.culprits.tests);
            carried.culprits.has_others |= self.culprits.has_others;
        }
    }

    /// Counts a run that was killed, and left no receipt.
    pub fn interrupt(&mut self) {
        self.latest = Some(Status::Interrupted);
        self.end_streak();
    }

    /// Clears the penalty. The failed run stays the latest, so the check still has to pass.
    pub fn excuse(&mut self, reason: &str, carried: &mut FlakePenalty) {
        (self.failures, self.culprits) = Default::default();
        self.excused = Some(reason.to_owned());
        *carried = FlakePenalty::default();
    }

    fn end_streak(&mut self) {
        (self.streak, self.last_day) = (0, None);
    }
}
