//! The tests that a change adds, removes and edits, by their runners' names wherever a run has them.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::{comparison::Comparison, declared::Declared, lost_tests::LostTests};
use crate::{
    model::TestChanges,
    rules::{
        experiment::TouchedTest,
        suite::Suite,
        test_name::{is_in_file, source_name},
    },
};

#[derive(Default)]
pub(super) struct TouchedTests {
    pub changes: TestChanges,
    /// Each gate has the new and changed tests that it runs, or may run.
    pub of_gate: BTreeMap<String, Vec<TouchedTest>>,
}

pub(super) fn find(change: &Comparison, lost: &LostTests) -> TouchedTests {
    let (suites, declared) = (change.present.suites, &change.declared);
    let mut named: HashMap<&str, Vec<(&String, &String)>> = HashMap::new();
    for (gate, Suite { names, .. }) in
        suites.iter().filter(|_| change.diff.tests().next().is_some())
    {
        for name in names.passed.iter().chain(&names.skipped) {
            named.entry(source_name(name)).or_default().push((gate, name));
        }
    }
    let mut touched = TouchedTests::default();
    let mut locate = |test: &Declared| {
        let alike = named.get(source_name(&test.name)).into_iter().flatten();
        let mut runs = alike.filter(|(_, name)| test.is(name)).collect_vec();
        // Modules often have tests of one name, and are mostly named after their files.
        let stem =
            test.path.rsplit('/').next().and_then(|it| it.split('.').next()).unwrap_or_default();
        if runs.iter().any(|(_, name)| name.contains(stem)) {
            runs.retain(|(_, name)| name.contains(stem));
        }
        let may_run = |suite: &Suite| match &suite.names.passed_files[..] {
            [] => !suite.names.all_passed_named,
            files => files.iter().any(|file| is_in_file(file, &test.path)),
        };
        let unnamed = suites
            .iter()
            .filter(|it| runs.is_empty() && may_run(it.1))
            .map(|it| (it.0, &test.name));
        for (gate, name) in unnamed.chain(runs.iter().map(|it| **it)) {
            touched.of_gate.entry(gate.clone()).or_default().push(test.touched(name));
        }
        let names = runs.into_iter().map(|(_, name)| (*name).clone()).collect_vec();
        if names.is_empty() { vec![test.name.clone()] } else { names }
    };
    let mut added = declared.added.iter().flat_map(&mut locate).collect_vec();
    let mut changed = declared.changed.iter().flat_map(&mut locate).collect_vec();
    let mut removed = Vec::new();
    for (gate, difference) in &lost.since_base {
        removed.extend(difference.gone.iter().cloned());
        added.extend(difference.added.iter().chain(&difference.added_skipped).cloned());
        let tests =
            difference.added.iter().map(|name| TouchedTest { name: name.clone(), path: None });
        touched.of_gate.entry(gate.clone()).or_default().extend(tests);
    }
    let is_known = |test: &&Declared| removed.iter().any(|name| test.is(name));
    removed.extend(
        declared.removed.iter().filter(|it| !is_known(it)).map(|it| it.name.clone()).collect_vec(),
    );
    let is_added: HashSet<&String> = added.iter().collect();
    changed.retain(|name| !is_added.contains(name));

    let distinct = |names: Vec<String>| names.into_iter().unique().collect_vec();
    touched.changes = TestChanges {
        added: distinct(added),
        removed: distinct(removed),
        changed: distinct(changed),
    };
    for tests in touched.of_gate.values_mut() {
        *tests = tests.drain(..).unique_by(|test| test.name.clone()).collect();
    }
    touched
}
