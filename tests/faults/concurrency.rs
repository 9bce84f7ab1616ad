//! Several commands at once in one work tree.

use std::process::Child;

use crate::common::{Outcome, Sandbox};

const FAILS_BESIDE_ANOTHER: &str =
    r#"mkdir "$OUTSIDE/busy"; echo >> "$OUTSIDE/started"; sleep 0.05; rmdir "$OUTSIDE/busy""#;

/// Reads the verdict and audits for as long as they run, then asserts that each has succeeded.
fn watch(project: &Sandbox, mut commands: Vec<Child>) {
    while commands.iter_mut().any(|command| command.try_wait().unwrap().is_none()) {
        let verdict = project.verdict();
        assert!(["missing", "stale", "unstable", "stable"].contains(&&*verdict), "{verdict}");
        project.json(&["audit"], 0);
    }
    for command in commands {
        Outcome::from(command.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn eight_first_verifies_take_turns_with_one_key_and_lose_no_run() {
    let project = Sandbox::with_gate(FAILS_BESIDE_ANOTHER);
    watch(&project, (0..8).map(|_| project.start(&["verify"])).collect());
    let audit = project.json(&["audit"], 0);
    assert_eq!(project.noted("started"), 9);
    assert_eq!(audit["receipts"], 9);
    assert_eq!(audit["untrusted_keys"], serde_json::json!([]));
}

#[test]
fn eight_verifies_if_stale_do_the_work_once() {
    let project = Sandbox::with_gate(FAILS_BESIDE_ANOTHER);
    watch(&project, (0..8).map(|_| project.start(&["verify", "--if-stale"])).collect());
    assert_eq!(project.noted("started"), 2);
}

#[test]
fn eight_tasks_done_at_once_each_have_their_record() {
    let project = Sandbox::with_gate("true");
    project.json(&["verify"], 0);
    watch(
        &project,
        (0..8).map(|task| project.start(&["task-done", &format!("T{task}")])).collect(),
    );
    assert_eq!(project.json(&["audit"], 0)["done_records"], 8);
}

#[test]
fn a_prune_that_is_under_way_is_no_damage() {
    let project = Sandbox::with_gate("echo output");
    let script = r#"for edit in {1..8}; do echo $edit > src/app.txt; "$HARNESS" verify --stable 4; "$HARNESS" prune; done &> /dev/null"#;
    watch(&project, vec![project.command("bash").args(["-ec", script]).spawn().unwrap()]);
}
