//! The other commands that write are killed, or find the disk full, at any moment.

use super::{
    NOTING_GATE,
    sweep::{Fault, Sweep},
};
use crate::common::Sandbox;

const FAULTS: [Fault; 2] = [Fault::Kill, Fault::FullDisk];

#[test]
fn a_task_is_done_once_or_not_at_all() {
    for (fault, count) in [(Fault::Kill, 6), (Fault::FullDisk, 4)] {
        let project = Sandbox::with_gate("true");
        project.json(&["verify"], 0);
        Sweep::rehearse(&project, &["task-done", "T"]).strike(fault, count, |outcome| {
            let records = project.json(&["audit"], 0)["done_records"].clone();
            assert!(records == 1 || (records == 0 && outcome.code != Some(0)), "{outcome}");
            assert_eq!(project.verdict(), "stable");
            project.json(&["task-done", "T"], 0);
            assert_eq!(project.json(&["audit"], 0)["done_records"], 1);
            project.assert_no_litter();
        });
    }
}

#[test]
fn a_prune_that_is_cut_short_leaves_no_gap() {
    for fault in FAULTS {
        let project = Sandbox::with_gate(NOTING_GATE);
        project.json(&["verify"], 0);
        project.write("src/app.txt", "two\n");
        project.json(&["verify"], 0);
        Sweep::rehearse(&project, &["prune"]).strike(fault, 8, |_| {
            project.json(&["audit"], 0);
            assert_eq!(project.verdict(), "stable");
            project.json(&["prune"], 0);
            project.write("src/app.txt", "one\n");
            assert_eq!(project.verdict(), "stable");
        });
    }
}

#[test]
fn a_reset_that_is_cut_short_deletes_nothing_and_can_be_repeated() {
    for fault in FAULTS {
        let project = Sandbox::with_gate(NOTING_GATE);
        project.sh("touch ../broken");
        project.json(&["verify"], 1);
        project.sh("rm ../broken");
        project.json(&["verify"], 0);
        project.write(project.receipts()[0]["path"].as_str().unwrap(), "edited");
        Sweep::rehearse(&project, &["audit", "--reset"]).strike(fault, 8, |_| {
            assert_ne!(project.verdict(), "stable");
            project.json(&["audit", "--reset"], 0);
            project.harness(&["verify"]).exits(0).says("the ledger was reset");
            project.json(&["audit"], 0);
            let kept = project.sh("find .harness/evidence/set-aside -name '*.intoto.jsonl'");
            assert_eq!(kept.lines().count(), 5);
        });
    }
}
