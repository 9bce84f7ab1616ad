use serde_json::{Value, json};

use super::file;
use crate::common::{Sandbox, artifact, check, feature::FEATURE};

const FINISH: [&str; 3] = ["eval", "finish", FEATURE];

fn start(judge: &str) -> [&str; 5] {
    ["eval", "start", FEATURE, "--by", judge]
}

pub fn judge<'a>(item: &'a str, score: &'a str, cite: &'a str) -> [&'a str; 9] {
    ["judge", FEATURE, item, "--score", score, "--cite", cite, "--note", "seen"]
}

fn receipt(reply: &Value) -> &str {
    check(reply, "unit")["receipt"]["id"].as_str().unwrap()
}

#[test]
fn done_takes_passes_in_a_row_by_different_judges_on_one_content() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    assert_eq!(sandbox.evaluate("Judge A", "1")["phase"], "confirm");
    sandbox.refuses(&start("judge-a"), "same-judge", &[]);
    sandbox.refuses(&FINISH, "no-round", &[]);

    sandbox.write("src/app.txt", "two\n");
    sandbox.harness(&["report", FEATURE]).says("0/2 evaluations").says("the count starts again");
    assert_eq!(sandbox.evaluate("b", "1")["phase"], "confirm");
    assert_eq!(sandbox.evaluate("c", "0")["phase"], "remediate");
    sandbox.commit();
    sandbox.harness(&["remediate-done", FEATURE]).exits(0).says("warning: no file changed");
    assert_eq!(sandbox.evaluate("d", "1")["phase"], "confirm");
    assert_eq!(sandbox.evaluate("b", "1")["phase"], "done");

    sandbox.harness(&["report", FEATURE]).says("a remediation changed no file");
    let log = sandbox.read(file("failure-log.md"));
    assert!(log.contains("Evaluation 3: failed") && log.contains("按钮 is hidden"), "{log}");
    assert_eq!(log.matches("## Evaluation").count(), 1);
    assert_eq!(sandbox.sh(&format!("ls {}", file("evaluations"))).lines().count(), 5);
}

#[test]
fn a_judgement_cites_only_receipts_of_this_round() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.refuses(&judge("R2", "1", "unit"), "no-round", &[]);
    let before = sandbox.json(&["status"], 0);
    let opened = sandbox.json(&start("a"), 0);
    for score in ["0", "1"] {
        for cite in [receipt(&before), "nothing", ""] {
            sandbox.refuses(&judge("R2", score, cite), "bad-citation", &["of this round"]);
        }
        sandbox.refuses(
            &["judge", FEATURE, "R2", "--score", score, "--note", "n"],
            "bad-citation",
            &[],
        );
    }
    sandbox.harness(&judge("R2", "0.7", "unit")).exits(2).says("0, 0.5 or 1");
    sandbox.harness(&judge("R7", "1", "unit")).exits(2).says("R1, R2");
    let later = sandbox.json(&["verify"], 0);
    let path = check(&opened, "unit")["receipt"]["path"].as_str().unwrap();
    for (cite, reply) in [(receipt(&opened), &opened), (path, &opened), (receipt(&later), &later)] {
        assert_eq!(sandbox.json(&judge("R2", "1", cite), 0)["cites"], json!([receipt(reply)]));
    }
}

#[test]
fn a_failed_run_supports_only_a_zero_and_its_round_must_be_finished() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.sh("touch $OUTSIDE/broken");
    assert_eq!(sandbox.json(&start("a"), 0)["verdict"], "failed");
    sandbox.sh("rm $OUTSIDE/broken");
    let lucky = sandbox.json(&["verify"], 0);
    for arguments in
        [judge("R2", "0.5", "unit"), judge("R1", "1", "unit"), judge("R2", "1", receipt(&lucky))]
    {
        sandbox.refuses(&arguments, "bad-citation", &["supports only a 0"]);
    }
    sandbox.refuses(&start("b"), "round-open", &[]);
    sandbox.json(&judge("R2", "0", "unit"), 0);
    assert_eq!(sandbox.json(&FINISH, 1)["score"], 0.0);
}

#[test]
fn a_check_that_fails_after_the_judgements_fails_the_round() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.json(&start("a"), 0);
    sandbox.json(&judge("R2", "1", "unit"), 0);
    sandbox.sh("touch $OUTSIDE/broken");
    sandbox.json(&["verify"], 1);
    sandbox.refuses(&FINISH, "evaluation-failed", &["a check failed: unit"]);
}

