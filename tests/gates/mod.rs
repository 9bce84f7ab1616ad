//! Gates, through the binary. `scripts/setup/runners.sh` installs the runners that they drive.

mod caches;
mod counts;
mod coverage;
mod endings;
mod reports;
mod secrets;
mod unseen;

use serde_json::{Value, json};

use crate::common::{Sandbox, artifact, check, repository_path};

/// One gate, named `unit`, in a copy of a project from `fixtures/gates`.
fn project(fixture: &str, run: impl Into<Value>, settings: &str) -> Sandbox {
    let sandbox = gate(run, settings);
    sandbox.copy_fixture(&format!("gates/{fixture}"));
    sandbox
}

fn gate(run: impl Into<Value>, settings: &str) -> Sandbox {
    let run = run.into();
    Sandbox::with_config(&format!(
        "stable_passes = 1\n[[gate]]\nname = 'unit'\nrun = {run}\n{settings}\n"
    ))
}

/// A command that prints a runner's recorded output.
fn replay(file: &str) -> String {
    format!("cat '{}'", repository_path("fixtures/runners").join(file).display())
}

/// Verifies, asserts how the gate ended, and returns its entry.
#[track_caller]
fn expect(sandbox: &Sandbox, status: &str, reason: Option<&str>) -> Value {
    let code = match status {
        "pass" => 0,
        "fail" => 1,
        _ => 3,
    };
    let unit = check(&sandbox.json(&["verify"], code), "unit").clone();
    assert_eq!((&unit["status"], &unit["reason"]), (&json!(status), &json!(reason)), "{unit:#}");
    unit
}

#[track_caller]
fn passes(sandbox: &Sandbox) -> Value {
    expect(sandbox, "pass", None)
}

#[track_caller]
fn fails(sandbox: &Sandbox, reason: &str) -> Value {
    expect(sandbox, "fail", Some(reason))
}

fn counts(passed: u64, failed: u64, skipped: u64) -> Value {
    json!({"passed": passed, "failed": failed, "skipped": skipped, "flaky": 0})
}

fn stored(sandbox: &Sandbox, unit: &Value, role: &str) -> Value {
    serde_json::from_str(&sandbox.read(artifact(unit, role).unwrap())).unwrap()
}

fn log(sandbox: &Sandbox, unit: &Value) -> String {
    sandbox.read(artifact(unit, "log").unwrap())
}
