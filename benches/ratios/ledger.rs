//! The cost of a long history.

use std::{fs, path::Path, process::Command};

use crate::{
    command,
    common::{HARNESS, Outcome, Sandbox},
    status,
    support::in_turn,
};

/// The receipts of the project's own gate, which end each ledger.
const LATEST: usize = 10;
const REQUESTS: usize = 45;
const PASSES: usize = 2;

pub fn long() {
    let (long, short) = (with_receipts(100_000), with_receipts(LATEST));
    for (name, work) in [("status", status as fn(&Sandbox) -> Command), ("task-done", task_done)] {
        in_turn(101, || work(&long), || work(&short)).print(
            &format!("`{name}` with 100,000 receipts"),
            "10 receipts",
            1.5,
        );
    }
}

fn task_done(project: &Sandbox) -> Command {
    let _ = fs::remove_dir_all(project.path(".harness/done"));
    command(project, HARNESS, &["task-done", "TASK-1"])
}

/// The long one takes minutes to make, so each is kept in the build folder for the next run.
fn with_receipts(count: usize) -> Sandbox {
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("receipts-{count}"));
    let mut project = Sandbox::folder();
    project.root = kept.join("project");
    project.set_env("HARNESS_HOME", kept.join("home"));
    if !kept.join("complete").exists() {
        let _ = fs::remove_dir_all(&kept);
        fill(&project, count);
        project.sh("sync; touch ../complete");
    }
    assert_eq!(project.json(&["audit"], 0)["receipts"], count);
    project
}

/// harness writes every receipt. The history is of requests to its own file server, which start no
/// process, with two passes on each content as in daily use.
fn fill(project: &Sandbox, count: usize) {
    project.write("harness.toml", crate::config("true", ""));
    project.write("src/app.txt", "one\n");
    project.git(&["init", "-q"]);
    project.commit();
    let requests = (0..REQUESTS)
        .map(|number| format!("[[request]]\nname = \"request-{number}\"\npath = \"/app.txt\"\n"));
    let server =
        format!("stable_passes = {PASSES}\n[[server]]\nname = \"web\"\nstatic = \"src\"\n");
    project.write("harness.toml", server + &requests.collect::<String>());
    for edit in 0..(count - LATEST) / (REQUESTS * PASSES) {
        project.write("src/app.txt", format!("edit {edit}\n"));
        // Without the syncs, which would take most of the time.
        Outcome::of(&mut command(project, "eatmydata", &[HARNESS, "verify"])).exits(0);
    }
    project.git(&["checkout", "-q", "."]);
    project.json(&["verify", "--stable", &LATEST.to_string()], 0);
}
