//! Tries a linter before it becomes a gate. One that the project does not keep green would make
//! every `verify` fail, whatever the change.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use super::table::ConfigTable;
use crate::sys::process::{self, Background, Ending, Grace, Launch};

/// A linter that takes longer stays a gate.
const LIMIT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

/// Turns the gate off if its command fails.
pub fn try_out(root: &Path, gate: &mut ConfigTable) {
    let Ok(argv) = process::shell_argv(&[], &gate.commands().join("\n")) else { return };
    let (cwd, env) = (root.join(gate.text("cwd")), vec![("CI".into(), "true".into())]);
    let child = Background::spawn(Launch { argv, cwd, env, channel: None }, Grace::Usual, |_| {});
    let deadline = Instant::now() + LIMIT;
    while child.ending().is_none() && Instant::now() < deadline {
        thread::sleep(PAUSE);
    }
    if let Some(Ending::Exited(code @ 1..)) = child.ending() {
        gate.off = format!("it fails here already, with exit {code}. Mend that, then turn it on");
    }
}
