//! What version 1 stored opens in every later version. Add golden files; never regenerate one.

use serde_json::{Value, json};

use crate::common::{Sandbox, artifact, check, repository_path};

const CONTENT: &str = "blake3:7f85887d95443bb9d9483cd4f2a3b11a5538dd4d23930f8e97ed17faf912b0ed";

/// The golden project, committed, with the throwaway key that signed its ledger.
fn golden_ledger() -> Sandbox {
    golden_project("golden/ledger-v1/project")
}

fn golden_project(fixture: &str) -> Sandbox {
    let project = Sandbox::folder();
    project.copy_fixture(fixture);
    let key = repository_path("fixtures/golden/ledger-v1/home/signing-key.pem");
    project.write(project.outside("home/harness/signing-key.pem"), std::fs::read(key).unwrap());
    project.sh("git init -q; git add . ':!.harness/evidence'; git commit -qm golden");
    project
}

fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn every_key_of_the_config_is_still_read() {
    let project = Sandbox::folder();
    project.copy_fixture("golden/config-v1");
    let checks = &project.json(&["status"], 1)["checks"];
    assert_eq!(each(checks, "name"), ["build", "unit", "orders", "home", "new-order"]);
    assert_eq!(each(checks, "required"), [1, 3, 2, 3, 1]);
}

#[test]
fn the_ledger_gives_its_verdict_with_or_without_its_index() {
    for script in [":", "rm -r .harness/evidence/index"] {
        let project = golden_ledger();
        project.sh(script);
        let status = project.json(&["status"], 0);
        assert_eq!(status["content"], CONTENT);
        assert_eq!(each(&status["checks"], "streak"), [2, 1, 1]);
        assert_eq!(each(&status["waivers"], "reason"), ["prices now vary"; 2]);
        let unit = check(&status, "unit");
        assert_eq!(unit["tests"], json!({"passed": 2, "failed": 0, "skipped": 1, "flaky": 0}));
        assert_eq!(unit["excused"], "the database was down");
        assert!(project.path(artifact(check(&status, "home"), "screenshot").unwrap()).exists());
    }
}

#[test]
fn every_kind_of_receipt_is_whole_and_can_be_shown() {
    let project = golden_ledger();
    let audit = project.json(&["audit"], 0);
    assert_eq!([&audit["receipts"], &audit["artifacts"], &audit["done_records"]], [15, 18, 1]);
    let receipts = project.json(&["log"], 0)["receipts"].clone();
    let word = |receipt: &Value| receipt.get("status").unwrap_or(&receipt["entry"]).to_string();
    let words: Vec<String> = receipts.as_array().unwrap().iter().rev().map(word).collect();
    assert_eq!(
        words.join(" ").replace('"', ""),
        "reset error void void interrupted fail pass fallback prune fail excuse pass pass pass pass"
    );
    for id in each(&receipts, "id") {
        project.harness(&["show", id.as_str().unwrap()]).exits(0).says(id.as_str().unwrap());
    }
    project.harness(&["show", project.sh("ls .harness/done/*").trim()]).exits(0).says("TASK-1");
    project.harness(&["flaky"]).exits(0).says("exports orders");
}

#[test]
fn new_runs_continue_the_chain_its_open_run_and_its_failure_log() {
    let mut project = golden_ledger();
    let failures = project.read(".harness/evidence/failure-log.md");
    project.set_env("FAULT", "fail");
    project.json(&["verify", "--only", "unit"], 1);
    let newest = project.json(&["log", "-n", "2"], 0);
    assert_eq!(each(&newest["receipts"], "status"), ["fail", "interrupted"]);
    assert!(project.read(".harness/evidence/failure-log.md").starts_with(&failures));
    assert_eq!(project.json(&["audit"], 0)["receipts"], 17);
}

#[test]
fn the_done_record_alone_is_still_the_baseline() {
    let project = golden_ledger();
    project.sh("rm -r .harness/evidence; echo '# edited' >> harness.toml");
    assert_eq!(project.json(&["status"], 1)["findings"], json!([]));
    project.write("harness.toml", project.read("harness.toml").replace("./test.sh", "true"));
    assert_eq!(each(&project.json(&["status"], 1)["findings"], "id").len(), 1);
}

/// Version 1 bound these runs to all of the config and to every baseline.
#[test]
fn evidence_with_inputs_and_baselines_goes_on_counting() {
    let mut project = golden_project("golden/ledger-v1/inputs");
    assert_eq!(each(&project.json(&["status"], 0)["checks"], "streak"), [2, 2, 2]);
    let gates = ["verify", "--only", "whole,narrow"];
    assert_eq!(each(&project.json(&gates, 0)["checks"], "streak"), [3, 3]);

    // A failure under the new hash is not undone by going back to the old one.
    project.sh("echo '# edited' >> harness.toml");
    project.set_env("FAULT", "fail");
    project.json(&gates, 1);
    project.git(&["checkout", "harness.toml"]);
    assert_eq!(each(&project.json(&["status"], 1)["checks"], "status"), ["pass", "fail", "pass"]);
}

#[test]
fn experiments_a_quarantine_and_a_review_open_from_the_ledger_the_record_and_the_bundle() {
    let project = golden_project("golden/proof-v1/project");
    let entries = each(&project.json(&["log"], 0)["receipts"], "entry");
    assert_eq!(
        entries,
        ["experiment", "experiment", "experiment", "run", "quarantine", "experiment"]
    );
    assert_eq!(project.json(&["audit"], 0)["done_records"], 1);
    assert_eq!(check(&project.json(&["status"], 0), "unit")["quarantined"], json!(["rounding"]));
    let record = project.sh("ls .harness/done/*");
    project.harness(&["show", record.trim(), "--json"]).exits(0).says(r#""kind":"old-tests""#);

    project.sh("$HARNESS key show --pem >../key.pem");
    let bundle = repository_path("fixtures/golden/proof-v1/bundle.tar.gz");
    let reply =
        project.json(&["bundle", "verify", bundle.to_str().unwrap(), "--key", "../key.pem"], 0);
    assert_eq!(each(&reply["review"]["experiments"], "result"), ["passes", "fails", "fails"]);
    assert_eq!(reply["review"]["uncovered"], json!([{"path": "src/shop.sh", "lines": [[2, 2]]}]));
    assert_eq!(each(&reply["waivers"], "reason"), ["shipping now costs 5"]);
}

#[test]
fn a_cited_probe_with_its_warning_and_events_that_came_together_open() {
    let project = golden_project("golden/probe-v1");
    project.json(&["audit"], 0);
    assert_eq!(each(&project.json(&["log"], 0)["receipts"], "entry"), ["probe", "run", "run"]);
    project.harness(&["show", "3"]).exits(0).says("[leaked-value]").says("marked-200x150.png");
    let report = project.json(&["report", "cart"], 0);
    assert_eq!((&report["phase"], &report["open_questions"]), (&json!("remediate"), &json!(0)));
    let cited = &report["evaluations"][0]["items"][0]["evidence"][0];
    assert_eq!(cited["probe"], "page / at 200x150");
    assert_eq!(each(&cited["warnings"], "id"), ["leaked-value"]);
}

#[test]
fn a_note_of_install_still_gives_the_settings_back() {
    let project = Sandbox::folder();
    project.copy_fixture("golden/installed-v1");
    project.harness(&["uninstall", "claude-code"]).exits(0);
    assert_eq!(project.read(".claude/settings.json"), "{\"model\":\"opus\",\"hooks\":{}}\n");
}
