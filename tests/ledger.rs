//! Tampering with the evidence, other keys, and starting anew.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::common::{Sandbox, artifact, check};

const FAILURE_LOG: &str = ".harness/evidence/failure-log.md";

/// Two passes and then a failure, with the receipts' paths in that order.
fn with_history() -> (Sandbox, Vec<String>) {
    let project = Sandbox::with_gate("echo some output; test ! -e $OUTSIDE/bad");
    project.harness(&["verify"]).exits(0);
    project.sh("touch $OUTSIDE/bad");
    project.harness(&["verify"]).exits(1);
    project.sh("rm $OUTSIDE/bad");
    let log = project.json(&["log"], 0);
    let paths = log["receipts"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|receipt| receipt["path"].as_str().unwrap().to_owned());
    (project, paths.collect())
}

pub fn edit_payload(project: &Sandbox, path: &str, from: &str, to: &str) {
    let mut envelope: Value = serde_json::from_str(&project.read(path)).unwrap();
    let payload =
        String::from_utf8(STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap();
    assert!(payload.contains(from), "{payload}");
    envelope["payload"] = STANDARD.encode(payload.replace(from, to)).into();
    project.write(path, format!("{envelope}\n"));
}

#[track_caller]
fn assert_untrusted(project: &Sandbox, named: &str) {
    for command in [&["status"][..], &["verify"], &["task-done", "T"]] {
        let reply = project.json(command, 1);
        assert_eq!(reply["verdict"], "untrusted", "{reply:#}");
        assert!(reply["problems"].to_string().contains(named), "{reply:#}");
    }
    project.harness(&["audit"]).exits(1).says(named);
}

#[test]
fn an_edited_receipt_is_untrusted() {
    for (position, from, to) in [
        (2, "\"status\":\"fail\"", "\"status\":\"pass\""),
        (0, "\"exit_code\":0", "\"exit_code\":7"),
    ] {
        let (project, receipts) = with_history();
        edit_payload(&project, &receipts[position], from, to);
        assert_untrusted(&project, &receipts[position]);
    }
}

#[test]
fn a_deleted_or_reordered_receipt_is_untrusted_with_or_without_the_index() {
    for forget in ["true", "rm -r .harness/evidence/index"] {
        for damage in [
            "rm $3",
            "rm $2",
            "mv $3 x; mv $2 $3; mv x $2",
            "cp $2 $3",
            ": > $3",
            "rm $3; mkfifo $3",
        ] {
            let (project, receipts) = with_history();
            project.sh(&format!("set -- {}; {damage}; {forget}", receipts.join(" ")));
            assert_untrusted(&project, "/chains/");
        }
    }
}

#[test]
fn a_deleted_or_rolled_back_head_is_untrusted() {
    let (project, receipts) = with_history();
    project.sh(&format!("rm {} .harness/evidence/chains/*/head", receipts[2]));
    assert_untrusted(&project, "head was deleted");

    let project = Sandbox::with_gate("test ! -e $OUTSIDE/bad");
    project.sh("$HARNESS verify; cp -R .harness/evidence/chains $OUTSIDE; touch $OUTSIDE/bad; $HARNESS verify || true");
    project.sh("rm -r .harness/evidence/chains; cp -R $OUTSIDE/chains .harness/evidence");
    assert_untrusted(&project, "rolled back");
}

#[test]
fn an_old_index_does_not_hide_a_later_failure() {
    let project = Sandbox::with_gate("test ! -e $OUTSIDE/bad");
    project.sh("$HARNESS verify; cp -R .harness/evidence/index $OUTSIDE; touch $OUTSIDE/bad; $HARNESS verify || true");
    project.sh("rm -r .harness/evidence/index; cp -R $OUTSIDE/index .harness/evidence");
    assert_eq!(project.verdict(), "failed");
}

#[test]
fn a_swapped_or_deleted_log_is_untrusted() {
    for damage in ["echo same-length > $1", "rm $1"] {
        let project = Sandbox::with_gate("echo some output");
        let first = project.json(&["verify", "--once"], 1);
        project.harness(&["verify"]).exits(0);
        let log = artifact(check(&first, "unit"), "log").unwrap();
        project.sh(&format!("set -- {log}; {damage}"));
        assert_untrusted(&project, log);
    }
}

#[test]
fn damage_that_only_an_audit_reads_is_untrusted_from_then_on() {
    let (project, receipts) = with_history();
    project.write("src/app.txt", "two");
    project.harness(&["verify", "--stable", "20"]).exits(0);
    project.sh(&format!("rm {}", receipts[0]));
    project.harness(&["audit"]).exits(1);
    assert_untrusted(&project, &receipts[0]);
}

#[test]
fn a_reset_sets_the_broken_ledger_aside_and_says_so_until_the_next_task_is_done() {
    let (project, receipts) = with_history();
    project.harness(&["audit", "--reset"]).exits(0).says("nothing was set aside");
    assert_eq!(project.verdict(), "failed");
    project.sh(&format!("rm {}", receipts[2]));
    let reset = project.json(&["audit", "--reset"], 0);
    let kept = receipts[0].replace(".harness/evidence", reset["set_aside"].as_str().unwrap());
    assert!(project.path(kept).is_file());
    assert_eq!(project.verdict(), "missing");
    project.harness(&["show", "1"]).exits(0).says("was deleted");
    project.harness(&["verify"]).exits(0).says("the ledger was reset");
    project.harness(&["task-done", "T"]).exits(0).says("the ledger was reset");
    assert_eq!(project.json(&["status"], 0)["notes"], json!([]));
    project.harness(&["audit"]).exits(0);
}

#[test]
fn the_failure_log_holds_failures_only_and_an_audit_reports_any_edit() {
    let (project, receipts) = with_history();
    let log = project.read(FAILURE_LOG);
    assert_eq!(log.matches("\n## ").count(), 1);
    assert!(log.contains(&receipts[2]) && log.contains("exit code: 1"), "{log}");
    for edited in [
        log.replace("exit code: 1", "exit code: 0"),
        format!("{log}\n## fixed it\n"),
        format!("{log}fixed"),
        format!("ok\n{log}"),
        String::new(),
    ] {
        project.write(FAILURE_LOG, edited);
        project.harness(&["audit"]).exits(1).says("failure-log.md was edited");
    }
    project.write(FAILURE_LOG, log.replace('\n', "\r\n"));
    project.harness(&["audit"]).exits(0);
}

#[test]
fn another_keys_receipts_count_only_once_it_is_trusted() {
    let mut project = Sandbox::with_gate("test ! -e $OUTSIDE/bad");
    project.sh("$HARNESS verify; $HARNESS key show --pem > $OUTSIDE/first.pem");
    project.set_env("HARNESS_HOME", project.outside("second"));
    assert_eq!(project.verdict(), "missing");
    project.harness(&["status"]).says("harness key trust");
    project.harness(&["audit"]).exits(0);
    project.sh("$HARNESS key trust $OUTSIDE/first.pem");
    project.harness(&["task-done", "T"]).exits(0).says("trusted key");

    project.sh("touch $OUTSIDE/bad; $HARNESS verify || true; $HARNESS key show --pem > $OUTSIDE/second.pem");
    assert_eq!(project.verdict(), "failed");
    project.set_env("HARNESS_HOME", project.outside("home/harness"));
    assert_eq!(project.verdict(), "stable");
    project.sh("$HARNESS key trust $OUTSIDE/second.pem");
    assert_eq!(project.verdict(), "failed");
    project.harness(&["audit"]).exits(0);
}

#[test]
fn a_home_that_cannot_be_written_gives_a_workspace_key_that_the_claim_names() {
    let mut project = Sandbox::with_gate("true");
    // No user, not even root, can make a folder below a file.
    project.write(project.outside("file"), "");
    project.set_env("HARNESS_HOME", project.outside("file/harness"));
    project.harness(&["verify"]).exits(0).says("workspace key");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.set_env("HARNESS_HOME", project.outside("writable"));
    project.harness(&["task-done", "T"]).exits(0).says("workspace key");

    project.sh(
        "umask 022; git add -f .harness/evidence; git commit -qm planted; git clone -q . ../clone",
    );
    project.root = project.outside("clone");
    assert_eq!(project.verdict(), "missing");
}

#[test]
fn a_key_from_the_environment_signs_and_reaches_no_gate() {
    let mut project = Sandbox::with_gate("test -z \"${HARNESS_SIGNING_KEY:-}\"");
    let key = project.sh("openssl genpkey -algorithm ed25519");
    project.set_env("HARNESS_SIGNING_KEY", &key);
    assert_eq!(project.json(&["verify"], 0)["signers"][0]["source"], "environment");
    assert!(!project.outside("home/harness/signing-key.pem").exists());
}

#[test]
fn a_gate_that_deletes_the_evidence_is_an_error_that_says_so() {
    let project = Sandbox::with_gate("test -e $OUTSIDE/ran && git clean -fdxq; touch $OUTSIDE/ran");
    project.harness(&["verify"]).exits(3).says("git clean -fdx -e .harness");
    assert_eq!(project.verdict(), "missing");
    project.harness(&["audit"]).exits(0);
}
