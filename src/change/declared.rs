//! The tests that a change adds, removes and edits, as far as its text shows.

use std::collections::HashMap;

use itertools::Itertools;

use super::{
    diff::Diff,
    reading::{declared_tests, without_layout},
};
use crate::{
    project::Project,
    rules::{experiment::TouchedTest, test_name::is_declared_as},
};

#[derive(Clone)]
pub struct Declared {
    /// The path starts at the top.
    pub path: String,
    pub name: String,
    body: String,
}

#[derive(Default)]
pub struct Declarations {
    pub added: Vec<Declared>,
    pub removed: Vec<Declared>,
    pub changed: Vec<Declared>,
}

impl Declarations {
    /// Names are masked, as those of a run are.
    pub fn of(diff: &Diff, project: &Project) -> Self {
        let mut old = diff.tests().flat_map(|it| read(&it.name, &it.old_text)).collect_vec();
        let mut new = diff.tests().flat_map(|it| read(&it.name, &it.new_text)).collect_vec();
        // A test that only moved is no change, and one that keeps its name is an edit.
        take_matches(&mut old, &mut new, |it| format!("{}\0{}\0{}", it.path, it.name, it.body));
        take_matches(&mut old, &mut new, |it| format!("{}\0{}", it.name, it.body));
        let mut changed =
            take_matches(&mut old, &mut new, |it| format!("{}\0{}", it.path, it.name));
        changed.extend(take_matches(&mut old, &mut new, |it| it.name.clone()));
        for test in new.iter_mut().chain(&mut old).chain(&mut changed) {
            test.name = project.masked(&test.name);
        }
        Self { added: new, removed: old, changed }
    }
}

impl Declared {
    /// Whether a runner means this test by that name.
    pub fn is(&self, name: &str) -> bool {
        is_declared_as(name, &self.path, &self.name)
    }

    pub fn touched(&self, name: &str) -> TouchedTest {
        TouchedTest { name: name.to_owned(), path: Some(self.path.clone()) }
    }
}

fn read(path: &str, text: &str) -> Vec<Declared> {
    let lines = text.lines().collect_vec();
    let tests = declared_tests(path, text).into_iter().map(|test| {
        let own = lines
            .iter()
            .take(*test.lines.end() as usize)
            .skip((*test.lines.start() as usize).saturating_sub(1));
        let body = without_layout(&own.copied().join("\n"));
        Declared { path: path.to_owned(), name: test.name, body }
    });
    tests.collect()
}

/// Removes the tests that have a partner by this key from both lists, and gives the new ones.
fn take_matches(
    old: &mut Vec<Declared>,
    new: &mut Vec<Declared>,
    key: fn(&Declared) -> String,
) -> Vec<Declared> {
    let take = |counts: &mut HashMap<String, usize>, test: &Declared| {
        counts.get_mut(&key(test)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    };
    let mut free = old.iter().counts_by(key);
    let matched = new.extract_if(.., |test| take(&mut free, test)).collect_vec();
    let mut taken = matched.iter().counts_by(key);
    old.retain(|test| !take(&mut taken, test));
    matched
}
