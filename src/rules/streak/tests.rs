//! The rules of streaks, as tables and as properties.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    model::{QuarantineEntry, Verdict},
    rules::verdict::of_check,
};

const TODAY: Day = Day::constant(2027, 1, 10);

/// Each quarantined test holds until today.
pub(super) fn rule(stable_passes: u32, quarantined: &[&str]) -> PassRule {
    let entry =
        |test: &&str| QuarantineEntry { test: (*test).into(), reason: "red".into(), until: TODAY };
    let quarantine = quarantined.iter().map(entry).collect();
    PassRule { stable_passes, max_passes: None, quarantine, day: TODAY }
}

/// Records a run in which these tests failed.
pub(super) fn run(
    tally: &mut RunTally,
    failed: &[&str],
    rule: &PassRule,
    carried: &mut FlakePenalty,
) {
    let failed = Vec::from_iter(failed.iter().map(ToString::to_string));
    let quarantined = failed.iter().filter(|test| rule.quarantines(test)).cloned().collect();
    let names = TestNames { failed, quarantined, ..TestNames::default() };
    let status = if names.unexcused().next().is_some() { Status::Fail } else { Status::Pass };
    tally.record(status, &names, rule, carried);
}

#[test]
fn a_quarantine_lifts_the_penalty_only_if_it_holds_every_test_behind_it() {
    let (mut tally, mut carried) = Default::default();
    for failed in [&[][..], &["a"], &["b"]] {
        run(&mut tally, failed, &rule(2, &[]), &mut carried);
    }
    let after_edit = |tests| RunTally::default().streak(&rule(2, tests), &carried);
    assert_eq!(after_edit(&[]).raised_by, ["a", "b"]);
    assert_eq!([&[][..], &["a"], &["a", "b"]].map(|tests| after_edit(tests).required), [6, 6, 2]);
}

#[test]
fn only_passes_that_rested_on_a_quarantine_end_with_it() {
    let tomorrow = PassRule { day: TODAY.tomorrow().unwrap(), ..rule(2, &[]) };
    for (failed, expected) in [(&[][..], [2, 2, 3]), (&["a"], [2, 0, 1])] {
        let (mut tally, mut carried) = Default::default();
        run(&mut tally, failed, &rule(2, &["a"]), &mut carried);
        run(&mut tally, &[], &rule(2, &["a"]), &mut carried);
        let before = [&rule(2, &["a"]), &tomorrow].map(|it| tally.streak(it, &carried).passes);
        run(&mut tally, &[], &tomorrow, &mut carried);
        assert_eq!([before[0], before[1], tally.streak(&tomorrow, &carried).passes], expected);
    }
}

/// A run on one of three contents, or with no status an excuse.
type Happening = (usize, Option<Status>);

fn steps() -> impl Strategy<Value = Vec<Happening>> {
    let other = prop::sample::select(vec![
        Status::Fail,
        Status::Fallback,
        Status::Error,
        Status::Void,
        Status::Interrupted,
    ]);
    let what =
        prop_oneof![12 => Just(Some(Status::Pass)), 5 => other.prop_map(Some), 1 => Just(None)];
    prop::collection::vec((0..3usize, what), 0..60)
}

fn fold(steps: &[Happening], stable_passes: u32) -> ([RunTally; 3], FlakePenalty) {
    let (mut tallies, mut carried) = (<[RunTally; 3]>::default(), FlakePenalty::default());
    for &(content, status) in steps {
        match status {
            Some(status) => tallies[content].record(
                status,
                &TestNames::default(),
                &rule(stable_passes, &[]),
                &mut carried,
            ),
            None => tallies[content].excuse("outage", &mut carried),
        }
    }
    (tallies, carried)
}

fn is_stable(steps: &[Happening], content: usize, stable_passes: u32) -> bool {
    let (tallies, carried) = fold(steps, stable_passes);
    let tally = &tallies[content];
    of_check(
        tally.latest.unwrap_or(Status::Missing),
        tally.streak,
        tally.streak(&rule(stable_passes, &[]), &carried).required,
    ) == Verdict::Stable
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn stable_needs_the_required_consecutive_passes_on_this_content(steps in steps(), stable_passes in 1..4u32) {
        for content in (0..3).filter(|&content| is_stable(&steps, content, stable_passes)) {
            let newest_first: Vec<Option<Status>> = steps.iter().rev().filter(|step| step.0 == content).map(|step| step.1).collect();
            let failures = newest_first.iter().map_while(|status| *status).filter(|status| status.is_failure()).count();
            let runs = || newest_first.iter().flatten();
            let unbroken = runs().take_while(|status| matches!(status, Status::Pass | Status::Error | Status::Void));
            prop_assert_eq!(runs().next(), Some(&Status::Pass));
            prop_assert!(unbroken.filter(|status| **status == Status::Pass).count() >= stable_passes as usize * (1 + failures).min(4));
        }
    }

    #[test]
    fn passing_as_often_as_required_is_always_enough(mut steps in steps(), stable_passes in 1..4u32) {
        let (tallies, carried) = fold(&steps, stable_passes);
        let lacking = tallies[0].streak(&rule(stable_passes, &[]), &carried).required.saturating_sub(tallies[0].streak).max(1);
        steps.extend((0..lacking).map(|_| (0, Some(Status::Pass))));
        prop_assert!(is_stable(&steps, 0, stable_passes));
    }

    #[test]
    fn an_edit_does_not_shed_the_penalty_of_a_flake(steps in steps(), stable_passes in 1..4u32) {
        let mut steps: Vec<Happening> = steps.into_iter().filter(|step| step.0 != 2).collect();
        steps.extend([(0, Some(Status::Pass)), (0, Some(Status::Fail))]);
        steps.extend((1..2 * stable_passes).map(|_| (2, Some(Status::Pass))));
        prop_assert!(!is_stable(&steps, 2, stable_passes));
    }
}
