//! Each test's own command pauses harness once, so the pause falls within a run.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{gate, start, state};
use crate::common::{Outcome, Sandbox, check, wait_until};

/// Sends this signal to harness, and succeeds, only the first time.
const PAUSE: &str = r#"mkdir "$OUTSIDE/paused" 2>/dev/null || exit 1
until test -s "$OUTSIDE/harness"; do sleep 0.05; done
kill -$1 $(cat "$OUTSIDE/harness")"#;
const PAST_TIMEOUT: Duration = Duration::from_millis(5500);

fn project(config: &str) -> Sandbox {
    let project = Sandbox::with_config(config);
    project.write("pause.sh", PAUSE);
    project.commit();
    project
}

/// Lets harness go on once `meanwhile` has returned.
fn with_pause(project: &Sandbox, arguments: &[&str], meanwhile: impl FnOnce()) -> Outcome {
    let harness = start(project, arguments);
    project.write("../harness", harness.id().to_string());
    wait_until("harness is stopped", || state(project, "harness") == Some('T'));
    meanwhile();
    std::thread::sleep(Duration::from_millis(300));
    kill_process(Pid::from_child(&harness), Signal::CONT).unwrap();
    harness.wait_with_output().unwrap().into()
}

/// Oldest first.
fn statuses(project: &Sandbox) -> Vec<Value> {
    let log = project.json(&["log", "-n", "0"], 0);
    log["receipts"].as_array().unwrap().iter().rev().map(|run| run["status"].clone()).collect()
}

#[test]
fn ctrl_z_pauses_the_gate_its_daemons_and_its_timeout() {
    let run =
        "echo $$ > ../gate; rm -f ../daemon; setsid sh -c 'echo $$ > ../daemon; exec sleep 600' &
               until test -s ../daemon; do sleep 0.05; done
               sh pause.sh TSTP || true; until test -e ../go; do sleep 0.05; done";
    let project = project(&gate("unit", run, "timeout = '5s'"));
    let outcome = with_pause(&project, &["verify"], || {
        for process in ["gate", "daemon"] {
            wait_until("it is stopped", || matches!(state(&project, process), Some('T' | 'D')));
        }
        project.write("../go", "");
        std::thread::sleep(PAST_TIMEOUT);
        assert!(state(&project, "gate").is_some());
    });
    outcome.exits(0);
    assert_eq!(statuses(&project), ["pass", "pass"]);
}

#[test]
fn a_run_that_fails_after_a_pause_is_repeated_and_costs_no_penalty() {
    let floods = "if sh pause.sh STOP; then head -c 9000000 /dev/zero; sleep 600; fi";
    let fails = "if sh pause.sh STOP; then sleep 1; exit 1; fi";
    for run in [floods, fails] {
        let project =
            project(&gate("unit", &format!("echo $$ > ../gate; {run}"), "timeout = '5s'"));
        let has_ended = || wait_until("the gate has ended", || state(&project, "gate").is_none());
        let outcome = with_pause(&project, &["verify", "--json"], has_ended).exits(0);
        assert_eq!(check(&outcome.says("was paused").json(), "unit")["required"], 2);
        assert_eq!(statuses(&project), ["interrupted", "pass", "pass"]);
    }
}

#[test]
fn a_gate_that_hangs_times_out_despite_a_pause() {
    for signal in ["STOP", "TSTP"] {
        let run = format!("sh pause.sh {signal} || true; sleep 600");
        let project = project(&gate("unit", &run, "timeout = '2s'"));
        let reply = with_pause(&project, &["verify", "--json"], || {}).exits(1).json();
        assert_eq!(check(&reply, "unit")["reason"], "timeout");
        assert_eq!(statuses(&project), ["interrupted", "fail"]);
    }
}

#[test]
fn a_pause_gives_an_earlier_failure_no_second_try() {
    let pauses = gate("unit", "if sh pause.sh STOP; then sleep 1; exit 1; fi", "");
    let project = project(&(gate("lint", "! mkdir ../once", "") + &pauses));
    with_pause(&project, &["verify"], || {}).exits(1).says("failed: lint");
    assert_eq!(statuses(&project), ["fail", "interrupted"]);
}

#[test]
fn probes_and_experiments_are_repeated_too() {
    let fails = "if sh pause.sh STOP; then sleep 1; exit 1; fi";
    let probed = project(&gate("unit", "true", ""));
    with_pause(&probed, &["probe", "run", "--", "sh", "-c", fails], || {}).exits(0);

    let in_copy =
        format!("if test \"$PWD\" != \"$(cd $OUTSIDE/project; pwd -P)\"; then {fails}; fi");
    let proved = project(&gate("unit", &in_copy, ""));
    proved.sh("git checkout -qb task; echo two > src/app.txt");
    let reply = with_pause(&proved, &["prove", "--json"], || {}).exits(0).says("was paused").json();
    let experiments = reply["review"]["experiments"].as_array().unwrap();
    assert!(
        !experiments.is_empty() && experiments.iter().all(|it| it["result"] != "fails"),
        "{reply}"
    );
}

/// It answers late to the request that pauses harness.
const SERVER: &str = r#"
import http.server, os, sys, time
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == sys.argv[1] and os.system("sh pause.sh " + sys.argv[2]) == 0:
            time.sleep(600)
        self.send_response(200 if self.path in ("/", "/orders") else 404)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Shop</title><h1>At {self.path}</h1><p>None yet.".encode())
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"#;

fn assert_pause_is_not_charged(kind: &str, arguments: &str, (server, check_keys): (&str, &str)) {
    let project = project(&format!(
        "stable_passes = 1\n[[server]]\nname = 'web'\nrun = 'python3 -B server.py {arguments}'\n{server}\n\
         [[{kind}]]\nname = 'orders'\npath = '/orders'\n{check_keys}"
    ));
    project.write("server.py", SERVER);
    let outcome = with_pause(&project, &["verify", "--json"], || std::thread::sleep(PAST_TIMEOUT));
    assert_eq!(check(&outcome.exits(0).json(), "orders")["required"], 1);
    assert_eq!(statuses(&project), ["interrupted", "pass"]);
}

#[test]
fn a_pause_is_not_charged_to_a_server_that_starts() {
    assert_pause_is_not_charged("request", "/ TSTP", ("timeout = '5s'\nready = '/'", ""));
}

#[test]
fn a_pause_is_not_charged_to_a_request() {
    assert_pause_is_not_charged("request", "/orders STOP", ("", "timeout = '5s'"));
}

#[test]
fn a_pause_is_not_charged_to_a_page() {
    assert_pause_is_not_charged("page", "/orders TSTP", ("", "timeout = '5s'"));
}
