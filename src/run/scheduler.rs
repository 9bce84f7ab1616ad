//! One round: each due check once, after those that it needs.

use std::collections::{BTreeMap, HashSet};

use futures::{FutureExt, StreamExt, stream::FuturesUnordered};

use super::{
    options::RunOptions,
    paused::allowing_for_pause,
    progress::Progress,
    run_recorder::{RunRecorder, StartedRun},
    tenancy::Tenancy,
};
use crate::{
    checks::{Checks, Job},
    config::{Check, Gate},
    model::{ContentHash, Observation, Result, Status},
    project::SelectedCheck,
    sys::process::Interrupt,
};

/// So often a round starts over after a pause. Then its runs stay `interrupted`.
const MAX_REPEATS: usize = 3;

pub(super) struct Scheduler<'a> {
    pub runs: RunRecorder<'a>,
    pub options: &'a RunOptions,
    pub interrupt: &'a Interrupt,
    pub checks: Checks<'a>,
    /// The checks whose command has succeeded in this invocation, which is what `needs` asks.
    pub succeeded: HashSet<&'a str>,
    /// The checks whose run in this round did not pass, with its status and content.
    pub rejected: BTreeMap<&'a str, (Status, ContentHash)>,
    /// Whether a void run ends the round. The first time, the others run too, so that all first
    /// writes settle before the one restart.
    pub stops_at_void: bool,
}

impl<'a> Scheduler<'a> {
    /// Repeats the runs that a pause has interrupted, unless another check has failed by itself.
    pub async fn round(&mut self, mut due: Vec<&'a SelectedCheck<'a>>) -> Result<()> {
        for _ in 0..MAX_REPEATS {
            self.run_each(due.clone()).await?;
            let statuses = || self.rejected.values().map(|(status, _)| *status);
            let is_repeatable = |status| matches!(status, Status::Interrupted | Status::Void);
            if !statuses().any(|it| it == Status::Interrupted) || !statuses().all(is_repeatable) {
                return Ok(());
            }
            (self.runs.listener)(Progress::Paused);
            self.checks.start_over();
            self.runs.rescan()?;
            let open = due.iter().map(|it| it.name).filter(|it| !self.succeeded.contains(it));
            let names = self.runs.project.config.with_needs(open.collect(), |_| true);
            due.retain(|selected| names.contains(&selected.name));
        }
        self.run_each(due).await
    }

    async fn run_each(&mut self, mut pending: Vec<&'a SelectedCheck<'a>>) -> Result<()> {
        self.rejected.clear();
        pending.iter().for_each(|selected| _ = self.succeeded.remove(selected.name));
        let mut tenancy =
            Tenancy::new(&self.runs.project.config, pending.iter().map(|it| it.check));
        let mut running = FuturesUnordered::new();
        // After an error the running gates are still awaited, so that none outlives its record.
        let mut outcome = Ok(());
        loop {
            while outcome.is_ok()
                && running.len() < self.options.jobs.max(1)
                && let Some((position, gate)) = self.next_gate(&pending)
            {
                let begun = self.begin_gate(pending.remove(position), &mut tenancy);
                outcome = async {
                    let started = begun?;
                    let run = self.checks.start_gate(gate, started.artifacts.clone()).await?;
                    running.push(run.map(move |observation| (gate, started, observation)));
                    Ok(())
                }
                .await;
            }
            if let Some((gate, started, observation)) = running.next().await {
                tenancy.finish(&gate.name);
                if running.is_empty() {
                    self.checks.end_leftovers();
                }
                outcome = outcome.and(self.finish_gate(gate, started, observation).await);
                continue;
            }
            outcome.clone()?;
            // No gate can start, so the pages and requests that can go as one batch.
            let batch = self.take_batch(&mut pending);
            if batch.is_empty() {
                break;
            }
            self.run_web(&batch).await?;
            for selected in batch {
                tenancy.begin(selected.check);
                tenancy.finish(selected.name);
            }
        }
        let is_cut_short = self.rejected.values().any(|(it, _)| *it == Status::Interrupted);
        for selected in pending.into_iter().filter(|_| !is_cut_short) {
            if let Some(need) = self.unmet_need(selected) {
                (self.runs.listener)(Progress::Skipped { name: selected.name, need });
            }
        }
        self.succeeded.retain(|name| tenancy.outlasts_round(name));
        if tenancy.has_gates_state() { self.stop_servers() } else { Ok(()) }
    }

