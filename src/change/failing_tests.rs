//! Finds the tests that were seen failing, and went away without passing.

use super::{attribution::took, comparison::Comparison, diff::read_present};
use crate::{
    evidence::history::{FailingTest, FailingTests},
    rules::{
        suite::{Suite, SuiteDifference},
        test_name::{file_of, is_in_file, is_spelled_in},
    },
    run::failing,
};

/// Gives the tests that failed in an earlier run and are not known to pass now.
pub(super) fn not_recovered(
    change: &Comparison,
    gate: &str,
    difference: &SuiteDifference,
    before: &Suite,
) -> Vec<String> {
    let (now, mut gone) = (&change.present.suites[gate], difference.failing_unnamed.clone());
    // One that has passed since is like any other passing test, and may be renamed.
    let failing = change.present.ledger.history().failing.get(gate);
    gone.retain(|name| failing.is_some_and(|failing| failing.contains_key(name)));
    if !now.names.all_passed_named {
        let test = |name: &String| FailingTest {
            in_source: before.names.failed_in_source.contains(name),
            ..FailingTest::default()
        };
        let failing: FailingTests = gone.iter().map(|name| (name.clone(), test(name))).collect();
        let recovered =
            failing::recovered(change.present.source(), &failing, &now.names, now.counts.is_some());
        gone.retain(|name| !recovered.contains(name));
    }
    gone
}

/// Gives the tests that failed during this task, committed or not, and that no gate accounts for now.
pub(super) fn seen_failing(change: &Comparison, gate: &str, now: &Suite) -> Vec<String> {
    let Comparison { present, base, .. } = *change;
    let mut failing = present.ledger.history().failing.get(gate).cloned().unwrap_or_default();
    failing.retain(|name, FailingTest { head, order, .. }| {
        let is_signed_since =
            base.records.iter().any(|it| Some(&it.commit) == head.as_ref() && it.order > *order);
        let mut heads =
            base.commits.iter().map(|it| &it.id).chain(base.tips.iter().map(|it| &it.commit));
        heads.any(|it| Some(it) == head.as_ref())
            && !is_signed_since
            && !now.names.skipped.contains(name)
            && !now.names.quarantined.contains(name)
    });
    // The passing run may be older than the failure, when an edit has been undone.
    for (other, Suite { names, counts }) in present.suites {
        let all_passed = other == gate && counts.is_some();
        for name in failing::recovered(present.source(), &failing, names, all_passed) {
            failing.remove(&name);
        }
    }
    failing.into_keys().collect()
}

pub(super) fn is_in_base(Comparison { diff, present, .. }: &Comparison, name: &str) -> bool {
    let changed = |file: &str| diff.files.iter().any(|it| is_in_file(file, &it.name));
    let Some(file) = file_of(name).filter(|file| !changed(file)) else { return took(diff, name) };
    let path = present.project.worktree.repository.root_prefix() + file;
    let bytes = read_present(present.project, path.as_bytes()).unwrap_or_default();
    is_spelled_in(name, &String::from_utf8_lossy(&bytes))
}
