//! Each step of a feature happens wholly or not at all, whatever cuts it short.

use std::collections::BTreeSet;

use serde_json::Value;

use super::sweep::{Fault, Sweep};
use crate::common::{
    Sandbox,
    feature::{CONFIG, FEATURE},
};

/// What `next` says, or null before the feature exists.
fn due(project: &Sandbox) -> [Value; 3] {
    let next = project.harness(&["next", FEATURE, "--json"]).json();
    assert!(next["error"].is_null() || next["error"]["code"] == "no-feature", "{next:#}");
    ["phase", "argv", "reason"].map(|field| next[field].clone())
}

/// Leaves the step taken.
fn sweep_step(project: &Sandbox, words: &[String], fault: Fault, count: usize) {
    let before = due(project);
    let sweep = Sweep::rehearse(project, words);
    let after = due(project);
    assert_ne!(before, after, "{}", sweep.rehearsal);
    sweep.strike(fault, count, |outcome| {
        project.json(&["audit"], 0);
        if due(project) == before && outcome.code != sweep.rehearsal.code {
            project.run_words(words, sweep.rehearsal.code.unwrap());
            project.json(&["audit"], 0);
        }
        assert_eq!(due(project), after, "{outcome}");
        project.assert_no_litter();
    });
}

/// Through a failed evaluation and its remedy to the overview, with faults in each kind of step.
fn walk(fault: Fault, count: usize) {
    let project = Sandbox::with_config(CONFIG);
    sweep_step(&project, &["new", FEATURE].map(String::from), fault, count);
    let mut swept = BTreeSet::new();
    while let next = project.next()
        && next["action"] != "none"
    {
        let mut words = project.prepare_step(&next);
        let kind = words.iter().take(2).filter(|word| !word.starts_with('T'));
        let kind = kind.fold(next["phase"].to_string(), |kind, word| kind + word);
        if !swept.insert(kind) {
            project.run_words(&words, 0);
            continue;
        }
        if words[0] == "judge" && next["phase"] == "evaluate" {
            let score = words.iter().position(|word| word == "--score").unwrap() + 1;
            words[score] = "0".into();
        }
        sweep_step(&project, &words, fault, count);
    }
    assert_eq!(swept.len(), 13, "{swept:#?}");
    let replan = ["replan", FEATURE, "--reason", "more formats"];
    sweep_step(&project, &replan.map(String::from), fault, count);
}

#[test]
fn every_step_of_a_feature_may_be_killed() {
    walk(Fault::Kill, 7);
}

#[test]
fn every_step_of_a_feature_may_find_the_disk_full() {
    walk(Fault::FullDisk, 3);
}
