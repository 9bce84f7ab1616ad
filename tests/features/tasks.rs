use serde_json::json;

use super::file;
use crate::common::{
    Sandbox,
    feature::{CONFIG, CRITERION, FEATURE},
};

#[test]
fn a_task_needs_stable_evidence_on_its_commit() {
    let sandbox = Sandbox::with_feature_at("implement-task", "");
    let done = ["task-done", "T1", "--feature", FEATURE];
    sandbox.refuses(&done, "not-verified", &[]);
    sandbox.write("src/app.txt", "two\n");
    sandbox.json(&["verify"], 0);
    sandbox.refuses(&done, "uncommitted", &[]);
    sandbox.refuses(&[&done[..], &["--sha", "0123abc"]].concat(), "bad-commit", &[]);
    sandbox.harness(&["task-done", "T9", "--feature", FEATURE]).exits(2).says("T1, T2");
    let commit = sandbox.commit();
    let reply = sandbox.json(&done, 0);
    assert_eq!((&reply["verdict"], &reply["next"]["task"]), (&"stable".into(), &"T2".into()));
    assert_eq!(sandbox.json(&["report", FEATURE], 0)["tasks"][0]["commit"], *commit);
    sandbox.refuses(&["eval", "start", FEATURE, "--by", "a"], "wrong-phase", &["open tasks: T2"]);
    sandbox.refuses(&["remediate-done", FEATURE], "wrong-phase", &[]);
}

#[test]
fn a_task_of_an_open_feature_is_never_standalone() {
    let sandbox = Sandbox::with_feature_at("write-contract", "");
    sandbox.prepare_step(&sandbox.next());
    sandbox.build("T1");
    sandbox.refuses(&["task-done", "T1"], "wrong-phase", &["clarify"]);
    sandbox.walk_to("implement-task");
    assert_eq!(sandbox.json(&["task-done", "t1"], 0)["feature"], FEATURE);
    assert!(!sandbox.path(".harness/done").exists());
    sandbox.json(&["task-done", "other"], 0);
    assert!(sandbox.path(".harness/done").exists());

    sandbox.json(&["new", "twin"], 0);
    sandbox.write(".harness/tasks/twin/tasks.json", sandbox.read(file("tasks.json")));
    sandbox.refuses(&["task-done", "T2"], "ambiguous-task", &["export, twin"]);
}

#[test]
fn remediation_needs_stable_evidence_too() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.evaluate("a", "0");
    sandbox.write("src/app.txt", "fixed\n");
    sandbox.commit();
    sandbox.refuses(&["remediate-done", FEATURE], "not-verified", &[]);
    sandbox.refuses(&["task-done", "T1"], "wrong-phase", &["remediate"]);
    sandbox.json(&["verify"], 0);
    let reply = sandbox.json(&["remediate-done", FEATURE], 0);
    assert_eq!((&reply["phase"], &reply["warnings"]), (&json!("evaluate"), &json!([])));
}

#[test]
fn checks_weakened_after_the_last_task_need_a_waiver_that_the_report_shows() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.write("harness.toml", CONFIG.replace("test ! -e", "true"));
    sandbox.commit();
    let finding = sandbox.json(&["eval", "start", FEATURE, "--by", "a"], 0)["findings"][0].clone();
    sandbox.run_words(&sandbox.prepare_step(&sandbox.next()), 0);
    sandbox.refuses(&["eval", "finish", FEATURE], "weakened", &["unit"]);
    let id = finding["id"].as_str().unwrap();
    sandbox.json(&["task-done", "T2", "--waive", id, "--reason", "用户同意"], 0);
    sandbox.json(&["eval", "finish", FEATURE], 0);
    assert_eq!(sandbox.json(&["report", FEATURE], 0)["waivers"][0]["reason"], "用户同意");
    sandbox.harness(&["report", FEATURE]).says("用户同意");
}

#[test]
fn each_packet_leaves_out_what_its_role_must_not_see() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.json(&["eval", "start", FEATURE, "--by", "a"], 0);
    let note = format!("Not so: {CRITERION}. It is under the footer");
    sandbox.json(&["judge", FEATURE, "R2", "--score", "0", "--cite", "unit", "--note", &note], 0);
    sandbox.json(&["eval", "finish", FEATURE], 1);
    let packets = |role| {
        let arguments = ["packet", FEATURE, "--role", role];
        [sandbox.harness(&arguments).exits(0).stdout, sandbox.json(&arguments, 0).to_string()]
    };
    for packet in packets("developer") {
        assert!(packet.contains("under the footer") && packet.contains("REQ-2"), "{packet}");
        for secret in [CRITERION, "R2 ", "essential", "rubric"] {
            assert!(!packet.contains(secret), "{secret} in {packet}");
        }
    }
    sandbox.walk_to("evaluate");
    sandbox.json(&["eval", "start", FEATURE, "--by", "b"], 0);
    let commits = sandbox.git(&["log", "--format=%h"]);
    for packet in packets("evaluator") {
        assert!(packet.contains(CRITERION) && packet.contains("unit (gate): pass"), "{packet}");
        for secret in commits.lines().chain(["under the footer", "failure-log", "verified"]) {
            assert!(!packet.contains(secret), "{secret} in {packet}");
        }
    }
    assert!(packets("evaluator")[0].contains("harness judge export R2"));
    assert!(packets("developer").iter().all(|packet| !packet.contains("R2")));
    assert!(packets("planner")[0].contains("Product overview"));
}

#[test]
fn a_budget_of_more_passes_names_the_command_that_meets_it() {
    let sandbox = Sandbox::with_feature_at("write-contract", "");
    let task = json!({"id": "T1", "title": "All", "requirements": ["REQ-1", "REQ-2"]});
    sandbox.write(
        file("tasks.json"),
        json!({"tasks": [task], "budget": {"stable_passes": 3}}).to_string(),
    );
    sandbox.walk_to("implement-task");
    sandbox.harness(&["next", FEATURE]).says("harness verify --stable 3");
    sandbox.build("T1");
    let refused = sandbox.json(&["task-done", "T1"], 1);
    assert_eq!(refused["error"]["hint"], "run: harness verify --stable 3");
    sandbox.json(&["verify", "--stable", "3"], 0);
    sandbox.json(&["task-done", "T1"], 0);
}
