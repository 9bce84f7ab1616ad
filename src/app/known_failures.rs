//! Finds the failures that an earlier `verify` has shown, so that they are not printed again.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use crate::{
    model::{Assessment, CheckReport},
    project::Project,
    rules::same_failure::is_same_failure,
    run::{Listener, Progress},
};

/// A check's previous run is looked for among this many receipts.
const MOST_RECEIPTS_READ: usize = 200;

/// How often each check has run in this command.
#[derive(Clone, Default)]
pub struct RunCounts(Arc<Mutex<HashMap<String, usize>>>);

impl RunCounts {
    /// Gives a listener that counts the runs, and passes everything on.
    pub fn watching(&self, listener: Listener) -> Listener {
        let counts = self.0.clone();
        Arc::new(move |progress| {
            if let Progress::Finished { run, .. } = &progress {
                let mut counts = counts.lock().unwrap_or_else(PoisonError::into_inner);
                *counts.entry(run.start.check.name.clone()).or_default() += 1;
            }
            listener(progress);
        })
    }

    fn of(&self, check: &str) -> usize {
        let counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        counts.get(check).copied().unwrap_or(0)
    }
}

/// Names the checks that failed before this command, and have not failed otherwise in it.
pub fn known_failures(project: &Project, assessment: &Assessment, ran: &RunCounts) -> Vec<String> {
    let is_known = |check: &&CheckReport| match ran.of(&check.name) {
        0 => true,
        runs => failed_alike_before(project, check, runs) == Some(true),
    };
    let with_excerpts = assessment.checks.iter().filter(|check| check.latest.excerpt.is_some());
    with_excerpts.filter(is_known).map(|check| check.name.clone()).collect()
}

fn failed_alike_before(project: &Project, check: &CheckReport, runs_ago: usize) -> Option<bool> {
    let ledger = project.state.ledger().ok()?;
    let receipts = ledger.newest_first().take(MOST_RECEIPTS_READ).map_while(Result::ok);
    let earlier = receipts
        .filter(|it| it.receipt.run().is_some_and(|run| run.start.check.name == check.name))
        .nth(runs_ago)?;
    Some(is_same_failure(&ledger.earlier_run(&earlier.link)?.report(), &check.latest))
}