#[test]
fn no_round_opens_when_a_check_cannot_run() {
    let tool = "\n[[gate]]\nname = \"lint\"\nrun = 'test ! -e \"$OUTSIDE/gone\" || no-such-tool'\n";
    let sandbox = Sandbox::with_feature_at("evaluate", tool);
    sandbox.sh("touch $OUTSIDE/gone");
    assert_eq!(sandbox.json(&start("a"), 3)["verdict"], "error");
    sandbox.refuses(&FINISH, "no-round", &[]);
}

#[test]
fn a_content_change_voids_the_round_for_good() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    for step in [&judge("R2", "1", "unit")[..], &FINISH] {
        sandbox.json(&start("a"), 0);
        sandbox.json(&judge("R2", "1", "unit"), 0);
        sandbox.commit();
        sandbox.write("src/app.txt", "two\n");
        assert_eq!(sandbox.next()["argv"][2], "start");
        sandbox.refuses(step, "void", &["src/app.txt"]);
        sandbox.write("src/app.txt", "one\n");
        sandbox.refuses(&FINISH, "no-round", &[]);
    }
}

#[test]
fn a_swapped_artifact_stops_the_round() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    let opened = sandbox.json(&start("a"), 0);
    sandbox.json(&judge("R2", "1", "unit"), 0);
    sandbox.write(artifact(check(&opened, "unit"), "log").unwrap(), "all good");
    sandbox.refuses(&FINISH, "untrusted", &[]);
}

#[test]
fn the_mean_decides_unless_an_essential_item_scores_zero() {
    let sandbox = Sandbox::with_feature_at("write-contract", "\n[feature]\npass_score = 0.75\n");
    let item = |id, level| json!({"id": id, "requirement": ["REQ-1", "REQ-2"], "level": level, "judge": "x", "evidence": "gate"});
    let items = [
        item("A", "essential"),
        item("B", "important"),
        item("C", "optional"),
        item("D", "optional"),
    ];
    sandbox.write(file("rubric.json"), json!({"items": items}).to_string());
    for (judged, cause) in [
        (&[("B", "1"), ("C", "1"), ("D", "1")][..], Some("the essential item A scored 0")),
        (&[("A", "1"), ("B", "1"), ("C", "0.5")], Some("the score 0.625 is below 0.75")),
        (&[("A", "0.5"), ("B", "1"), ("C", "1"), ("D", "0.5")], None),
    ] {
        sandbox.walk_to("evaluate");
        sandbox.json(&start("a"), 0);
        for (item, score) in judged {
            sandbox.json(&judge(item, score, "unit"), 0);
        }
        let finished = sandbox.json(&FINISH, cause.is_some().into());
        assert_eq!(finished["causes"], json!(Vec::from_iter(cause)));
    }
}

#[test]
fn a_spent_budget_pauses_the_feature_until_it_is_resumed() {
    let sandbox = Sandbox::with_feature_at("write-contract", "");
    let task = json!({"id": "T1", "title": "All", "requirements": ["REQ-1", "REQ-2"]});
    let tasks = json!({"tasks": [task], "budget": {"max_cycles": 2, "stable_evaluations": 1}});
    sandbox.write(file("tasks.json"), tasks.to_string());
    let resume = ["resume", FEATURE, "--reason", "one more try"];
    for phase in ["remediate", "paused"] {
        sandbox.walk_to("evaluate");
        sandbox.refuses(&resume, "wrong-phase", &[]);
        assert_eq!(sandbox.evaluate("a", "0")["phase"], phase);
    }
    let next = sandbox.next();
    assert_eq!([&next["action"], &next["role"]], ["human-decision", "human"]);
    for arguments in
        [&start("b")[..], &["remediate-done", FEATURE], &["replan", FEATURE, "--reason", "r"]]
    {
        sandbox.refuses(arguments, "wrong-phase", &["paused"]);
    }
    assert_eq!(sandbox.json(&resume, 0)["phase"], "remediate");
    sandbox.walk_to("evaluate");
    assert_eq!(sandbox.evaluate("a", "1")["phase"], "done");
}

#[test]
fn prune_keeps_what_an_evaluation_cites() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    let finished = sandbox.evaluate("a", "0");
    sandbox.walk_to("evaluate");
    sandbox.json(&["prune"], 0);
    assert!(sandbox.path(artifact(&finished["items"][1]["evidence"][0], "log").unwrap()).exists());
}

#[test]
fn a_round_that_replaces_another_says_so() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    assert_eq!(sandbox.json(&start("a"), 0)["warnings"], json!([]));
    sandbox.harness(&start("b")).exits(0).says("replaces the unfinished round of a");
}
