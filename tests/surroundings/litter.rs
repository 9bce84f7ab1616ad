//! The next `verify` clears the folders that a kill left, and only those.

use std::process::Child;

use super::{gate, start};
use crate::common::{Sandbox, wait_until};

const HANG: &str = r#"if test -e "$OUTSIDE/hang"; then touch "$OUTSIDE/hung"; while test -e "$OUTSIDE/hang"; do sleep 0.05; done; fi"#;

fn with_own_tmp(config: &str) -> Sandbox {
    let mut project = Sandbox::with_config(config);
    project.sh("mkdir -p ../tmp/harness-notes; touch ../hang");
    project.set_env("TMPDIR", project.outside("tmp"));
    project
}

fn hung(project: &Sandbox, arguments: &[&str]) -> Child {
    let harness = start(project, arguments);
    wait_until("it hangs", || project.outside("hung").exists());
    harness
}

fn kill(project: &Sandbox, mut harness: Child) {
    harness.kill().unwrap();
    harness.wait().unwrap();
    let pattern = project.root.parent().unwrap().display();
    let users = format!("ls -l /proc/[0-9]*/cwd 2>/dev/null | grep -F {pattern} || true");
    wait_until("its children have ended", || project.sh(&format!("cd /; {users}")).is_empty());
    project.sh("rm ../hang");
}

/// The browser stays open while the gate that follows the page hangs.
fn page_then_gate() -> Sandbox {
    let web = "[[server]]\nname = 'web'\nstatic = 'src'\n[[page]]\nname = 'home'\npath = '/'\n";
    let project = with_own_tmp(&format!(
        "stable_passes = 1\n{web}{}",
        gate("unit", HANG, "needs = ['home']")
    ));
    project
        .write("src/index.html", "<!doctype html><title>Shop</title><h1>Orders</h1><p>None yet.");
    project
}

#[test]
fn a_browsers_folders_go_with_the_next_verify_of_any_project() {
    let project = page_then_gate();
    let harness = hung(&project, &["verify"]);
    let mut other = Sandbox::with_gate("true");
    other.set_env("TMPDIR", project.outside("tmp"));
    other.json(&["verify"], 0);
    assert!(project.sh("ls ../tmp").contains("harness-browser-"), "one in use was removed");
    kill(&project, harness);
    other.json(&["verify"], 0);
    assert_eq!(project.sh("ls -A ../tmp"), "harness-notes\n");
}

#[test]
fn a_scratch_copy_and_its_logs_go_with_a_verify_that_makes_no_copy() {
    let in_copy =
        format!("if test \"$PWD\" != \"$(cd $OUTSIDE/project; pwd -P)\"; then {HANG}; fi");
    let project = with_own_tmp(&gate("unit", &in_copy, ""));
    project.sh("git checkout -qb task; echo two > src/app.txt");
    kill(&project, hung(&project, &["prove"]));
    let left = "find ../home ../tmp .harness -name app.txt -o -name '*.held'";
    assert_ne!(project.sh(left), "");
    project.json(&["verify"], 0);
    assert_eq!(project.sh(left), "");
}

#[test]
fn a_killed_probes_folder_goes_and_a_finished_ones_stays() {
    let project = with_own_tmp(&gate("unit", "true", ""));
    project.json(&["probe", "run", "--", "echo", "done"], 0);
    let runs = "find .harness/evidence/runs -type f | sort";
    let signed = project.sh(runs);
    kill(&project, hung(&project, &["probe", "run", "--", "sh", "-c", HANG]));
    assert_ne!(project.sh(runs), signed);
    project.json(&["prune"], 0);
    assert_eq!(project.sh(runs), signed);
    project.json(&["audit"], 0);
}
