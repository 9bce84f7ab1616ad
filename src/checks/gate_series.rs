//! Runs gates one after another for a caller that blocks, as an experiment does.

use std::path::Path;

use tokio::runtime::{Builder, Runtime};

use super::{context::Context, dispatch::Checks};
use crate::{
    config::{Config, Gate},
    model::{ErrorCode, Observation, Result},
};

/// The gates share their servers, which end when this is dropped.
pub struct GateSeries<'a> {
    checks: Checks<'a>,
    runtime: Runtime,
}

impl<'a> GateSeries<'a> {
    /// Within an async task, this and its use belong in `block_in_place`.
    pub fn new(config: &'a Config, context: Context) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(|cause| {
            let hint = "raise the limits on threads and open files, then try again";
            ErrorCode::Runtime.error("cannot start the runtime", hint).caused_by(cause)
        })?;
        Ok(Self { checks: Checks::new(config, context)?, runtime })
    }

    pub fn run(&mut self, gate: &Gate, artifacts: &Path) -> Result<Observation> {
        self.runtime.block_on(async {
            let observed = self.checks.start_gate(gate, artifacts.to_owned()).await?.await?;
            self.checks.conclude_gate(gate, observed, artifacts).await
        })
    }
}
