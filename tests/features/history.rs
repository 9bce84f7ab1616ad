//! The events: merged, cloned, raced, edited, and written by an earlier release.

use std::process::Stdio;

use serde_json::json;

use super::{evaluation::judge, file};
use crate::common::{
    HARNESS, Sandbox,
    feature::{FEATURE, MODULES},
};

/// Does one thing here and another in a second worktree, and merges the two.
fn in_two_worktrees(sandbox: &mut Sandbox, work: impl Fn(&Sandbox, usize)) {
    sandbox.commit();
    sandbox.sh("git worktree add -q -b side $OUTSIDE/side");
    let main = sandbox.root.clone();
    for (index, root) in [sandbox.outside("side"), main].into_iter().enumerate() {
        sandbox.root = root;
        work(sandbox, index);
        sandbox.commit();
    }
    sandbox.git(&["merge", "-q", "--no-edit", "side"]);
    sandbox.json(&["audit"], 0);
}

#[test]
fn two_worktrees_finish_different_tasks_and_merge() {
    let mut sandbox = Sandbox::with_feature_at("implement-task", "");
    in_two_worktrees(&mut sandbox, |sandbox, index| {
        let task = ["T1", "T2"][index];
        sandbox.build(task);
        assert_eq!(sandbox.json(&["task-done", task], 0)["phase"], "implement");
    });
    assert_eq!(sandbox.next()["action"], "evaluate");
    sandbox.walk_to("none");
}

#[test]
fn questions_asked_in_two_worktrees_keep_their_answers() {
    let mut sandbox = Sandbox::with_feature_at("clarify", "");
    in_two_worktrees(&mut sandbox, |sandbox, index| {
        let input = sandbox.input(&json!([{"module": MODULES[index], "question": MODULES[index]}]));
        sandbox.json(&["clarify", "ask", FEATURE, "--file", &input], 0);
        sandbox
            .json(&["clarify", "answer", FEATURE, "Q1", "--words", &format!("answer {index}")], 0);
    });
    assert_eq!(
        sandbox.json(&["clarify", "show", FEATURE], 0)["missing_modules"],
        json!(MODULES[2..])
    );
    sandbox.walk_to("write-contract");
    let answers = sandbox.read(file("clarification/answers.md"));
    assert!(
        answers.contains("goals\n\n```text\nanswer 0")
            && answers.contains("users\n\n```text\nanswer 1")
    );
}

#[test]
fn a_merge_leaves_answers_under_their_questions_and_an_edit_is_still_found() {
    let mut sandbox = Sandbox::with_feature_at("clarify", "");
    in_two_worktrees(&mut sandbox, |sandbox, index| {
        let input =
            sandbox.input(&json!([{"module": "quality", "question": format!("Side {index}?")}]));
        sandbox.json(&["clarify", "ask", FEATURE, "--file", &input], 0);
        sandbox.json(&["clarify", "answer", FEATURE, "Q1", "--words", &format!("{index}")], 0);
    });
    for name in ["answers.md", "quality-expectations.md"] {
        let path = file(&format!("clarification/{name}"));
        let (by_git, tidied) =
            (sandbox.git(&["show", &format!("HEAD:{path}")]), sandbox.read(&path));
        for (text, side) in [&by_git, &tidied].into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
            assert!(text.contains(&format!("Side {side}?\n\n```text\n{side}\n```\n")), "{text}");
        }
        assert!(tidied.contains("## Q1\n") && tidied.contains("## Q2\n"), "{tidied}");
    }
    assert!(sandbox.read(file("clarification/questions.md")).contains("[answered] Q2: Side"));
    sandbox.sh(&format!("echo 'And Excel' >> {}", file("clarification/answers.md")));
    sandbox.harness(&["audit"]).exits(1).says("answers.md was edited");
}

#[test]
fn failures_of_two_worktrees_each_keep_their_entry() {
    let mut sandbox = Sandbox::with_feature_at("evaluate", "");
    in_two_worktrees(&mut sandbox, |sandbox, index| drop(sandbox.evaluate(["a", "b"][index], "0")));
    let log = sandbox.read(file("failure-log.md"));
    let entries = log.split("\n## ").skip(1);
    assert_eq!(entries.filter(|entry| entry.contains("- Cause:")).count(), 2, "{log}");
}

#[test]
fn a_failure_in_one_worktree_outweighs_a_pass_in_another() {
    let mut sandbox = Sandbox::with_feature_at("confirm-evaluation", "");
    in_two_worktrees(&mut sandbox, |sandbox, index| drop(sandbox.evaluate("b", ["0", "1"][index])));
    assert_eq!(sandbox.next()["action"], "remediate");
}

#[test]
fn syncs_in_two_worktrees_merge() {
    let mut sandbox = Sandbox::with_feature_at("sync-overview", "");
    in_two_worktrees(&mut sandbox, |sandbox, index| {
        let line = ["Clerks", "Auditors"][index];
        let input =
            sandbox.input(&json!({"changes": [{"section": "users", "op": "add", "line": line}]}));
        sandbox.json(&["overview", "sync", FEATURE, "--file", &input], 0);
    });
    sandbox.harness(&["packet", FEATURE, "--role", "planner"]).says("- Clerks").says("- Auditors");
}

