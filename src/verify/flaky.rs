//! Finds the checks and tests that both passed and failed on one content.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Project;
use crate::{
    evidence::receipt::{Entry, Run},
    model::{Result, Status},
};

#[derive(Default, Serialize)]
pub struct Flake {
    pub check: String,
    /// `None` where the runs name no test, so that only the check as a whole is known to flake.
    pub test: Option<String>,
    /// On how many contents.
    pub contents: u64,
    /// Runs on those contents. A pass on a retry is one of each.
    pub passed: u64,
    pub failed: u64,
    /// The newest run in which it failed.
    pub receipt: String,
}

/// A run that passed or failed, after its order and its receipt's id.
type Counted = (u64, String, Box<Run>);

/// The most failures first.
pub fn flaky(project: &Project) -> Result<Vec<Flake>> {
    let ledger = project.ledger()?;
    ledger.require_whole()?;
    let mut groups: BTreeMap<(String, String), Vec<Counted>> = BTreeMap::new();
    for stored in ledger.newest_first() {
        let stored = stored?;
        if let Entry::Run(run) = stored.receipt.entry
            && (run.status == Status::Pass || run.status.is_failure())
        {
            groups
                .entry((run.start.check.name.clone(), run.start.content.clone()))
                .or_default()
                .push((stored.receipt.order, stored.link.id(), run));
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, runs)| runs[0].0);
    let mut flakes: BTreeMap<(String, Option<String>), Flake> = BTreeMap::new();
    for ((check, _), runs) in groups {
        for found in on_one_content(project, &runs)? {
            let flake = flakes.entry((check.clone(), found.test.clone())).or_default();
            *flake = Flake {
                check: check.clone(),
                contents: flake.contents + 1,
                passed: flake.passed + found.passed,
                failed: flake.failed + found.failed,
                ..found
            };
        }
    }
    let mut flakes: Vec<Flake> = flakes.into_values().collect();
    flakes.sort_by_key(|flake| std::cmp::Reverse(flake.failed));
    Ok(flakes)
}

/// `runs` are newest first.
fn on_one_content(project: &Project, runs: &[Counted]) -> Result<Vec<Flake>> {
    if runs.iter().all(|(.., run)| {
        run.status == Status::Pass && run.tests.is_none_or(|tests| tests.flaky == 0)
    }) {
        return Ok(Vec::new());
    }
    let names = runs
        .iter()
        .map(|(.., run)| Ok(run.details(&project.root)?.names))
        .collect::<Result<Vec<_>>>()?;
    let mut suspects: BTreeMap<Option<&String>, Flake> = BTreeMap::new();
    for ((_, id, run), names) in runs.iter().zip(&names) {
        let mut failed: BTreeSet<Option<&String>> =
            names.failed.iter().chain(&names.flaky).map(Some).collect();
        if failed.is_empty()
            && (run.status.is_failure() || run.tests.is_some_and(|tests| tests.flaky > 0))
        {
            failed.insert(None);
        }
        for test in failed {
            suspects
                .entry(test)
                .or_insert_with(|| Flake {
                    test: test.cloned(),
                    receipt: id.clone(),
                    ..Flake::default()
                })
                .failed += 1;
        }
    }
    for ((.., run), names) in runs.iter().zip(&names) {
        let passed: BTreeSet<String> =
            run.passed_tests(&project.root).into_iter().flatten().collect();
        for (test, flake) in &mut suspects {
            let has_passed = match test {
                Some(test) => {
                    names.flaky.contains(test)
                        || passed.contains(*test)
                        || (run.status == Status::Pass && !names.skipped.contains(test))
                }
                None => {
                    run.status == Status::Pass
                        || run.tests.is_some_and(|tests| tests.flaky > 0 && names.flaky.is_empty())
                }
            };
            flake.passed += u64::from(has_passed);
        }
    }
    Ok(suspects.into_values().filter(|flake| flake.passed > 0).collect())
}
