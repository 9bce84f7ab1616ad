//! No check is blamed for what goes on around it, and a kill leaves nothing for good. These need Linux.

mod daemons;
mod litter;
mod pauses;

use std::process::{Child, Stdio};

use crate::common::{HARNESS, Sandbox};

fn start(project: &Sandbox, arguments: &[&str]) -> Child {
    let mut command = project.command(HARNESS);
    command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn gate(name: &str, run: &str, keys: &str) -> String {
    format!("[[gate]]\nname = '{name}'\nrun = {run:?}\n{keys}\n")
}

/// Gives the state of the process whose id is in this file beside the project, if it is there.
fn state(project: &Sandbox, file: &str) -> Option<char> {
    let id = std::fs::read_to_string(project.outside(file)).ok()?;
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", id.trim().parse::<u32>().ok()?));
    stat.ok()?.rsplit_once(") ")?.1.chars().next()
}