#[test]
fn a_teammate_goes_on_from_a_crlf_clone_with_evidence_of_their_own() {
    let mut sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.evaluate("a", "0");
    sandbox.walk_to("evaluate");
    sandbox.json(&["eval", "start", FEATURE, "--by", "a"], 0);
    sandbox.commit();
    let first_key = sandbox.json(&["key", "show"], 0)["key_id"].clone();
    sandbox.sh("git clone -q -c core.autocrlf=true . $OUTSIDE/clone");
    sandbox.root = sandbox.outside("clone");
    sandbox.set_env("HARNESS_HOME", sandbox.outside("teammate"));
    assert!(sandbox.read(file("prd.md")).contains("\r\n"));
    sandbox.json(&["audit"], 0);
    sandbox.json(&judge("R2", "1", "unit"), 1);
    sandbox.walk_to("none");
    let report = sandbox.json(&["report", FEATURE], 0);
    assert_eq!(report["claims"][0]["signer"], first_key);
    assert_eq!(report["evaluations"][2]["signer"], sandbox.json(&["key", "show"], 0)["key_id"]);
    sandbox.json(&["audit"], 0);
}

#[test]
fn a_round_is_judged_only_where_its_receipts_are() {
    let mut sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.json(&["eval", "start", FEATURE, "--by", "a"], 0);
    sandbox.json(&judge("R2", "1", "unit"), 0);
    sandbox.set_env("HARNESS_HOME", sandbox.outside("teammate"));
    sandbox.refuses(&["eval", "finish", FEATURE], "not-verified", &["does not trust"]);
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    let writers = MODULES.map(|module| {
        let path = sandbox.outside(module);
        sandbox.write(&path, json!([{"module": module, "question": module}]).to_string());
        let mut command = sandbox.command(HARNESS);
        command
            .args(["clarify", "ask", FEATURE, "--file"])
            .arg(path)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    writers.into_iter().for_each(|mut writer| assert!(writer.wait().unwrap().success()));
    let questions = sandbox.read(file("clarification/questions.md"));
    assert!(
        (1..=12).all(|number| questions.contains(&format!("[blocking] Q{number}:"))),
        "{questions}"
    );
}

#[test]
fn audit_finds_each_edit_and_restore_undoes_it() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.evaluate("a", "0");
    for (edit, problem, stops_work) in [
        ("echo 'All is well' >> failure-log.md", "failure-log.md was edited", false),
        ("echo 'Passed' > $(ls evaluations/*)", "was edited", false),
        ("rm evaluations/*", "is missing", false),
        ("echo 'And Excel' >> clarification/answers.md", "answers.md was edited", false),
        ("rm done/T1.*", "is missing", true),
        ("rm events/*-locked-*", "is missing", true),
        ("rm events/*-evaluated-* evaluations/* failure-log.md", "is missing", true),
        ("cp events/*-started-* $(ls events/*-judged-*)", "is missing", true),
        ("echo '{}' > $(ls events/*-judged-*)", "is not a DSSE envelope", true),
    ] {
        sandbox.sh(&format!("cd {}; {edit}", file("")));
        sandbox.harness(&["audit"]).exits(1).says(problem);
        sandbox.refuses(&["report", FEATURE], "untrusted", &[problem]);
        if stops_work {
            sandbox.refuses(&["remediate-done", FEATURE], "untrusted", &[problem]);
            assert_eq!(sandbox.next()["action"], "human-decision");
        }
        assert_eq!(sandbox.json(&["report", FEATURE, "--restore"], 0)["phase"], "remediate");
        sandbox.json(&["audit"], 0);
    }
}

#[test]
fn events_on_another_branch_or_in_a_stash_are_not_lost() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.commit();
    sandbox.evaluate("a", "0");
    for leave in [
        "git stash -qu",
        "git stash pop -q; git switch -qc side; git add -A; git commit -qm x; git switch -q main",
    ] {
        sandbox.sh(leave);
        assert_eq!(sandbox.next()["action"], "evaluate");
        sandbox.json(&["audit"], 0);
    }
}

#[test]
fn the_golden_history_still_opens() {
    let sandbox = Sandbox::folder();
    sandbox.copy_fixture("golden/feature-v1");
    sandbox.json(&["audit"], 0);
    let report = sandbox.json(&["report", FEATURE], 0);
    assert_eq!([&report["phase"], &report["next"]["action"]], ["done", "none"]);
    assert_eq!(report["evaluations"][0]["causes"][0], "the essential item R2 scored 0");
    assert_eq!(report["evaluations"].as_array().unwrap().len(), 3);
    assert_eq!(report["tasks"][1]["status"], "done");
    sandbox.harness(&["packet", FEATURE, "--role", "evaluator"]).exits(0).says("不要截断");
}

#[test]
fn audit_checks_features_without_the_config_and_says_when_git_stops_it() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.evaluate("a", "0");
    sandbox.write("harness.toml", "[[gate");
    sandbox.json(&["audit"], 0);
    sandbox.write(file("failure-log.md"), "All is well\n");
    sandbox.harness(&["audit"]).exits(1).says("failure-log.md was edited");
    sandbox.write(".git/config", "[broken");
    sandbox.harness(&["audit"]).exits(3).says("the features were not audited");
}
