//! Runs a gate's commands and judges them.

use std::{path::Path, time::Instant};

use super::Context;
use crate::{
    config::Gate,
    model::{IoContext, Observation, Produced, Result, Status, reason, role, text},
    process::{self, Ending, Launch},
};

/// Blocks until the gate has ended. Its artifacts go into the existing, empty folder `artifacts`.
pub fn run(gate: &Gate, context: &Context, artifacts: &Path) -> Result<Observation> {
    let mut observation = Observation::pass();
    let deadline = Instant::now() + gate.timeout().0;
    let mut output = Vec::new();
    for command in gate.run.iter() {
        let launch = Launch {
            argv: process::shell_argv(&gate.shell, command)?,
            cwd: context.root.clone(),
            env: vec![("CI".into(), "true".into())],
        };
        let ending = process::run(&launch, deadline, &context.interrupt, &mut |chunk| {
            output.extend_from_slice(chunk)
        })?;
        observation.exit_code = if let Ending::Exited(code) = ending { Some(code) } else { None };
        if ending != Ending::Exited(0) {
            observation.reject(
                Status::Fail,
                reason::EXIT_CODE,
                format!("{ending:?}"),
                "read the log",
            );
            break;
        }
    }
    let path = artifacts.join(format!("{}.log", text::file_stem(&gate.name)));
    std::fs::write(&path, output).at("write", &path)?;
    observation.artifacts.push(Produced { role: role::LOG, path });
    Ok(observation)
}
