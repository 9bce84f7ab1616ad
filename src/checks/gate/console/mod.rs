//! Counts tests in a command's output as it streams by.

mod caches;
mod lane;
mod lines;
mod markers;
mod prefix;
mod sieve;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use lane::Lane;
pub use lines::{Lines, visible};
pub use prefix::split as split_label;
#[cfg(test)]
pub use sieve::LINES_READ_AT_FIRST;
use sieve::Sieve;

use super::{names::Budget, runners::is_silent_when_empty, tally::Tally};

const MOST_LANES: usize = 2048;

/// The result does not depend on how the output is cut into pieces.
pub struct Console {
    lines: Lines,
    sieve: Sieve,
    lanes: Lanes,
}

impl Console {
    pub fn new(command: &str, budget: &Budget) -> Self {
        let mut lanes = Lanes {
            unlabelled: Lane::new(false, budget),
            labelled: BTreeMap::new(),
            budget: budget.clone(),
            overflowed: false,
        };
        if is_silent_when_empty(command) {
            lanes.unlabelled.read("", &format!("$ {command}"));
        }
        Self { lines: Lines::default(), sieve: Sieve::default(), lanes }
    }

    pub fn push(&mut self, output: &[u8]) {
        let Self { lines, sieve, lanes } = self;
        lines.push(output, &mut |block| sieve.sift(block, &mut |line| lanes.read(line)));
    }

    pub fn finish(self) -> Tally {
        let Self { mut lines, mut sieve, mut lanes } = self;
        lines.finish(&mut |block| sieve.sift(block, &mut |line| lanes.read(line)));
        lanes.finish()
    }
}

/// Tasks that run at the same time mix their lines, so each label is read apart.
struct Lanes {
    unlabelled: Lane,
    labelled: BTreeMap<String, Lane>,
    budget: Budget,
    overflowed: bool,
}

impl Lanes {
    fn read(&mut self, line: &[u8]) -> bool {
        let line = line.to_str_lossy();
        let line = line.trim_end().trim_start_matches('\u{feff}');
        // Inside a run, a label is something that a test printed.
        if !self.unlabelled.is_in_a_run()
            && let Some(part) = prefix::split(line)
        {
            if !self.labelled.contains_key(part.label) {
                self.add_lane(part.label, part.doubtful);
            }
            let lane = self.labelled.get_mut(part.label);
            if lane.is_some_and(|lane| lane.read(part.label, visible(part.text))) {
                return true;
            }
        }
        self.unlabelled.read("", visible(line))
    }

    fn add_lane(&mut self, label: &str, doubtful: bool) {
        if self.labelled.len() == MOST_LANES && !self.overflowed {
            self.labelled.retain(|_, lane| !lane.is_idle());
            self.overflowed = self.labelled.len() > MOST_LANES / 2;
        }
        if !self.overflowed {
            self.labelled.insert(label.to_owned(), Lane::new(doubtful, &self.budget));
        }
    }

    fn finish(self) -> Tally {
        let mut tally = self.unlabelled.finish();
        for (label, lane) in self.labelled {
            let mut of_task = lane.finish();
            of_task.names.qualify(label.trim_end_matches([':', '|', ' ']), &self.budget);
            of_task.labels.extend((!of_task.runners.is_empty()).then_some(label));
            tally.add(of_task);
        }
        if self.overflowed && tally.counted.is_some() {
            tally.uncounted = Some("the output has too many labels; declare `junit` reports");
        }
        tally
    }
}
