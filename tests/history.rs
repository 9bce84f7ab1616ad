//! `log`, `show`, `flaky` and `prune`.

use serde_json::json;

use crate::common::{Sandbox, artifact, check};

#[test]
fn log_lists_newest_first_and_show_takes_an_id_or_a_path() {
    let project = Sandbox::with_config(
        "[[gate]]\nname = 'lint'\nrun = 'true'\n[[gate]]\nname = 'unit'\nrun = 'echo the cause; exit 4'\n",
    );
    project.harness(&["log"]).exits(0).says("no receipts");
    let verify = project.json(&["verify"], 1);
    let receipt = &check(&verify, "unit")["receipt"];
    let log = project.json(&["log"], 0);
    assert_eq!(
        (&log["receipts"][0]["id"], &log["receipts"][1]["name"]),
        (&receipt["id"], &json!("lint"))
    );
    for filter in [&["log", "--failed"][..], &["log", "--check", "unit"], &["log", "-n", "1"]] {
        assert_eq!(project.json(filter, 0)["receipts"], json!([log["receipts"][0]]));
    }
    for name in [&receipt["id"], &receipt["path"]] {
        project
            .harness(&["show", name.as_str().unwrap()])
            .exits(0)
            .says("exit 4")
            .says("| the cause");
    }
    project.harness(&["show", "2-000000000000"]).exits(2).says("harness log");
}

#[test]
fn flaky_names_only_tests_that_passed_and_failed_on_one_content() {
    let project = Sandbox::with_gate("python3 -B -m unittest -v");
    let tests = |broken: &str| {
        let sometimes = "self.assertFalse(os.path.exists(os.environ['OUTSIDE'] + '/bad'))";
        format!(
            "import os, unittest\nclass T(unittest.TestCase):\n  def test_sometimes(self): {sometimes}\n  def test_broken(self): {broken}\n"
        )
    };
    project.write("test_app.py", tests("self.fail()"));
    project.harness(&["verify"]).exits(1);
    project.write("test_app.py", tests("pass"));
    project.harness(&["verify"]).exits(0);
    assert_eq!(project.json(&["flaky"], 0)["flaky"], json!([]));
    project.sh("touch $OUTSIDE/bad");
    project.harness(&["verify"]).exits(1);
    let flaky = project.json(&["flaky"], 0)["flaky"].as_array().unwrap().clone();
    assert_eq!((flaky.len(), &flaky[0]["passed"], &flaky[0]["failed"]), (1, &json!(2), &json!(1)));
    assert!(flaky[0]["test"].as_str().unwrap().contains("test_sometimes"));
}

/// Verifies this content, and returns its latest log.
fn log_of(project: &Sandbox, content: &str) -> std::path::PathBuf {
    project.write("src/app.txt", content);
    project.commit();
    project.path(artifact(check(&project.json(&["verify"], 0), "unit"), "log").unwrap())
}

#[test]
fn prune_keeps_what_is_cited_or_current_and_leaves_the_ledger_whole() {
    let project = Sandbox::with_gate("echo output");
    let cited = log_of(&project, "cited");
    project.harness(&["task-done", "T"]).exits(0);
    let (old, current) = (log_of(&project, "old"), log_of(&project, "current"));
    assert_eq!(project.json(&["prune", "--older-than", "1d"], 0)["runs"], 0);
    assert_eq!(project.json(&["prune", "--dry-run"], 0)["runs"], 2);
    assert!(old.exists());
    assert_eq!(project.json(&["prune"], 0)["runs"], 2);
    assert_eq!([cited.exists(), old.exists(), current.exists()], [true, false, true]);
    project.harness(&["log"]).exits(0).says("pruned");

    project.write("src/app.txt", "old");
    assert_eq!(project.verdict(), "stable");
    assert_eq!(project.json(&["prune"], 0)["runs"], 2);
    project.harness(&["audit"]).exits(0);
    std::fs::remove_file(cited).unwrap();
    project.harness(&["audit"]).exits(1).says("was deleted");
}

#[test]
fn artifacts_past_the_limit_are_pruned_oldest_first() {
    let project = Sandbox::with_config(
        "max_evidence_mib = 1\nstable_passes = 1\n[[gate]]\nname = 'unit'\nrun = 'seq 40000'\n",
    );
    let logs = ["a", "b", "c", "d", "e"].map(|content| log_of(&project, content));
    assert_eq!(logs.map(|log| log.exists()), [false, false, false, true, true]);
    project.harness(&["audit"]).exits(0);
}
