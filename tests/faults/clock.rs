//! No rule rests on the clock.

use super::NOTING_GATE;
use crate::common::{HARNESS, Outcome, Sandbox};

/// Runs harness with its clock moved by this offset. Files keep their real times.
fn shifted(project: &Sandbox, offset: &str, arguments: &[&str]) -> Outcome {
    let mut command = project.command("faketime");
    command.env("NO_FAKE_STAT", "1").args(["--exclude-monotonic", "-f", offset, HARNESS]);
    Outcome::of(command.args(arguments))
}

#[test]
fn a_failure_after_the_clock_jumps_back_is_still_the_latest_run() {
    let project = Sandbox::with_gate(NOTING_GATE);
    shifted(&project, "+400d", &["verify"]).exits(0);
    project.sh("touch ../broken");
    shifted(&project, "-400d", &["verify"]).exits(1);
    let receipts = project.receipts();
    assert!(receipts[2]["recorded"].as_str() < receipts[1]["recorded"].as_str());
    assert_eq!(project.verdict(), "failed");
    project.sh("rm -r .harness/evidence/index");
    assert_eq!(project.verdict(), "failed");
    project.json(&["audit"], 0);
}

#[test]
fn a_done_record_after_the_clock_jumps_back_is_still_the_baseline() {
    let project = Sandbox::with_gate("true");
    let finish = |offset: &str, task: &str| {
        project.commit();
        shifted(&project, offset, &["verify"]).exits(0);
        shifted(&project, offset, &["task-done", task])
    };
    finish("+400d", "first").exits(0);
    project.sh("echo 'stable_passes = 3' >> harness.toml");
    finish("-400d", "second").exits(0);
    project.sh("sed -i /stable_passes/d harness.toml");
    finish("-800d", "third").exits(1).says("demand less");
}

#[test]
fn writes_are_seen_whichever_way_the_clock_is_off() {
    for offset in ["-400d", "+400d"] {
        let project = Sandbox::with_gate("test ! -e ../edit || echo more >> src/app.txt");
        shifted(&project, offset, &["verify"]).exits(0);
        project
            .sh("touch -r src/app.txt ../old; echo two > src/app.txt; touch -r ../old src/app.txt");
        shifted(&project, offset, &["status"]).exits(1).says("stale");
        project.sh("echo one > src/app.txt; touch ../edit");
        shifted(&project, offset, &["verify"]).exits(1).says("void");
    }
}

#[test]
fn a_report_counts_when_the_clock_jumps_back_during_its_run() {
    let mut project = Sandbox::with_config(
        "[[gate]]\nname = 'unit'\njunit = 'report.xml'\nrun = 'echo +0 > ../clock; cp ../suite report.xml'\n",
    );
    project.write("../suite", r#"<testsuite><testcase name="exports"/></testsuite>"#);
    project.write("../clock", "+400d");
    project.set_env("FAKETIME_TIMESTAMP_FILE", project.outside("clock"));
    project.set_env("FAKETIME_NO_CACHE", "1");
    project.sh(
        r#"faketime --exclude-monotonic -f +0 env -u FAKETIME NO_FAKE_STAT=1 "$HARNESS" verify"#,
    );
    let first = &project.receipts()[0];
    assert!(first["recorded"].as_str() < first["started"].as_str(), "{first:#}");
}
