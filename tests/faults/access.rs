//! Folders that can't be written, and files that can't be read.

use std::os::unix::process::CommandExt;

use super::NOTING_GATE;
use crate::common::{HARNESS, Outcome, Sandbox};

const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
const CAP_DAC_READ_SEARCH: libc::c_ulong = 2;

/// Runs harness under these modes, which are undone afterwards. They bind root too.
fn with_modes(project: &Sandbox, chmod: &str, arguments: &[&str]) -> Outcome {
    project.sh(&format!("chmod {chmod}"));
    let mut command = project.command(HARNESS);
    // SAFETY: `prctl` is async-signal-safe. It fails for other users, who lack these powers anyway.
    unsafe {
        command.pre_exec(|| {
            for power in [CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH] {
                libc::prctl(libc::PR_CAPBSET_DROP, power);
            }
            Ok(())
        })
    };
    let outcome = Outcome::of(command.args(arguments));
    project.sh("chmod -R u+rwX ..");
    outcome
}

#[test]
fn nothing_runs_where_it_could_not_be_recorded() {
    let project = Sandbox::with_gate(NOTING_GATE);
    with_modes(&project, "-R a-w .", &["verify"]).exits(3).says(".harness").says("give this user");
    with_modes(&project, "-R a-w .", &["status"]).exits(1).says("missing");
    assert_eq!(project.noted("started"), 0);

    project.json(&["verify"], 0);
    for folder in [".harness", ".harness/evidence/chains", ".harness/evidence/runs"] {
        with_modes(&project, &format!("-R a-w {folder}"), &["verify"]).exits(3).says(folder);
    }
    assert_eq!(project.noted("started"), 2);
    assert_eq!(project.verdict(), "stable");
    project.json(&["audit"], 0);
}

#[test]
fn a_read_only_checkout_still_has_its_verdict() {
    let project = Sandbox::with_gate("true");
    project.json(&["verify"], 0);
    project.sh("rm -r .harness/evidence/cache .harness/evidence/index");
    for command in ["status", "audit", "log"] {
        with_modes(&project, "-R a-w ..", &[command]).exits(0);
    }
    with_modes(&project, "-R a-w ..", &["task-done", "T"]).exits(3).says(".harness/done");
    project.write("src/app.txt", "two\n");
    with_modes(&project, "-R a-w ..", &["status"]).exits(1).says("stale");
}

#[test]
fn verify_needs_to_write_neither_git_nor_the_home_nor_its_caches() {
    let project = Sandbox::with_gate("true");
    with_modes(&project, "-R a-w .git ../home", &["verify"]).exits(0).says("workspace key");
    project.write("src/app.txt", "two\n");
    let folders = "-R a-w .git ../home .harness/evidence/cache .harness/evidence/index";
    with_modes(&project, folders, &["verify"]).exits(0);
    with_modes(&project, folders, &["status"]).exits(0);
}

#[test]
fn what_cannot_be_read_is_an_error_and_neither_stable_nor_untrusted() {
    let project = Sandbox::with_gate("true");
    project.json(&["verify"], 0);
    let receipt = project.receipts()[1]["path"].as_str().unwrap().to_owned();
    for path in ["src/app.txt", "src", &receipt, "../home/harness/signing-key.pem"] {
        let name = path.trim_start_matches("../");
        with_modes(&project, &format!("a-rx {path}"), &["status"]).exits(3).says(name);
    }
    assert_eq!(project.verdict(), "stable");
}

#[test]
fn a_folder_that_cannot_be_listed_does_not_hide_its_files() {
    let project = Sandbox::with_gate("true");
    project.json(&["verify"], 0);
    project.write("src/new.txt", "one\n");
    with_modes(&project, "a-r src", &["status"]).exits(3).says("src");
}
