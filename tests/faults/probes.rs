//! `probe` is killed, or finds the disk full, at any moment.

use super::{
    checkout::Before,
    sweep::{Fault, Sweep},
};
use crate::common::Sandbox;

const CONFIG: &str = r#"
[[gate]]
name = "build"
run = "echo built"

[[server]]
name = "web"
run = "sleep 600 & python3 -m http.server --bind 127.0.0.1 --directory src $PORT"
timeout = "2m"
"#;

/// `status` is the probe's own, without a fault.
fn sweep(project: &Sandbox, probe: &[&str], status: &str, fault: Fault, count: usize) {
    project.sh("mkdir ../tmp");
    let standing = || {
        let reply = project.harness(&["status", "--json"]).json();
        [reply["verdict"].clone(), reply["checks"].clone()]
    };
    let (before, earlier) = (Before::of(project), standing());
    let words = [&["--json", "probe"], probe].concat();
    let sweep = Sweep::rehearse(project, &words);
    assert_eq!(sweep.rehearsal.json()["probe"]["status"], status, "{}", sweep.rehearsal);
    sweep.strike(fault, count, |outcome| {
        before.assert_kept(project);
        assert_eq!(project.read("harness.toml"), before.config);
        assert_eq!(standing(), earlier, "a probe counts towards nothing");
        if outcome.code == sweep.rehearsal.code {
            let probe = &outcome.json()["probe"];
            assert_eq!(probe["status"], status, "{outcome}");
            project.json(&["show", probe["receipt"]["id"].as_str().unwrap()], 0);
        }
        assert_eq!(project.harness(&words).json()["probe"]["status"], status);
        assert_eq!(standing(), earlier);
        before.assert_tidy(project);
    });
}

fn failing_command(fault: Fault, count: usize) {
    let project = Sandbox::with_config(CONFIG);
    project.json(&["verify"], 0);
    let probe = ["run", "--needs", "build", "--", "sleep 600 >/dev/null 2>&1 & echo wrong; false"];
    sweep(&project, &probe, "fail", fault, count);
}

fn passing_request(fault: Fault, count: usize) {
    let project = Sandbox::with_config(CONFIG);
    let probe = ["request", "/app.txt", "--needs", "build", "--expect-text", "one"];
    sweep(&project, &probe, "pass", fault, count);
}

#[test]
fn no_kill_of_a_failing_probe_costs_a_streak() {
    failing_command(Fault::Kill, 6);
}

#[test]
fn no_full_disk_in_a_failing_probe_costs_a_streak() {
    failing_command(Fault::FullDisk, 4);
}

#[test]
fn no_kill_of_a_passing_probe_gives_a_streak_or_leaves_its_server() {
    passing_request(Fault::Kill, 4);
}

#[test]
fn no_full_disk_in_a_passing_probe_gives_a_streak_or_leaves_its_server() {
    passing_request(Fault::FullDisk, 3);
}
