//! Follows failing tests from run to run, to tell one that was fixed from one that was removed.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::{
    evidence::history::FailingTests,
    model::{Observation, Status, TestNames},
    rules::test_name::{file_of, is_same_test, source_name},
    worktree::{self, Repository, Snapshot},
};

/// More failures than this are a broken build, not tests to look for one by one.
const MAX_SOUGHT: usize = 1000;

/// The source in which tests' names are looked for.
#[derive(Clone, Copy)]
pub struct TestSource<'a>(pub &'a Repository, pub &'a Snapshot);

/// Fills in the names that only this moment's source and history can give.
pub(super) fn annotate(source: TestSource, failing: &FailingTests, run: &mut Observation) {
    let all_passed = run.outcome.status() == Status::Pass && run.measured.tests.is_some();
    let names = &mut run.measured.details.names;
    names.recovered = recovered(source, failing, names, all_passed);
    let failed = names.failed.iter().take(MAX_SOUGHT).collect_vec();
    let passed = by_source_name(&failed, &names.passed);
    let namesakes = failed.iter().map(|&name| {
        let alike = passed[source_name(name)].iter().filter(|other| is_same_test(name, other));
        (name.clone(), alike.map(|&other| other.clone()).collect_vec())
    });
    names.passed_namesakes = namesakes.filter(|(_, alike)| !alike.is_empty()).collect();
    // Where passing tests are named, their absence tells all, and no source has to be read.
    if !names.all_passed_named || names.passed.is_empty() {
        names.failed_in_source = in_source(source, failed);
    }
}

/// Gives those of the failing tests that passed in a run. Where the run does not name its passes,
/// a test that was in the source must still be there, in a file that ran.
pub fn recovered(
    source: TestSource,
    failing: &FailingTests,
    names: &TestNames,
    all_passed: bool,
) -> Vec<String> {
    if failing.is_empty() {
        return Vec::new();
    }
    let otherwise: HashSet<&String> = names.failed.iter().chain(&names.skipped).collect();
    let sought = failing.keys().filter(|name| !otherwise.contains(name)).collect_vec();
    let passed = by_source_name(&sought, &names.passed);
    let (named, mut unnamed): (Vec<&String>, Vec<&String>) = sought.into_iter().partition(|name| {
        let alike = passed[source_name(name)].iter().filter(|other| is_same_test(name, other));
        let mut alike = alike.collect_vec();
        for namesake in &failing[*name].namesakes {
            alike.iter().position(|other| **other == namesake).map(|at| alike.swap_remove(at));
        }
        !alike.is_empty()
    });
    let mut recovered: Vec<String> = named.into_iter().cloned().collect();
    if all_passed && !names.all_passed_named {
        let has_run = |file: &str| names.passed_files.iter().any(|passed| passed == file);
        unnamed.retain(|name| names.passed_files.is_empty() || file_of(name).is_none_or(has_run));
        let (sought, untraceable): (Vec<&String>, Vec<&String>) =
            unnamed.into_iter().partition(|name| failing[*name].in_source);
        recovered.extend(untraceable.into_iter().cloned());
        recovered.extend(in_source(source, sought));
    }
    recovered
}

/// Has an entry for each of `sought`, with the passes whose source could be spelled the same.
fn by_source_name<'a>(
    sought: &[&'a String],
    passed: &'a [String],
) -> HashMap<&'a str, Vec<&'a String>> {
    let mut alike: HashMap<_, _> = sought.iter().map(|it| (source_name(it), Vec::new())).collect();
    for name in passed.iter().take_while(|_| !sought.is_empty()) {
        alike.entry(source_name(name)).and_modify(|alike| alike.push(name));
    }
    alike
}

pub fn in_source(TestSource(repository, snapshot): TestSource, names: Vec<&String>) -> Vec<String> {
    let phrases: Vec<&str> = names.iter().map(|name| source_name(name)).collect();
    let found = worktree::mentions(repository, snapshot, &phrases);
    names.into_iter().zip(found).filter(|(_, found)| *found).map(|(name, _)| name.clone()).collect()
}
