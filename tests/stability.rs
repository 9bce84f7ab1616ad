//! Streaks, penalties and excuses.

use serde_json::{Value, json};

use crate::common::{HARNESS, Sandbox, check, wait_until};

/// Fails while `$OUTSIDE/bad` exists, and can't run while `$OUTSIDE/down` does.
fn switchable() -> Sandbox {
    Sandbox::with_config(
        "[[gate]]\nname = 'unit'\nrun = 'test ! -e $OUTSIDE/bad'\nprecondition = 'test ! -e $OUTSIDE/down'\n",
    )
}

fn fail_once(project: &Sandbox) {
    project.sh("touch $OUTSIDE/bad");
    assert_eq!(project.json(&["verify"], 1)["verdict"], "failed");
    project.sh("rm $OUTSIDE/bad");
}

/// Streak, requirement and failures.
fn standing(reply: &Value) -> [u64; 3] {
    ["streak", "required", "failures"].map(|field| check(reply, "unit")[field].as_u64().unwrap())
}

#[test]
fn streaks_survive_between_invocations() {
    let project = switchable();
    assert_eq!(project.verdict(), "missing");
    let first = project.json(&["verify", "--once"], 1);
    assert_eq!((&first["verdict"], standing(&first)), (&json!("unstable"), [1, 2, 0]));
    assert_eq!(standing(&project.json(&["verify", "--once"], 0)), [2, 2, 0]);
}

#[test]
fn a_failure_doubles_the_requirement_on_that_content() {
    let project = switchable();
    fail_once(&project);
    project.json(&["verify", "--once"], 1);
    let second = project.json(&["verify", "--once"], 1);
    assert_eq!((&second["verdict"], standing(&second)), (&json!("unstable"), [2, 4, 1]));
    assert_eq!(project.json(&["task-done", "T"], 1)["error"]["code"], "not-verified");
    project.harness(&["verify"]).exits(0).says("stable 4/4; failed before");
}

#[test]
fn a_failure_after_stable_passes_ends_the_streak() {
    let project = switchable();
    project.harness(&["verify"]).exits(0);
    fail_once(&project);
    assert_eq!(standing(&project.json(&["status"], 1)), [0, 4, 1]);
}

#[test]
fn fixing_the_code_costs_no_penalty() {
    let project = switchable();
    fail_once(&project);
    project.write("src/app.txt", "fixed");
    assert_eq!(standing(&project.json(&["verify"], 0)), [2, 2, 0]);
}

#[test]
fn a_flake_keeps_its_requirement_across_edits_until_it_is_once_met() {
    let project = switchable();
    fail_once(&project);
    project.json(&["verify", "--once"], 1);
    project.write("src/app.txt", "a comment");
    assert_eq!(standing(&project.json(&["verify", "--once"], 1)), [1, 4, 0]);
    assert_eq!(standing(&project.json(&["verify"], 0))[0], 4);
    project.write("src/app.txt", "more");
    assert_eq!(standing(&project.json(&["verify"], 0)), [2, 2, 0]);
}

#[test]
fn an_excuse_clears_the_penalty_on_the_record_and_is_no_pass() {
    let project = switchable();
    assert_eq!(
        project.json(&["excuse", "unit", "--reason", "why"], 1)["error"]["code"],
        "nothing-to-excuse"
    );
    fail_once(&project);
    project.harness(&["excuse", "unti", "--reason", "why"]).exits(2).says("\"unit\"");
    project.harness(&["excuse", "unit", "--reason", " "]).exits(2);
    project.harness(&["excuse", "unit", "--reason", "the database was down"]).exits(0);
    assert_eq!(project.verdict(), "failed");
    project.harness(&["verify"]).exits(0).says("stable 2/2").says("the database was down");
    project.harness(&["audit"]).exits(0);
}

#[test]
fn an_error_is_neither_a_pass_nor_a_failure() {
    let project = switchable();
    project.json(&["verify", "--once"], 1);
    project.sh("touch $OUTSIDE/down");
    let error = project.json(&["verify"], 3);
    assert_eq!((&error["verdict"], standing(&error)), (&json!("error"), [1, 2, 0]));
    project.sh("rm $OUTSIDE/down");
    assert_eq!(standing(&project.json(&["verify", "--once"], 0)), [2, 2, 0]);
}

#[test]
fn stable_raises_for_one_call_and_never_lowers() {
    let project = switchable();
    assert_eq!(standing(&project.json(&["verify", "--stable", "1"], 0)), [2, 2, 0]);
    assert_eq!(standing(&project.json(&["verify", "--stable", "5"], 0)), [5, 5, 0]);
    assert_eq!(standing(&project.json(&["status"], 0)), [5, 2, 0]);
    project.harness(&["verify", "--stable", "0"]).exits(2);
}

#[test]
fn a_killed_run_ends_the_streak_with_no_penalty() {
    let project =
        Sandbox::with_gate("if test -e $OUTSIDE/hang; then touch $OUTSIDE/started; sleep 600; fi");
    project.harness(&["verify"]).exits(0);
    project.sh("touch $OUTSIDE/hang");
    let mut child = project.command(HARNESS).arg("verify").spawn().unwrap();
    wait_until("the gate has started", || project.outside("started").exists());
    assert_eq!(
        project.verdict(),
        "stable",
        "status neither waits nor takes a running check for a killed one"
    );
    project.harness(&["verify", "--wait", "0s"]).exits(3).says("another `harness verify`");
    child.kill().unwrap();
    child.wait().unwrap();
    project.sh("rm $OUTSIDE/hang");
    let status = project.json(&["status"], 1);
    assert_eq!(
        (&status["verdict"], &check(&status, "unit")["status"], standing(&status)),
        (&json!("unstable"), &json!("interrupted"), [0, 2, 0])
    );
    assert_eq!(standing(&project.json(&["verify"], 0)), [2, 2, 0]);
    project.harness(&["log"]).exits(0).says("interrupted");
}
