//! `verify` is killed, or finds the disk full, at any moment.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::{
    NOTING_GATE,
    sweep::{Fault, Sweep},
};
use crate::common::{Outcome, Sandbox, check, wait_until};

const WEB: &str = r#"
[[server]]
name = "web"
run = "sleep 600 & python3 -m http.server --bind 127.0.0.1 --directory src $PORT"
timeout = "2m"

[[page]]
name = "home"
path = "/"
timeout = "2m"
expect_text = ["Orders"]

[[request]]
name = "file"
path = "/app.txt"
timeout = "2m"
"#;

/// `earlier` are the receipts from before the run that ended in `outcome`.
fn assert_recovers(project: &Sandbox, earlier: &[Value], outcome: &Outcome) {
    let status = project.harness(&["status", "--json"]).json();
    assert!(status["verdict"].as_str().is_some_and(|verdict| verdict != "untrusted"), "{status:#}");
    let receipts = project.receipts();
    assert!(receipts.starts_with(earlier));
    let announced = outcome.stderr.lines().filter(|line| line.starts_with("ran ")).count();
    let finished = receipts.iter().filter(|receipt| receipt["status"] != "interrupted").count();
    assert!(finished >= earlier.len() + announced, "a finished run has no receipt\n{outcome}");
    for reported in status["checks"].as_array().unwrap() {
        let own = receipts.iter().rev().filter(|receipt| receipt["name"] == reported["name"]);
        let passes = own.take_while(|receipt| receipt["status"] == "pass").count();
        assert!(reported["streak"].as_u64().unwrap() <= passes as u64, "{status:#}");
        assert!(status["verdict"] != "stable" || passes >= 2, "{status:#}");
    }
    project.json(&["audit"], 0);

    project.sh("rm -f ../broken ../hang");
    assert_eq!(project.json(&["verify"], 0)["verdict"], "stable");
    assert!(project.receipts().starts_with(&receipts));
    project.json(&["audit"], 0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.assert_nothing_runs();
}

fn first_verify(fault: Fault, count: usize) {
    let project = Sandbox::with_gate(NOTING_GATE);
    Sweep::rehearse(&project, &["verify", "--verbose"]).strike(fault, count, |outcome| {
        let status = project.harness(&["status", "--json"]).json();
        let streak = check(&status, "unit")["streak"].as_u64().unwrap();
        assert!(streak <= project.noted("passed") as u64, "{status:#}");
        assert!(outcome.code != Some(0) || status["verdict"] == "stable", "{status:#}");
        assert_recovers(&project, &[], outcome);
    });
}

#[test]
fn a_first_verify_may_be_killed_at_any_point() {
    first_verify(Fault::Kill, 40);
}

#[test]
fn a_kill_before_the_evidence_ignores_itself_leaves_nothing_to_commit() {
    let project = Sandbox::with_gate(NOTING_GATE);
    let sweep = Sweep::rehearse(&project, &["verify", "--verbose"]);
    let outcome = sweep.kill_at_first_write_in(".harness/evidence/");
    project.assert_no_litter();
    assert_recovers(&project, &[], &outcome);
}

#[test]
fn a_first_verify_may_find_the_disk_full_at_any_point() {
    first_verify(Fault::FullDisk, 20);
}

fn failure_after_stable(fault: Fault, count: usize) {
    let project = Sandbox::with_gate(NOTING_GATE);
    project.json(&["verify"], 0);
    let earlier = project.receipts();
    project.sh("rm ../started; touch ../broken");
    Sweep::rehearse(&project, &["verify", "--verbose"]).strike(fault, count, |outcome| {
        assert!(project.noted("started") == 0 || project.verdict() != "stable", "{outcome}");
        let has_failed = project.receipts().iter().any(|receipt| receipt["status"] == "fail");
        assert_recovers(&project, &earlier, outcome);
        let required = check(&project.json(&["status"], 0), "unit")["required"].clone();
        assert_eq!(required, if has_failed { 4 } else { 2 });
    });
}

#[test]
fn no_kill_hides_a_failure_behind_earlier_passes() {
    failure_after_stable(Fault::Kill, 30);
}

#[test]
fn no_full_disk_hides_a_failure_behind_earlier_passes() {
    failure_after_stable(Fault::FullDisk, 20);
}

#[test]
fn a_file_that_cannot_be_written_whole_is_an_error_and_no_pass() {
    for (kibibytes, file) in
        [(0, ".gitignore"), (1, "head"), (2, ".intoto.jsonl"), (64, "unit.log")]
    {
        let project = Sandbox::with_gate(if file == "unit.log" { "seq 200000" } else { "true" });
        let limited = format!("trap '' XFSZ; ulimit -f {kibibytes}; exec \"$HARNESS\" verify");
        let outcome = Outcome::of(project.command("bash").args(["-c", &limited]));
        let outcome = outcome.exits(3).says("cannot write").says(file);
        assert_ne!(project.verdict(), "stable");
        assert_recovers(&project, &[], &outcome);
    }
}

#[test]
fn no_descendant_of_a_gate_survives_a_kill() {
    let hang = r#"test -e "$OUTSIDE/hang" || exit 0; trap '' TERM; echo >> "$OUTSIDE/started"; sleep 600 & setsid sleep 600 & wait"#;
    let gates = ["unit", "lint"]
        .map(|name| format!("[[gate]]\nname = \"{name}\"\nrun = {}\n", Value::from(hang)));
    let mut random = fastrand::Rng::with_seed(29);
    for _ in 0..10 {
        let project = Sandbox::with_config(&gates.concat());
        project.sh("touch ../hang");
        let mut verify = project.start(&["verify", "--verbose", "--jobs", "2"]);
        wait_until("a gate has started", || project.noted("started") > 0);
        std::thread::sleep(Duration::from_millis(random.u64(..40)));
        verify.kill().unwrap();
        let outcome = verify.wait_with_output().unwrap().into();
        project.assert_nothing_runs();
        assert_recovers(&project, &[], &outcome);
    }
}

fn site() -> Sandbox {
    let mut project = Sandbox::with_config(WEB);
    project
        .write("src/index.html", "<!doctype html><title>Shop</title><h1>Orders</h1><p>None yet.");
    project.commit();
    project.sh("mkdir ../tmp");
    project.set_env("TMPDIR", project.outside("tmp"));
    project
}

#[test]
fn no_server_or_browser_survives_a_kill_while_runs_are_recorded() {
    let project = site();
    let sweep = Sweep::rehearse(&project, &["verify", "--verbose"]);
    assert_eq!(sweep.rehearsal.code, Some(0), "{}", sweep.rehearsal);
    sweep.strike(Fault::Kill, 8, |outcome| assert_recovers(&project, &[], outcome));
}

#[test]
fn no_server_or_browser_survives_a_kill_while_they_start_or_work() {
    let started = Instant::now();
    site().json(&["verify"], 0);
    let whole = started.elapsed();
    let mut random = fastrand::Rng::with_seed(29);
    for _ in 0..8 {
        let project = site();
        let mut verify = project.start(&["verify", "--verbose", "--stable", "1000"]);
        std::thread::sleep(whole.mul_f64(random.f64()));
        verify.kill().unwrap();
        let outcome = verify.wait_with_output().unwrap().into();
        project.assert_nothing_runs();
        assert_recovers(&project, &[], &outcome);
    }
}
