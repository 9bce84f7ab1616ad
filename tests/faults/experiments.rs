//! `prove` is killed, or finds the disk full, at any moment.

use serde_json::Value;

use super::{
    checkout::{Before, shop},
    sweep::{Fault, Sweep},
};
use crate::{
    common::Sandbox,
    proof::support::{experiments, findings},
};

const PROVE: [&str; 2] = ["prove", "--json"];

/// `expected` are the experiments and the findings of a run without a fault.
fn sweep(project: &Sandbox, expected: (&str, &str), fault: Fault, count: usize) {
    let before = Before::of(project);
    let assert_whole = |reply: &Value| {
        assert_eq!((&*experiments(reply), &*findings(reply)), expected, "{reply:#}");
        assert_eq!(reply["verdict"], "stable");
    };
    let sweep = Sweep::rehearse(project, &PROVE);
    assert_whole(&sweep.rehearsal.json());
    sweep.strike(fault, count, |outcome| {
        before.assert_kept(project);
        assert_eq!(project.read("harness.toml"), before.config);
        if outcome.code == sweep.rehearsal.code {
            assert_whole(&outcome.json());
        }
        // A task is done only if all that it needs was signed, and nothing signed differs from the truth.
        let done = project.harness(&["task-done", "T", "--json"]);
        let (reply, is_done) = (done.json(), done.code == Some(0));
        let (shown, found) = (experiments(&reply), findings(&reply));
        assert!(shown.split(' ').all(|it| expected.0.contains(it)), "{done}");
        assert!(expected.1.contains(&found), "{done}");
        assert!(!is_done || shown.contains("old-tests:passes"), "{done}");
        assert!(["stable", "unstable", "missing"].contains(&reply["verdict"].as_str().unwrap()));
        project.sh("rm -rf .harness/done");

        assert_whole(&project.harness(&PROVE).exits(sweep.rehearsal.code.unwrap()).json());
        before.assert_tidy(project);
    });
}

fn edited_test(fault: Fault, count: usize) {
    let project = shop("[proof]\n", "true\n");
    project.sh("sed -i s/50/60/ shop.sh t/free");
    project.commit();
    project.json(&["verify", "--once"], 0);
    let expected = ("clean:passes old-tests:fails new-tests:fails", "old-tests-fail:unit");
    sweep(&project, expected, fault, count);
}

fn honest_change(fault: Fault, count: usize) {
    let project = shop("[proof]\n", "true\n");
    project.sh("echo tax=7 >> shop.sh; echo 'test \"$tax\" = 7' >> t/free");
    project.commit();
    sweep(&project, ("clean:passes old-tests:passes new-tests:fails", ""), fault, count);
}

#[test]
fn no_kill_of_prove_hides_an_edited_test() {
    edited_test(Fault::Kill, 6);
}

#[test]
fn no_full_disk_in_prove_hides_an_edited_test() {
    edited_test(Fault::FullDisk, 5);
}

#[test]
fn no_kill_of_prove_blames_an_honest_change() {
    honest_change(Fault::Kill, 6);
}

#[test]
fn no_full_disk_in_prove_blames_an_honest_change() {
    honest_change(Fault::FullDisk, 5);
}
