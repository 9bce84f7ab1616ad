//! One round: each due check once, after those that it needs.

use std::collections::{BTreeMap, HashSet};

use futures::{StreamExt, stream::FuturesUnordered};

use super::{
    Event, Options,
    record::{Begun, Bench},
    target::Target,
};
use crate::{
    checks::{Context, Web, WebJob, gate},
    config::Check,
    model::{Observation, Result, Status},
};

pub(super) struct Runner<'a> {
    pub bench: Bench<'a>,
    pub options: &'a Options,
    pub context: Context,
    pub web: Web<'a>,
    /// The checks whose command has succeeded in this invocation, which is what `needs` asks.
    pub succeeded: HashSet<&'a str>,
    /// The checks whose run in this round did not pass, with its status and content.
    pub rejected: BTreeMap<&'a str, (Status, String)>,
    /// Whether a void run ends the round. The first time, the others run too, so that all first
    /// writes settle before the one restart.
    pub stops_at_void: bool,
}

impl<'a> Runner<'a> {
    pub async fn round(&mut self, mut pending: Vec<&'a Target<'a>>) -> Result<()> {
        self.rejected.clear();
        pending.iter().for_each(|target| _ = self.succeeded.remove(target.name()));
        let mut running = FuturesUnordered::new();
        // After an error the running gates are still awaited, so that none outlives its record.
        let mut outcome = Ok(());
        loop {
            while outcome.is_ok() && running.len() < self.options.jobs.max(1) {
                let Some(position) = pending.iter().position(|target| {
                    matches!(target.check, Check::Gate(_)) && self.may_start(target)
                }) else {
                    break;
                };
                outcome = self
                    .begin_gate(pending.remove(position))
                    .await
                    .map(|begun| running.push(run_gate(begun, self.context.clone())));
            }
            if let Some((begun, observation)) = running.next().await {
                let recorded =
                    observation.and_then(|observation| self.finish(vec![(begun, observation)]));
                outcome = outcome.and(recorded);
                continue;
            }
            outcome.clone()?;
            let batch: Vec<&Target> =
                pending.extract_if(.., |target| self.may_start(target)).collect();
            if batch.is_empty() {
                break;
            }
            self.run_web(&batch).await?;
        }
        for target in pending {
            if let Some(need) = self.unmet_need(target) {
                (self.bench.listener)(Event::Skipped { name: target.name(), need });
            }
        }
        Ok(())
    }

    fn may_start(&self, target: &Target<'a>) -> bool {
        let stops = |status: Status| {
            if status == Status::Void { self.stops_at_void } else { self.options.fail_fast }
        };
        !self.rejected.values().any(|(status, _)| stops(*status))
            && self.unmet_need(target).is_none()
            && self.bench.project.require_same_config().is_ok()
    }

    fn unmet_need(&self, target: &Target<'a>) -> Option<&'a str> {
        self.bench
            .project
            .config
            .needs_of(target.check)
            .into_iter()
            .find(|need| !self.succeeded.contains(need))
    }

    async fn begin_gate(&mut self, target: &'a Target<'a>) -> Result<Begun<'a>> {
        self.context.interrupt.check()?;
        // A gate may rebuild what a server is serving, or want its port.
        self.stop_servers().await?;
        Ok(self.bench.begin(&[target])?.remove(0))
    }

    pub async fn stop_servers(&mut self) -> Result<()> {
        if self.web.stop_servers().await { self.bench.rescan() } else { Ok(()) }
    }

    async fn run_web(&mut self, batch: &[&'a Target<'a>]) -> Result<()> {
        self.context.interrupt.check()?;
        let begun = self.bench.begin(batch)?;
        let jobs: Vec<WebJob> = begun
            .iter()
            .map(|begun| WebJob { check: begun.target.check, artifacts: begun.artifacts.clone() })
            .collect();
        let observations = self.web.run(&jobs).await?;
        self.finish(begun.into_iter().zip(observations).collect())
    }

    fn finish(&mut self, runs: Vec<(Begun<'a>, Observation)>) -> Result<()> {
        let durations: Vec<_> = runs.iter().map(|(begun, _)| begun.elapsed()).collect();
        let scanned = self.bench.rescan();
        for ((begun, observation), duration) in runs.into_iter().zip(durations) {
            // Without the second scan a pass can't be vouched for, but a failure stays one.
            if scanned.is_err() && !observation.status.is_failure() {
                continue;
            }
            let (name, content) = (begun.target.name(), begun.start.content.clone());
            if observation.status == Status::Pass {
                self.succeeded.insert(name);
            }
            match self.bench.finish(begun, observation, duration)? {
                Status::Pass => {}
                status => _ = self.rejected.insert(name, (status, content)),
            }
        }
        scanned
    }
}

/// The gate starts now, not when the future is first polled.
fn run_gate<'a>(
    begun: Begun<'a>,
    context: Context,
) -> impl Future<Output = (Begun<'a>, Result<Observation>)> {
    let Check::Gate(declared) = begun.target.check else {
        unreachable!("only gates are begun alone")
    };
    let (declared, folder) = (declared.clone(), begun.artifacts.clone());
    let task = tokio::task::spawn_blocking(move || gate::run(&declared, &context, &folder));
    async {
        (
            begun,
            task.await.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic())),
        )
    }
}
