//! Decides whether a command failed for its quarantined tests, and for nothing else.

mod chain;
mod obstacle;
mod signs;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, path::Path};

use self::{obstacle::Obstacle, signs::OutputSigns};
use super::{
    facts::{Excusal, GateFacts},
    names::TestOutcome,
    parsed::ParsedTests,
};
use crate::{
    config::Gate,
    model::{Day, QuarantineEntry, text},
    redact::Redactor,
    sys::process::Ending,
};

/// From this code on, the shell tells of a signal or of a command that could not start.
const FIRST_SHELL_CODE: i32 = 126;
const NAMES_SHOWN: usize = 3;

pub struct Quarantine<'a> {
    gate: &'a Gate,
    redactor: &'a Redactor,
    today: Day,
    /// These are of the command that runs now.
    signs: OutputSigns,
    /// The gate's earlier commands had this many failing tests.
    failed_before: u64,
}

impl<'a> Quarantine<'a> {
    /// Gives `None` for a gate without entries, which then costs nothing.
    pub fn of(gate: &'a Gate, redactor: &'a Redactor, today: Day) -> Option<Self> {
        let signs = OutputSigns::default();
        (!gate.quarantine.is_empty()).then_some(Self {
            gate,
            redactor,
            today,
            signs,
            failed_before: 0,
        })
    }

    pub fn push(&mut self, output: &[u8]) {
        self.signs.push(output);
    }

    /// Call it after each command, once `facts` has that command's tests.
    pub fn weigh(&mut self, facts: &mut GateFacts, cwd: &Path) {
        let (signs, parsed) = (std::mem::take(&mut self.signs).finish(), facts.parsed());
        let own_failures = parsed.failed().saturating_sub(self.failed_before);
        self.failed_before = parsed.failed();
        let failed = BTreeSet::from_iter(parsed.names.of(TestOutcome::Failed));
        let (held, others): (Vec<&String>, Vec<&String>) = failed
            .into_iter()
            .partition(|test| self.entries_of(test).any(|it| it.holds_on(self.today)));
        let mut excusal = Excusal {
            tests: held.iter().map(|test| self.redactor.text(test)).collect(),
            failures: facts.excusal.failures,
            ..Excusal::default()
        };
        if let Ending::Exited(code @ 1..) = facts.ending {
            if !others.is_empty() {
                excusal.ended =
                    others.iter().find_map(|test| self.entries_of(test).next().cloned());
            } else if !held.is_empty() && (own_failures > 0 || parsed.counted.is_none()) {
                let obstacle = in_counts(parsed, &held)
                    .or_else(|| (code >= FIRST_SHELL_CODE).then_some(Obstacle::Crashed))
                    .or_else(|| chain::obstacle(self.gate, facts.command, cwd, &signs));
                excusal.obstacle = obstacle.map(|it| it.words());
                excusal.covers_ending = excusal.obstacle.is_none();
                excusal.failures += if excusal.covers_ending { own_failures } else { 0 };
            }
        }
        facts.excusal = excusal;
    }

    /// harness prints names masked, so an entry may be spelled either way.
    fn entries_of(&self, test: &str) -> impl Iterator<Item = &QuarantineEntry> {
        let masked = self.redactor.text(test);
        self.gate.quarantine.iter().filter(move |it| it.test == test || it.test == masked)
    }
}

/// `held` has the name of every failing test.
fn in_counts(parsed: &ParsedTests, held: &[&String]) -> Option<Obstacle> {
    if parsed.unfinished.is_some() {
        return Some(Obstacle::Crashed);
    }
    let Some(counts) = parsed.counts() else { return Some(Obstacle::Uncounted(parsed.uncounted)) };
    let passed = parsed.names.of(TestOutcome::Passed);
    // Some runners list a failing test as passed too, and then name more passes than they count.
    let is_each_counted = passed.len() as u64 <= counts.passed && counts.flaky == 0;
    let shared =
        Vec::from_iter(held.iter().filter(|test| is_each_counted && passed.contains(test)));
    match parsed.breakage {
        Some(what) => Some(Obstacle::Broken(what)),
        None if parsed.failures_outside_tests > 0 || counts.failed != held.len() as u64 => {
            Some(Obstacle::Unnamed { counted: counts.failed })
        }
        None if !shared.is_empty() => {
            Some(Obstacle::Namesakes(text::join_truncated(&shared, NAMES_SHOWN)))
        }
        None => (counts.passed == 0).then_some(Obstacle::NonePassed),
    }
}
