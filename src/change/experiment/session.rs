//! Conducts experiments in one scratch copy, and signs a receipt for each.

use std::time::Instant;

use itertools::Itertools;

use super::{
    base_trial::{self, BaseShowing},
    bench::Bench,
    plan::{Plan, restored},
    protocol::{Conclusion, Protocol},
};
use crate::{
    change::{quarantine::QuarantineClaim, roles::Parts},
    config::{Check, Gate},
    evidence::{
        FinishedRun, Ledger, Recorder,
        receipt::{Experiment, ReceiptEntry},
    },
    model::{
        ArtifactFile, ArtifactRole, Cause, ExperimentKind, ExperimentResult, IoContext,
        Measurements, Observation, Outcome, Reason, ReceiptId, Result,
    },
    project::{LOCK_WAIT, Project, SelectedCheck},
    rules::base_runs::OnBase,
    run::{self, Listener, Progress, RunOptions},
    sys::process::Interrupt,
    worktree::{Objects, Snapshot},
};

/// It holds the ledger's lock. The copy is dropped before the recorder.
pub struct Laboratory<'a> {
    protocol: Protocol<'a>,
    pub recorder: Recorder,
    all: &'a [SelectedCheck<'a>],
    listener: &'a Listener,
}

impl<'a> Laboratory<'a> {
    pub fn open(
        project: &'a Project,
        all: &'a [SelectedCheck<'a>],
        snapshot: &'a Snapshot,
        options: &RunOptions,
        listener: &'a Listener,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let wait = options.wait.unwrap_or(LOCK_WAIT);
        let lock = project.state.lock(wait, interrupt, || listener(Progress::Waiting))?;
        let recorder = Recorder::open(&project.root, &project.state.keyring, lock)?;
        let objects =
            Objects::of(&project.worktree).expect("a base was found, so there is a repository");
        let context = run::context(project, options, listener, interrupt)?;
        let protocol = Protocol::new(Bench::open(project, snapshot, context, listener)?, objects);
        Ok(Self { protocol, recorder, all, listener })
    }

    pub fn conduct(&mut self, plan: &Plan) -> Result<()> {
        let ((selected, gate), clock) = (self.gate(&plan.gate), Instant::now());
        let conclusion = self.protocol.conduct(plan, gate)?;
        let (kind, result) = (plan.kind, conclusion.result);
        let experiment =
            Experiment { kind, result, base: plan.base.clone(), restored: plan.restored.clone() };
        self.sign(selected, experiment, conclusion, clock).map(drop)
    }

    /// Runs the base, and signs the evidence of each entry whose test fails there.
    pub fn try_claim(&mut self, claim: &QuarantineClaim) -> Result<BaseShowing> {
        let ((selected, gate), clock) = (self.gate(&claim.gate), Instant::now());
        let Protocol { controls, objects } = &mut self.protocol;
        let (showing, conclusions) = base_trial::conduct(controls, objects, claim, gate)?;
        let mut unsigned = claim.entries.iter().zip(&showing.tests).collect_vec();
        unsigned.retain(|(_, seen)| {
            showing.doubt.is_none() && matches!(seen, OnBase::Fails | OnBase::Flaky)
        });
        let redactor = self.protocol.controls.bench.project.full_redactor();
        for conclusion in conclusions {
            let failed =
                conclusion.trial.iter().flat_map(|it| it.failed_tests()).cloned().collect_vec();
            let experiment = Experiment {
                kind: ExperimentKind::Base,
                result: conclusion.result,
                base: claim.base.clone(),
                restored: restored(Parts::ALL, &claim.diff.files.iter().collect_vec()),
            };
            let receipt = self.sign(selected, experiment, conclusion, clock)?;
            for (entry, seen) in
                unsigned.extract_if(.., |(it, _)| failed.contains(&redactor.text(&it.test)))
            {
                let evidence = claim.evidence(entry, *seen == OnBase::Flaky, receipt.clone());
                self.recorder.append(ReceiptEntry::Quarantine(evidence))?;
            }
        }
        Ok(showing)
    }

    pub fn close(self) -> Ledger {
        drop(self.protocol);
        self.recorder.close()
    }

    fn gate(&self, name: &str) -> (&'a SelectedCheck<'a>, &'a Gate) {
        let found = self.all.iter().find_map(|selected| match selected.check {
            Check::Gate(gate) if gate.name == name => Some((selected, gate)),
            _ => None,
        });
        found.expect("plans and claims are made for the config's gates")
    }

    fn sign(
        &mut self,
        selected: &SelectedCheck,
        experiment: Experiment,
        conclusion: Conclusion,
        clock: Instant,
    ) -> Result<ReceiptId> {
        let Bench { project, snapshot, .. } = self.protocol.controls.bench;
        let start =
            run::starts(project, snapshot, &mut self.recorder.ledger, &[selected])?.remove(0);
        self.recorder.begin_unsigned(std::slice::from_ref(&start));
        let (kind, result, duration) = (experiment.kind, experiment.result, clock.elapsed());
        let observation = keep(conclusion, &project.root.join(&start.folder))?;
        let finished = FinishedRun { observation, duration: Some(duration), content_after: None };
        let stored = self.recorder.finish_experiment(experiment, start, finished)?;
        (self.listener)(Progress::Tried { name: selected.name, kind, result, duration });
        Ok(stored.link.id())
    }
}

/// Copies the logs into the receipt's folder. A control may serve several experiments.
fn keep(conclusion: Conclusion, folder: &std::path::Path) -> Result<Observation> {
    let Conclusion { result, trial, control, doubt, suspects } = conclusion;
    let mut artifacts = Vec::new();
    for (name, trial) in [("experiment.log", &trial), ("control.log", &control)] {
        if let Some(log) = trial.as_ref().and_then(|it| it.observation.measured.artifacts.first()) {
            let path = folder.join(name);
            std::fs::copy(&log.path, &path).at("write", &path)?;
            artifacts.push(ArtifactFile { role: ArtifactRole::Log, path });
        }
    }
    let detail = doubt.or(trial
        .as_ref()
        .filter(|it| result == ExperimentResult::Fails && it.observation.outcome.cause().is_some())
        .map(|it| it.ending()));
    let cause = Cause { reason: Reason::Precondition, detail: String::new(), hint: String::new() };
    let never_ran =
        Observation { outcome: Outcome::Error(cause), measured: Measurements::default() };
    let mut observation = trial.map_or(never_ran, |trial| trial.observation);
    let Measurements { details, artifacts: kept, .. } = &mut observation.measured;
    (details.detail, details.hint, details.changed, *kept) = (detail, None, suspects, artifacts);
    Ok(observation)
}
