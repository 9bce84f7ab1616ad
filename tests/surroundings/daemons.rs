//! What a gate leaves running lasts while another command may use it, and is then ended and named.

use super::{gate, state};
use crate::common::Sandbox;

const USES: &str = "kill -0 $(cat ../daemon)";
const NOTE: &str = "left running: sleep";

#[test]
fn a_later_command_of_the_gate_can_use_a_daemon() {
    for starts in ["setsid sleep 600 >/dev/null 2>&1 &", "nohup sleep 600 &"] {
        let starts = format!("{starts} echo $! > ../daemon");
        for keys in [
            format!("precondition = '{starts}'\nrun = '{USES}'"),
            format!("run = ['{starts}', 'true', '{USES}']"),
        ] {
            let project = Sandbox::with_config(&format!("[[gate]]\nname = 'it'\n{keys}"));
            project.harness(&["verify"]).exits(0).says(&format!("ended what it {NOTE}"));
            assert_eq!(state(&project, "daemon"), None);
            project.harness(&["status"]).exits(0).says(NOTE);
        }
    }
}

#[test]
fn a_daemon_that_a_later_command_stops_is_not_named() {
    let stops = format!("kill $(cat ../daemon); while {USES}; do sleep 0.05; done; sleep 1");
    let run = format!("run = ['sleep 600 & echo $! > ../daemon', '{stops}']");
    let project = Sandbox::with_config(&format!("[[gate]]\nname = 'it'\n{run}"));
    assert!(!project.harness(&["verify", "--once"]).stdout.contains("left running"));
}

#[test]
fn a_parallel_gate_keeps_the_daemon_that_another_started() {
    let starts = gate("lint", "setsid sleep 600 & echo $! > ../daemon", "");
    let recorded = "until $HARNESS log | grep -q lint; do sleep 0.1; done";
    let uses = gate("test", &format!("{recorded}; {USES}"), "");
    let follows = gate("last", &format!("! {USES}"), "needs = ['lint']");
    let project = Sandbox::with_config(&format!("stable_passes = 1\n{starts}{uses}{follows}"));
    project.harness(&["verify", "--jobs", "2"]).exits(0).says(&format!("ended what lint {NOTE}"));
    assert_eq!(state(&project, "daemon"), None);
}

#[test]
fn a_gate_that_misses_an_earlier_gates_daemon_is_told_where_it_went() {
    let starts = gate("up", "sleep 600 & echo $! > ../daemon", "");
    let project = Sandbox::with_config(&(starts + &gate("it", USES, "needs = ['up']")));
    project.harness(&["verify"]).exits(1).says(&format!("ended what up {NOTE}")).says("[[server]]");
}
