//! What a flaky test costs, and what it lets through. The docs give the table.

use itertools::Itertools;

use super::{
    FlakePenalty, RunTally,
    tests::{rule, run},
};
use crate::rules::pass_rule::PassRule;

const TASKS: usize = 4000;
const CALLS_BEFORE_GIVING_UP: usize = 3;

/// Calls `verify` until it says `stable`, and gives the runs that this took. Each of `flaky` fails
/// at `rate`.
fn runs_to_stable(
    flaky: &[&str],
    rate: f64,
    rule: &PassRule,
    calls: usize,
    dice: &mut fastrand::Rng,
) -> Option<u32> {
    let (mut tally, mut carried, mut runs) = (RunTally::default(), FlakePenalty::default(), 0);
    while (tally.failures as usize) < calls {
        let failed = flaky.iter().copied().filter(|_| dice.f64() < rate).collect_vec();
        run(&mut tally, &failed, rule, &mut carried);
        runs += 1;
        if tally.streak >= rule.required(tally.penalty(&carried)) {
            return Some(runs);
        }
    }
    None
}

fn row(percent: u8) -> String {
    let (rate, mut dice) = (f64::from(percent) / 100.0, fastrand::Rng::with_seed(percent.into()));
    let mut cells = vec![format!("{percent}%")];
    let rules = [rule(2, &[]), rule(2, &["theirs"])];
    for rule in &rules {
        let task = |_| runs_to_stable(&["theirs"], rate, rule, usize::MAX, &mut dice);
        let runs = (0..TASKS).filter_map(task).sorted().collect_vec();
        cells.push(format!("{} / {}", runs[TASKS / 2], runs[TASKS * 19 / 20]));
    }
    for rule in &rules {
        let chances = [1, CALLS_BEFORE_GIVING_UP].map(|calls| {
            let task = |_| runs_to_stable(&["theirs", "own"], rate, rule, calls, &mut dice);
            let stable = (0..TASKS).filter_map(task).count();
            format!("{:.0}%", stable as f64 * 100.0 / TASKS as f64)
        });
        cells.push(chances.join(" / "));
    }
    format!("| {} |\n", cells.join(" | "))
}

#[test]
fn the_docs_give_the_simulated_cost_of_a_flake() {
    let table = [1, 5, 25, 50].map(row).concat();
    let docs = include_str!("../../../docs/quarantine.md");
    assert!(docs.contains(&table), "docs/quarantine.md should have these rows:\n{table}");
}
