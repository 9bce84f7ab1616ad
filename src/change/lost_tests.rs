//! Which tests the task has lost, and which it has added.

use super::{
    attribution::{Differences, differences, merged_counts, of_this_task},
    comparison::Comparison,
    earlier_runs::EarlierRun,
    failing_tests::{is_in_base, not_recovered, seen_failing},
};
use crate::{
    model::{Finding, Result, Since},
    rules::{
        suite::{Suite, SuiteDifference, Suites},
        weakening::test_findings,
    },
};

#[derive(Default)]
pub(super) struct LostTests {
    pub findings: Vec<Finding>,
    /// Each gate beside the base, where a run tells what the base had.
    pub since_base: Differences,
    /// These were seen failing, and no commit ever had them.
    pub red_gone: Vec<String>,
}

/// `in_copy` has what `old-tests` ran, which stands in for a base that never ran.
pub(super) fn find(
    change: &Comparison,
    earlier: &[EarlierRun],
    in_copy: Suites,
) -> Result<LostTests> {
    let (base, mut lost) = (change.base, LostTests::default());
    let mut compared: Vec<(Since, Differences, &Suites)> = Vec::new();
    let since = |run: &EarlierRun| {
        let is_later = base.commits.iter().any(|it| it.id == run.commit);
        Since { base: base.id().clone(), commit: is_later.then(|| run.commit.clone()) }
    };
    let is_base = |run: &&EarlierRun| {
        base.tips.len() == 1 && run.commit == *base.id() && run.is_counted_alike
    };
    let mut of_base = merged_counts(change, earlier)?;
    of_base.extend(in_copy);
    of_base.extend(earlier.iter().filter(is_base).flat_map(|run| run.suites.clone()));
    let at_base = Since { base: base.id().clone(), commit: None };
    compared.push((at_base.clone(), differences(change, &of_base), &of_base));
    for run in earlier.iter().filter(|run| !is_base(run)) {
        compared.push((since(run), of_this_task(change, run)?, &run.suites));
    }

    for (gate, now) in change.present.suites {
        let mut seen_failing = seen_failing(change, gate, now);
        for (since, differences, before) in &compared {
            let Some((difference, before)) = differences.get(gate).zip(before.get(gate)) else {
                continue;
            };
            let mut gone = not_recovered(change, gate, difference, before);
            gone.extend(seen_failing.extract_if(.., |name| difference.gone.contains(name)));
            seen_failing.retain(|name| !gone.contains(name));
            lost.findings.extend(test_findings(gate, difference, &gone, since));
            if since.commit.is_none() {
                lost.since_base.entry(gate.clone()).or_insert(difference.clone());
            }
        }
        let is_named =
            of_base.get(gate).is_some_and(Suite::names_all_executed) && now.names_all_executed();
        let (tests, uncommitted): (Vec<_>, Vec<_>) =
            seen_failing.into_iter().partition(|name| !is_named && is_in_base(change, name));
        lost.findings.extend(test_findings(gate, &SuiteDifference::default(), &tests, &at_base));
        lost.red_gone.extend(uncommitted);
    }
    Ok(lost)
}
