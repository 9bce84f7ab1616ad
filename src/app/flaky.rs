//! Finds the checks and tests that both passed and failed on one content.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use itertools::Itertools;
use serde::Serialize;

use super::session::Session;
use crate::{
    evidence::{
        Ledger,
        receipt::{ReceiptEntry, Run},
    },
    model::{ContentHash, ReceiptId, Result, Status},
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FlakyReply {
    /// The one with the most failures comes first.
    pub flaky: Vec<Flake>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Flake {
    pub check: String,
    /// There is none where the runs name no test, so that only the check as a whole is known to flake.
    pub test: Option<String>,
    /// How many contents it flaked on.
    pub contents: u64,
    /// These count the runs on those contents. A pass on a retry is one of each.
    pub passed: u64,
    pub failed: u64,
    /// The newest run in which it failed.
    pub receipt: ReceiptId,
}

/// A run that passed or failed, after its order and its receipt's id.
pub(super) type DecidedRun = (u64, ReceiptId, Box<Run>);

pub fn flaky(session: &Session) -> Result<FlakyReply> {
    let project = session.project()?;
    let ledger = project.state.ledger()?;
    ledger.ensure_undamaged()?;
    let mut flakes: BTreeMap<(String, Option<String>), Flake> = BTreeMap::new();
    for ((check, _), runs) in by_content(&ledger)?.into_iter().sorted_by_key(|(_, runs)| runs[0].0)
    {
        for found in on_one_content(&project.root, &runs)? {
            let flake = flakes.entry((check.clone(), found.test.clone())).or_default();
            let (passed, failed) = (flake.passed + found.passed, flake.failed + found.failed);
            *flake = Flake {
                check: check.clone(),
                contents: flake.contents + 1,
                passed,
                failed,
                ..found
            };
        }
    }
    Ok(FlakyReply { flaky: flakes.into_values().sorted_by_key(|it| Reverse(it.failed)).collect() })
}

/// Groups the runs by their check and their content, newest first.
pub(super) fn by_content(
    ledger: &Ledger,
) -> Result<BTreeMap<(String, ContentHash), Vec<DecidedRun>>> {
    let mut groups: BTreeMap<_, Vec<DecidedRun>> = BTreeMap::new();
    for stored in ledger.newest_first() {
        let stored = stored?;
        if let ReceiptEntry::Run(run) = stored.receipt.entry
            && (run.status == Status::Pass || run.status.is_failure())
        {
            let group = groups.entry((run.start.check.name.clone(), run.start.content.clone()));
            group.or_default().push((stored.receipt.order, stored.link.id(), run));
        }
    }
    Ok(groups)
}

/// `runs` are newest first.
pub(super) fn on_one_content(root: &Path, runs: &[DecidedRun]) -> Result<Vec<Flake>> {
    let retried = |run: &Run| run.counts().is_some_and(|tests| tests.flaky > 0);
    let is_clean = |run: &Run| run.counts().is_none_or(|it| it.flaky == 0 && it.failed == 0);
    if runs.iter().all(|(.., run)| run.status == Status::Pass && is_clean(run)) {
        return Ok(Vec::new());
    }
    let names = runs.iter().map(|(.., run)| Ok(run.details(root)?.names));
    let names = names.collect::<Result<Vec<_>>>()?;
    let mut suspects: BTreeMap<Option<&String>, Flake> = BTreeMap::new();
    for ((_, id, run), names) in runs.iter().zip(&names) {
        let mut failed: BTreeSet<Option<&String>> =
            names.failed.iter().chain(&names.flaky).map(Some).collect();
        if failed.is_empty() && (run.status.is_failure() || retried(run)) {
            failed.insert(None);
        }
        for test in failed {
            let first = Flake { test: test.cloned(), receipt: id.clone(), ..Flake::default() };
            suspects.entry(test).or_insert(first).failed += 1;
        }
    }
    for ((.., run), names) in runs.iter().zip(&names) {
        let passed: BTreeSet<String> = run.passed_tests(root).into_iter().collect();
        for (test, flake) in &mut suspects {
            let has_passed = match test {
                Some(test) => {
                    names.flaky.contains(test)
                        || passed.contains(*test)
                        || (run.status == Status::Pass
                            && !names.skipped.contains(test)
                            && !names.failed.contains(test))
                }
                None => run.status == Status::Pass || (retried(run) && names.flaky.is_empty()),
            };
            flake.passed += u64::from(has_passed);
        }
    }
    Ok(suspects.into_values().filter(|flake| flake.passed > 0).collect())
}
