//! Runs gates one after another for a caller that blocks, as an experiment does.

use std::path::Path;

use tokio::runtime::{Builder, Runtime};

use super::{context::Context, dispatch::Checks};
use crate::{
    config::{Config, Gate},
    model::{Observation, Result},
    sys::runtime,
};

/// The gates share their servers, which end when this is dropped.
pub struct GateSeries<'a> {
    checks: Checks<'a>,
    runtime: Runtime,
}

impl<'a> GateSeries<'a> {
    /// Within an async task, this and its use belong in `block_in_place`.
    pub fn new(config: &'a Config, context: Context) -> Result<Self> {
        let runtime = runtime::start(&mut Builder::new_current_thread())?;
        Ok(Self { checks: Checks::new(config, context)?, runtime })
    }

    pub fn run(&mut self, gate: &Gate, artifacts: &Path) -> Result<Observation> {
        self.runtime.block_on(async {
            let observed = self.checks.start_gate(gate, artifacts.to_owned()).await?.await?;
            self.checks.conclude_gate(gate, observed, artifacts).await
        })
    }
}
