//! What harness and a supervisor tell each other, as lines of JSON.

use std::{
    io::{self, Write},
    time::Duration,
};

use serde::{Deserialize, Serialize};

/// The first argument that makes the binary a supervisor.
pub const SUPERVISE: &str = "__supervise";

/// How long a command gets to end by itself once it is told to.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Grace {
    Usual,
    Long,
}

/// The supervisor reads these before it starts the command.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Terms {
    /// The command must end in this time. What it leaves running stays until harness says so.
    Within(Duration),
    /// The command runs until harness says so, and nothing outlives it.
    UntilStopped(Grace),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Order {
    Pause,
    Resume,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Exited(i32),
    Killed(i32),
    NotStarted(String),
    TimedOut,
    /// The command has ended, and these programs still run.
    Left(Vec<String>),
}

/// One write keeps the lines of two threads apart.
pub(super) fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    pipe.write_all(&[serde_json::to_vec(message)?, b"\n".into()].concat())
}
