//! The table in docs/performance.md. `scripts/bench` runs it; arguments name the groups to run.

#[path = "../../tests/common/mod.rs"]
pub mod common;
#[path = "../support/mod.rs"]
pub mod support;

mod files;
mod ledger;
mod output;
mod proof;

use std::process::Command;

use common::{HARNESS, Sandbox};

const GROUPS: [(&str, fn()); 8] = [
    ("files", files::many),
    ("in-toto", files::beside_in_toto),
    ("output", output::gibibyte),
    ("output", output::gibibyte_of_text),
    ("tests", output::many_tests),
    ("receipts", ledger::long),
    ("proof", proof::experiments),
    ("commits", proof::long_history),
];

fn main() {
    for (position, (_, group)) in
        GROUPS.iter().filter(|(name, _)| support::is_wanted(name)).enumerate()
    {
        if position == 0 {
            support::print_heading();
        }
        group();
    }
}

/// One gate that must pass once.
fn config(run: &str, more: &str) -> String {
    let run = serde_json::Value::from(run);
    format!("stable_passes = 1\n[[gate]]\nname = \"unit\"\nrun = {run}\n{more}")
}

fn project(run: &str, more_config: &str) -> Sandbox {
    Sandbox::with_config(&config(run, more_config))
}

fn command(project: &Sandbox, program: &str, arguments: &[&str]) -> Command {
    let mut command = project.command(program);
    command.args(arguments);
    command
}

fn status(project: &Sandbox) -> Command {
    command(project, HARNESS, &["status"])
}

fn verify(project: &Sandbox) -> Command {
    command(project, HARNESS, &["verify", "--once"])
}
