//! What runs of the base show of one test.
//!
//! The copy is tried with the checkout's ignored files and without them. Either could fail a test
//! by itself: the one by holding the change's build output, the other by lacking a local file.

use super::suite::Suite;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnBase {
    Fails,
    /// It both passed and failed on the same files.
    Flaky,
    /// It failed in one kind of copy, and the other kind has not confirmed that.
    Unconfirmed,
    NeverFailed,
}

/// Each item of `copies` has the runs of one kind of copy.
pub fn on_base(test: &String, copies: &[Vec<Suite>]) -> OnBase {
    let failed = |runs: &Vec<Suite>| runs.iter().any(|run| run.names.failed.contains(test));
    let passed = |runs: &Vec<Suite>| runs.iter().any(|run| has_passed(test, run));
    if copies.iter().any(|runs| failed(runs) && passed(runs)) {
        OnBase::Flaky
    } else if !copies.iter().any(failed) {
        OnBase::NeverFailed
    } else if copies.iter().any(|runs| runs.is_empty() || passed(runs)) {
        OnBase::Unconfirmed
    } else {
        OnBase::Fails
    }
}

fn has_passed(test: &String, run: &Suite) -> bool {
    let names = &run.names;
    let has_run_all =
        run.counts.is_some_and(|it| it.passed > 0) && names.failures_outside_tests == 0;
    let is_unnamed_pass = has_run_all && !names.all_passed_named && !names.skipped.contains(test);
    !names.failed.contains(test) && (names.passed.contains(test) || is_unnamed_pass)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Counts, TestNames};

    /// The test failed (`F`), passed (`P`), or its runner did not start (`-`).
    fn run(letter: char) -> Suite {
        let failed = Vec::from_iter((letter == 'F').then(|| "t".to_owned()));
        let counts = (letter != '-').then(|| Counts { passed: 1, ..Counts::default() });
        Suite { counts, names: TestNames { failed, ..TestNames::default() } }
    }

    #[test]
    fn a_failure_counts_only_if_the_kind_of_copy_is_not_its_cause() {
        for (runs, expected) in [
            ("F", OnBase::Fails),
            ("F|F", OnBase::Fails),
            ("F|-", OnBase::Fails),
            ("F|", OnBase::Unconfirmed),
            ("FF|PP", OnBase::Unconfirmed),
            ("PF|P", OnBase::Flaky),
            ("PP|-", OnBase::NeverFailed),
        ] {
            let copies = Vec::from_iter(runs.split('|').map(|it| it.chars().map(run).collect()));
            assert_eq!(on_base(&"t".to_owned(), &copies), expected, "{runs}");
        }
    }
}
