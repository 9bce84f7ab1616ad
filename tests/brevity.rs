//! What an agent reads, on both streams, says each thing once.

use crate::common::Sandbox;

const CONFIG: &str = "stable_passes = 3\n[[gate]]\nname = \"unit\"\nrun = \"sh check.sh\"\n";

fn said(project: &Sandbox, arguments: &[&str]) -> String {
    let outcome = project.harness(arguments);
    outcome.stdout + &outcome.stderr
}

fn fail_with(project: &Sandbox, message: &str) {
    let script =
        format!("echo 1..1; echo not ok 1 - adds; echo \"# {message} after $$ms\"; exit 1");
    project.write("check.sh", script);
}

#[test]
fn a_pass_gives_its_counts_once() {
    let project = Sandbox::with_config(CONFIG);
    project.write("check.sh", "echo 1..1; echo ok 1 - adds");
    let text = said(&project, &["verify"]);
    assert_eq!(text.matches("1 passed").count(), 1, "{text}");
    let verbose = said(&project, &["verify", "--once", "--verbose"]);
    assert!(verbose.contains("ran unit: pass, 1 passed"), "{verbose}");
}

#[test]
fn a_failure_is_printed_in_full_until_it_is_known() {
    let project = Sandbox::with_config(CONFIG);
    fail_with(&project, "got 2");
    let first = said(&project, &["verify"]);
    assert!(first.contains("got 2"), "{first}");
    assert_eq!(first.matches("adds").count(), 1, "{first}");

    project.write("notes.txt", "an edit that changes nothing");
    for command in [&["verify"][..], &["status"], &["task-done", "T1"]] {
        let text = said(&project, command);
        assert!(text.contains("test: adds") && !text.contains("got 2"), "{text}");
        assert_eq!(text.matches("run: harness verify").count(), 1, "{text}");
        let receipt = text.split("harness show ").nth(1).unwrap().lines().next().unwrap();
        assert!(said(&project, &["show", receipt]).contains("got 2"));
    }
    let reply = project.json(&["verify"], 1);
    assert!(reply["checks"][0]["excerpt"].as_str().unwrap().contains("got 2"));

    fail_with(&project, "got 4");
    assert!(said(&project, &["verify"]).contains("got 4"));
}
