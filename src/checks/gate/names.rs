//! The names of tests, in bounded memory.

use std::{cell::Cell, collections::HashSet, rc::Rc};

use self::TestOutcome::Passed;
use crate::{
    model::{TestNames, text},
    redact::Redactor,
};

/// All the names of one gate may take up this much. Passing tests leave a quarter to the others.
const MEMORY: usize = 32 << 20;
/// A name costs this much beyond its text.
const OVERHEAD: usize = 48;
/// Every report copies the failing names, and nobody reads more.
const MOST_FAILURES: usize = 10_000;
/// The files are stored with every run and never pruned. Past this size, none is.
const MOST_FILE_BYTES: usize = 256 << 10;
/// The passing files follow the four outcomes' lists.
const FILES: usize = 4;
const LONGEST_READ: usize = 4096;
const LONGEST_KEPT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    Passed,
    Failed,
    Skipped,
    /// The test passed on a retry. It is named as `Passed` too.
    Flaky,
}

/// The memory in use, shared by every list of one gate.
#[derive(Clone, Debug, Default)]
pub struct NameBudget(Rc<Cell<usize>>);

#[derive(Debug, Default, PartialEq)]
pub struct NameLists([Vec<String>; 5]);

impl NameLists {
    /// Leaves the name out when the budget is spent.
    pub fn add(&mut self, outcome: TestOutcome, name: &str, budget: &NameBudget) {
        self.add_to(outcome as usize, name, budget);
    }

    pub fn add_passed_file(&mut self, path: &str, budget: &NameBudget) {
        self.add_to(FILES, path, budget);
    }

    pub fn has_files(&self) -> bool {
        !self.0[FILES].is_empty()
    }

    fn add_to(&mut self, list: usize, name: &str, budget: &NameBudget) {
        let name = name.trim();
        let limit = if list == Passed as usize { MEMORY / 4 * 3 } else { MEMORY };
        let used = budget.0.get() + name.len() + OVERHEAD;
        if !name.is_empty() && name.len() <= LONGEST_READ && used <= limit {
            budget.0.set(used);
            self.0[list].push(name.to_owned());
        }
    }

    pub fn of(&self, outcome: TestOutcome) -> &[String] {
        &self.0[outcome as usize]
    }

    pub fn remove(&mut self, outcome: TestOutcome, name: &str) {
        self.0[outcome as usize].retain(|known| known != name);
    }

    pub fn clear(&mut self, budget: &NameBudget) {
        let cost: usize = self.0.iter().flatten().map(|name| name.len() + OVERHEAD).sum();
        budget.0.set(budget.0.get().saturating_sub(cost));
        *self = Self::default();
    }

    /// Puts the package or the task before every name.
    pub fn qualify(&mut self, scope: &str, budget: &NameBudget) {
        let bare = std::mem::take(self);
        for (list, names) in bare.0.into_iter().enumerate() {
            for name in names {
                budget.0.set(budget.0.get().saturating_sub(name.len() + OVERHEAD));
                self.add_to(list, &format!("{scope} › {name}"), budget);
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        for (own, mut added) in self.0.iter_mut().zip(other.0) {
            if own.is_empty() {
                *own = added;
            } else {
                own.append(&mut added);
            }
        }
    }

    /// Runners list a failure more than once, and may list one test as both passed and failed. With
    /// `has_namesakes`, the counts show that such a pair is two tests.
    pub fn into_masked(mut self, redactor: &Redactor, has_namesakes: bool) -> TestNames {
        for name in self.0.iter_mut().flatten() {
            *name = text::shorten(&redactor.text(name), LONGEST_KEPT).into_owned();
        }
        let [mut passed, mut failed, skipped, mut flaky, mut passed_files] = self.0;
        failed.truncate(MOST_FAILURES);
        let mut failing = HashSet::new();
        failed.retain(|name| failing.insert(name.clone()));
        passed.retain(|name| has_namesakes || !failing.contains(name));
        flaky.retain(|name| failing.insert(name.clone()));
        passed_files.sort();
        passed_files.dedup();
        if passed_files.iter().map(String::len).sum::<usize>() > MOST_FILE_BYTES {
            passed_files.clear();
        }
        TestNames { passed, failed, skipped, flaky, passed_files, ..TestNames::default() }
    }
}
