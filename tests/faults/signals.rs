//! A signal ends `verify` in good order, and closed output ends nothing.

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{HARNESS, Outcome, Sandbox, check, wait_until};

const HANGS_ON_SECOND_RUN: &str = r#"echo >> "$OUTSIDE/started"; test "$(wc -l < "$OUTSIDE/started")" != 2 || { sleep 600 & sleep 600; }"#;

#[test]
fn a_signal_ends_the_gate_and_keeps_the_finished_runs() {
    for signal in [Signal::INT, Signal::TERM, Signal::QUIT] {
        let project = Sandbox::with_gate(HANGS_ON_SECOND_RUN);
        let verify = project.start(&["verify", "--json"]);
        wait_until("the second run has started", || project.noted("started") == 2);
        kill_process(Pid::from_child(&verify), signal).unwrap();
        let outcome = Outcome::from(verify.wait_with_output().unwrap());
        assert_eq!(outcome.exits(128 + signal.as_raw()).json()["error"]["code"], "interrupted");
        project.assert_nothing_runs();
        let statuses: Vec<_> = project.receipts().iter().map(|run| run["status"].clone()).collect();
        assert_eq!(statuses, ["pass", "interrupted"]);
        assert_eq!(check(&project.json(&["verify"], 0), "unit")["required"], 2);
    }
}

#[test]
fn a_signal_ends_the_wait_for_another_verify_and_leaves_that_one_alone() {
    let project = Sandbox::with_gate(
        r#"echo >> "$OUTSIDE/started"; until test -e "$OUTSIDE/go"; do sleep 0.05; done"#,
    );
    let first = project.start(&["verify"]);
    wait_until("the gate has started", || project.noted("started") == 1);
    let said = std::fs::File::create(project.outside("said")).unwrap();
    let mut second = project.command(HARNESS).arg("verify").stderr(said).spawn().unwrap();
    wait_until("the second waits", || project.read("../said").contains("waiting for another"));
    kill_process(Pid::from_child(&second), Signal::TERM).unwrap();
    assert_eq!(second.wait().unwrap().code(), Some(143));
    project.sh("touch ../go");
    Outcome::from(first.wait_with_output().unwrap()).exits(0);
}

#[test]
fn output_that_nobody_reads_changes_neither_the_evidence_nor_the_exit_code() {
    for (run, code, verdict) in [("seq 100000", 0, "stable"), ("seq 100000; false", 1, "failed")] {
        let project = Sandbox::with_gate(run);
        for arguments in [&["verify", "--verbose"][..], &["verify", "--json"], &["status"]] {
            let (_, unread) = std::io::pipe().unwrap();
            let mut piped = project.command(HARNESS);
            piped.args(arguments).stdout(unread.try_clone().unwrap()).stderr(unread);
            Outcome::of(&mut piped).exits(code);
            let mut closed = project.command("bash");
            closed.args(["-c", "exec \"$0\" \"$@\" <&- >&- 2>&-", HARNESS]).args(arguments);
            Outcome::of(&mut closed).exits(code);
        }
        assert_eq!(project.verdict(), verdict);
        project.json(&["audit"], 0);
    }
}

#[test]
fn output_to_a_full_disk_is_an_error_and_the_runs_are_kept() {
    let project = Sandbox::with_gate("true");
    Outcome::of(project.command("bash").args(["-c", "\"$HARNESS\" verify --json > /dev/full"]))
        .exits(3)
        .says("cannot write the output");
    assert_eq!(project.verdict(), "stable");
}
