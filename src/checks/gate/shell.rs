//! Where, how and until when a gate's commands run.

use std::{ffi::OsString, path::PathBuf, time::Instant};

use super::{super::Context, environment, judge::Rejection};
use crate::{
    config::Gate,
    model::Result,
    process::{self, Ending, Interrupt, Launch},
};

pub struct Shell<'a> {
    /// Without the script, which comes last.
    argv: Vec<OsString>,
    cwd: PathBuf,
    env: Vec<(String, String)>,
    deadline: Instant,
    interrupt: &'a Interrupt,
}

impl<'a> Shell<'a> {
    pub fn prepare(gate: &Gate, context: &'a Context) -> Result<Self, Rejection> {
        let mut argv = process::shell_argv(&gate.shell, "")
            .map_err(|error| Rejection::error(error.code, error.message, error.hint))?;
        argv.pop();
        let cwd = gate.cwd.as_ref().map_or(context.root.clone(), |cwd| context.root.join(cwd));
        if !cwd.is_dir() {
            return Err(Rejection::error(
                "no-cwd",
                format!("its cwd \"{}\" is not a folder", gate.cwd.as_deref().unwrap_or(".")),
                "create that folder, or correct `cwd`, which starts at the folder of harness.toml",
            ));
        }
        Ok(Self {
            argv,
            cwd,
            env: environment::of(gate, &|name| std::env::var(name).ok()),
            deadline: Instant::now() + gate.timeout().0,
            interrupt: &context.interrupt,
        })
    }

    pub fn run(&self, command: &str, sink: &mut dyn FnMut(&[u8])) -> Result<Ending> {
        let argv = self.argv.iter().cloned().chain([command.into()]).collect();
        let launch = Launch { argv, cwd: self.cwd.clone(), env: self.env.clone() };
        match process::run(&launch, self.deadline, self.interrupt, sink) {
            Err(error) => self.interrupt.check().map(|()| Ending::NotStarted(error.message)),
            ending => ending,
        }
    }
}