    /// Requests keep their order, so those behind a check that waits for its session wait too.
    /// Where that leaves none, the next in order goes alone, since the login may be among them.
    fn take_batch(&self, pending: &mut Vec<&'a SelectedCheck<'a>>) -> Vec<&'a SelectedCheck<'a>> {
        let waits = |it: &&SelectedCheck<'a>| it.check.session().is_some() && !self.may_start(it);
        let in_turn = pending.iter().position(waits).unwrap_or(pending.len());
        let mut startable =
            pending.iter().enumerate().filter(|(_, it)| self.may_start(it)).peekable();
        let first = startable.peek().map(|(position, _)| *position);
        let goes = |(position, it): &(usize, &&SelectedCheck)| {
            *position < in_turn || Some(*position) == first || matches!(it.check, Check::Page(_))
        };
        let names: HashSet<&str> = startable.filter(goes).map(|(_, it)| it.name).collect();
        pending.extract_if(.., |selected| names.contains(selected.name)).collect()
    }

    fn next_gate(&self, pending: &[&SelectedCheck<'a>]) -> Option<(usize, &'a Gate)> {
        // A gate that comes after another may want the port that this one's leftovers hold.
        let must_wait = |check| {
            self.checks.has_leftovers() && !self.runs.project.config.needs_of(check).is_empty()
        };
        pending.iter().enumerate().find_map(|(position, selected)| match selected.check {
            Check::Gate(gate) if self.may_start(selected) && !must_wait(selected.check) => {
                Some((position, gate))
            }
            _ => None,
        })
    }

    fn may_start(&self, selected: &SelectedCheck<'a>) -> bool {
        let stops = |status: Status| match status {
            Status::Void => self.stops_at_void,
            Status::Interrupted => true,
            _ => self.options.fail_fast,
        };
        !self.rejected.values().any(|(status, _)| stops(*status))
            && self.unmet_need(selected).is_none()
            && self.runs.project.require_same_config().is_ok()
    }

    fn unmet_need(&self, selected: &SelectedCheck<'a>) -> Option<&'a str> {
        let needs = self.runs.project.config.needs_of(selected.check);
        needs.into_iter().find(|need| !self.succeeded.contains(need))
    }

    fn begin_gate(
        &mut self,
        selected: &'a SelectedCheck<'a>,
        tenancy: &mut Tenancy<'a>,
    ) -> Result<StartedRun<'a>> {
        self.interrupt.check()?;
        tenancy.begin(selected.check);
        // A gate may rebuild what a server is serving, or want its port.
        self.stop_servers_except(&tenancy.kept())?;
        Ok(self.runs.begin(&[selected])?.remove(0))
    }

    async fn finish_gate(
        &mut self,
        gate: &Gate,
        started: StartedRun<'a>,
        observed: Result<Observation>,
    ) -> Result<()> {
        let observed = self.checks.conclude_gate(gate, observed?, &started.artifacts).await?;
        self.finish(vec![(started, observed)])
    }

    pub fn stop_servers(&mut self) -> Result<()> {
        self.stop_servers_except(&[])
    }

    fn stop_servers_except(&mut self, kept: &[&str]) -> Result<()> {
        if self.checks.stop_servers(kept) { self.runs.rescan() } else { Ok(()) }
    }

    async fn run_web(&mut self, batch: &[&'a SelectedCheck<'a>]) -> Result<()> {
        self.interrupt.check()?;
        let started = self.runs.begin(batch)?;
        let job = |run: &StartedRun<'a>| Job {
            check: run.selected.check,
            artifacts: run.artifacts.clone(),
        };
        let jobs: Vec<Job> = started.iter().map(job).collect();
        let observations = self.checks.run_web(&jobs).await?;
        self.finish(started.into_iter().zip(observations).collect())
    }

    fn finish(&mut self, runs: Vec<(StartedRun<'a>, Observation)>) -> Result<()> {
        let runs = Vec::from_iter(runs.into_iter().map(|(started, observed)| {
            let observed = allowing_for_pause(&started, observed);
            (started, observed)
        }));
        let durations: Vec<_> = runs.iter().map(|(started, _)| started.clock.elapsed()).collect();
        let scanned = self.runs.rescan();
        for ((started, observation), duration) in runs.into_iter().zip(durations) {
            // Without the second scan a pass can't be vouched for, but a failure stays one.
            if scanned.is_err() && !observation.outcome.status().is_failure() {
                continue;
            }
            let (name, content) = (started.selected.name, started.start.content.clone());
            if observation.outcome.status() == Status::Pass {
                self.succeeded.insert(name);
            }
            match self.runs.finish(started, observation, duration)? {
                Status::Pass => {}
                status => _ = self.rejected.insert(name, (status, content)),
            }
        }
        scanned
    }
}
