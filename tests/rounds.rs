//! Which checks `verify` runs, in what order, and how often.

use serde_json::json;

use crate::common::{Sandbox, check};

/// Each gate notes its name when it runs. `extra` is its further config.
fn gates(gates: &[(&str, &str, &str)]) -> Sandbox {
    let table = |(name, run, extra): &(&str, &str, &str)| {
        format!(
            "[[gate]]\nname = '{name}'\nrun = 'printf {name} >> $OUTSIDE/ran; {run}'\n{extra}\n"
        )
    };
    Sandbox::with_config(&gates.iter().map(table).collect::<String>())
}

#[track_caller]
fn ran(project: &Sandbox, flags: &[&str], code: i32) -> String {
    project.sh(": > $OUTSIDE/ran");
    project.harness(&[&["verify"], flags].concat()).exits(code);
    project.read(project.outside("ran"))
}

#[test]
fn one_full_round_comes_first_then_only_what_falls_short() {
    let project = gates(&[
        ("a", "true", "stable_passes = 1"),
        ("b", "true", "stable_passes = 3"),
        ("c", "true", ""),
    ]);
    assert_eq!(ran(&project, &[], 0), "abcbcb");
    assert_eq!(ran(&project, &[], 0), "abc");
    assert_eq!(ran(&project, &["--if-stale"], 0), "");
}

#[test]
fn a_failure_ends_the_rounds_and_is_never_retried() {
    let project = gates(&[("a", "false", ""), ("b", "true", "")]);
    assert_eq!(ran(&project, &[], 1), "ab");
    assert_eq!(ran(&project, &["--fail-fast"], 1), "a");
}

#[test]
fn only_narrows_the_verdict_and_does_not_make_a_task_done() {
    let project = gates(&[("a", "true", ""), ("b", "false", "")]);
    let verify = project.json(&["verify", "--only", "a"], 0);
    assert_eq!((&verify["scope"], verify["checks"].as_array().unwrap().len()), (&json!(["a"]), 1));
    assert!(verify["claim"].as_str().unwrap().contains("verified: only a"));
    assert_eq!(project.json(&["task-done", "T"], 1)["error"]["code"], "not-verified");
    assert_eq!(
        project.json(&["status", "--only", "a,b"], 1)["checks"].as_array().unwrap().len(),
        2
    );
    project.harness(&["verify", "--only", "c"]).exits(2).says("no check is named \"c\"");
}

#[test]
fn needs_pass_first_in_this_very_invocation() {
    let project = gates(&[
        ("t", "true", "needs = ['b']"),
        ("b", "true", "stable_passes = 1\ninputs = ['src']"),
    ]);
    assert_eq!(ran(&project, &[], 0), "btt");
    assert_eq!(ran(&project, &["--only", "t"], 0), "bt");
    project.write("other.txt", "x");
    assert_eq!(ran(&project, &["--if-stale"], 0), "btt");
}

#[test]
fn a_failed_need_stops_its_dependants_and_fails_the_verdict() {
    let project = gates(&[
        ("b", "test ! -e $OUTSIDE/bad", ""),
        ("t", "true", "needs = ['b']"),
        ("l", "true", ""),
    ]);
    assert_eq!(ran(&project, &[], 0), "btlbtl");
    project.sh("touch $OUTSIDE/bad");
    assert_eq!(ran(&project, &[], 1), "bl");
    let only = project.json(&["verify", "--only", "t"], 1);
    assert_eq!(
        (&only["verdict"], &check(&only, "b")["status"]),
        (&json!("failed"), &json!("fail"))
    );
}

#[test]
fn jobs_run_side_by_side_as_far_as_needs_allow() {
    // Each waits for the other, so they pass only when both run at once.
    let meet = |own, other| {
        format!("touch $OUTSIDE/{own}; until test -e $OUTSIDE/{other}; do sleep 0.02; done")
    };
    let (a, b) = (meet("a", "b"), meet("b", "a"));
    let project = gates(&[
        ("c", "true", "needs = ['a', 'b']"),
        ("a", &a, "timeout = '60s'"),
        ("b", &b, "timeout = '60s'"),
    ]);
    let order = ran(&project, &["--jobs", "3", "--once"], 1);
    assert!(["abc", "bac"].contains(&order.as_str()), "{order}");
    project.harness(&["verify", "--jobs", "3"]).exits(0);
    project.harness(&["audit"]).exits(0).says("6 receipts");
}

#[test]
fn a_narrow_check_that_keeps_changing_anothers_files_ends_the_rounds() {
    let project = gates(&[("w", "true", ""), ("n", "echo x >> out.txt", "inputs = ['src']")]);
    project.harness(&["verify"]).exits(1).says(".gitignore: out.txt");
}

#[test]
fn a_config_that_changes_during_the_run_is_not_vouched_for() {
    let project = Sandbox::with_gate("echo '# more' >> harness.toml");
    assert_eq!(project.json(&["verify"], 1)["verdict"], "void");
    assert_eq!(project.verdict(), "void");
}

#[test]
fn an_ignored_static_folder_needs_its_build() {
    let project = Sandbox::with_config(
        "[[server]]\nname = 'web'\nstatic = 'dist'\n[[request]]\nname = 'home'\npath = '/'\n",
    );
    project.write(".gitignore", "dist\n");
    project.write("dist/index.html", "an old build");
    project.harness(&["verify"]).exits(2).says("needs = [\"build\"]");
}
