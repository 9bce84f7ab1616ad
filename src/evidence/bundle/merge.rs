//! One check's streak over several bundles.
//!
//! The clocks of different machines can't order their runs, so nothing here reads one: a ledger
//! that ends in a failure fails the check, whatever another ledger saw.

use std::{cmp::Reverse, collections::BTreeSet};

use itertools::Itertools;

use super::open::{CheckEvidence, RunOrExcuse};
use crate::{
    evidence::verified_run::VerifiedRun,
    model::{KeyId, RunReport, Status, Streak},
    rules::{
        pass_rule::PassRule,
        streak::{FlakePenalty, RunTally},
        verdict,
    },
};

pub struct MergedCheck {
    /// The runs come ledger after ledger, ending with the run that decides the status.
    pub runs: Vec<RunReport>,
    pub streak: Streak,
    /// The keys that signed the runs.
    pub keys: BTreeSet<KeyId>,
}

pub fn merge(mut lines: Vec<&CheckEvidence>, rule: &PassRule) -> MergedCheck {
    // An earlier export of a ledger, or the same one again, says nothing new.
    lines.sort_by_key(|line| Reverse((line.links.len(), line.interrupted, line.penalty)));
    let mut distinct: Vec<(&CheckEvidence, RunTally)> = Vec::new();
    for line in lines {
        if !distinct.iter().any(|(longer, _)| longer.links.starts_with(&line.links)) {
            distinct.push((line, tally(line)));
        }
    }
    // A run that could not happen in one job takes nothing from a pass in another.
    distinct.sort_by_key(|(_, tally)| {
        let status = tally.latest.unwrap_or(Status::Missing);
        (status.is_failure(), status == Status::Pass, Reverse(verdict::of_check(status, 0, 1)))
    });

    // Ledgers restored from one cache share their first receipts, so receipts are counted as sets.
    let (mut passes, mut failures, mut keys) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let (mut runs, mut shown) = (Vec::new(), BTreeSet::new());
    for (line, tally) in &distinct {
        let newest = |test: fn(Status) -> bool, count: u32| {
            let hashes: Vec<_> =
                line.runs().filter(|one| test(one.run.status)).map(|one| &one.link.hash).collect();
            hashes.into_iter().rev().take(count as usize)
        };
        passes.extend(newest(|status| status == Status::Pass, tally.streak));
        failures.extend(newest(Status::is_failure, tally.failures));
        keys.extend(line.links.iter().map(|link| link.key.clone()));
        runs.extend(line.runs().filter(|one| shown.insert(&one.link.hash)).map(|one| one.report()));
        runs.extend(
            line.interrupted
                .then(|| RunReport { status: Status::Interrupted, ..Default::default() }),
        );
    }
    let has_failed = runs.last().is_some_and(|latest| latest.status.is_failure());
    let failures = failures.len() as u32;
    let penalty = distinct.iter().map(|(line, _)| line.penalty).fold(failures, u32::max);
    let passes = if has_failed { 0 } else { passes.len() as u32 };
    let (required, carries_penalty) = (rule.required(penalty), penalty > failures);
    let is_flaky =
        carries_penalty || failures > 0 && runs.iter().any(|it| it.status == Status::Pass);
    let own = distinct.iter().map(|(_, tally)| tally.streak(rule, &FlakePenalty::default()));
    let raised_by = own.flat_map(|streak| streak.raised_by).unique().collect();
    let excused = distinct.into_iter().find_map(|(_, tally)| tally.excused);
    MergedCheck {
        runs,
        streak: Streak {
            passes,
            required,
            failures,
            carries_penalty,
            excused,
            is_flaky,
            raised_by,
            quarantine_ended: None,
        },
        keys,
    }
}

/// A bundle is a record, so each run is judged by the quarantines of its own day.
fn tally(line: &CheckEvidence) -> RunTally {
    let (mut tally, mut carried) = (RunTally::default(), FlakePenalty::default());
    for event in &line.events {
        match event {
            RunOrExcuse::Run(verified) => {
                let VerifiedRun { run, details, .. } = &**verified;
                tally.record(run.status, &details.names, &run.pass_rule(), &mut carried)
            }
            RunOrExcuse::Excuse(reason) => tally.excuse(reason, &mut carried),
        }
    }
    if line.interrupted {
        tally.interrupt();
    }
    tally
}
