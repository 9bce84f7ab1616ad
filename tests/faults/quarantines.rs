//! `quarantine` is killed, or finds the disk full, at any moment.

use super::{
    checkout::{Before, shop},
    sweep::{Fault, Sweep},
};
use crate::proof::support::findings;

fn words(test: &str) -> [&str; 5] {
    ["quarantine", "unit", test, "--reason", "red on main"]
}

/// The day in an entry moves on at midnight.
fn without_digits(config: &str) -> String {
    config.replace(|letter: char| letter.is_ascii_digit(), "")
}

fn red_on_the_base(fault: Fault, count: usize) {
    let project = shop("", "false\n");
    project.sh("echo tax=7 >> shop.sh");
    let (before, words) = (Before::of(&project), words("t/red"));
    let sweep = Sweep::rehearse(&project, &words);
    let edited = without_digits(&project.read("harness.toml"));
    assert!(edited.contains("t/red") && edited.contains("# This comment"), "{}", sweep.rehearsal);
    sweep.strike(fault, count, |outcome| {
        before.assert_kept(&project);
        if project.read("harness.toml") == before.config {
            assert_ne!(outcome.code, Some(0));
            assert_eq!(project.verdict(), "missing");
            project.json(&words, 0);
        }
        assert_eq!(without_digits(&project.read("harness.toml")), edited);
        // An entry that was written before its evidence would be a finding.
        assert_eq!(findings(&project.json(&["verify"], 0)), "");
        before.assert_tidy(&project);
    });
}

fn broken_by_the_change(fault: Fault, count: usize) {
    let project = shop("", "true\n");
    project.sh("sed -i s/50/60/ shop.sh");
    let (before, words) = (Before::of(&project), words("t/free"));
    let sweep = Sweep::rehearse(&project, &words);
    assert!(sweep.rehearsal.stderr.contains("not seen failing"), "{}", sweep.rehearsal);
    sweep.strike(fault, count, |outcome| {
        before.assert_kept(&project);
        assert_eq!(project.read("harness.toml"), before.config, "{outcome}");
        assert_eq!(project.json(&words, 1)["error"]["code"], "passes-on-base");
        before.assert_tidy(&project);
        // Nothing that was signed may pass for the evidence of an entry that is written by hand.
        let entry = "quarantine = [{ test = 't/free', reason = 'red', until = 2999-01-31 }]\n";
        project.write("harness.toml", before.config.clone() + entry);
        assert_eq!(findings(&project.json(&["verify"], 0)), "quarantine:unit");
    });
}

#[test]
fn a_killed_quarantine_writes_its_entry_with_evidence_or_not_at_all() {
    red_on_the_base(Fault::Kill, 8);
}

#[test]
fn a_quarantine_on_a_full_disk_writes_its_entry_with_evidence_or_not_at_all() {
    red_on_the_base(Fault::FullDisk, 5);
}

#[test]
fn no_kill_quarantines_a_test_that_the_change_broke() {
    broken_by_the_change(Fault::Kill, 3);
}

#[test]
fn no_full_disk_quarantines_a_test_that_the_change_broke() {
    broken_by_the_change(Fault::FullDisk, 3);
}
