//! Runs one check once, after those that it needs, and counts none of these runs.

use super::{opening, options::RunOptions, progress::Listener, scheduler::Scheduler};
use crate::{
    evidence::{ArtifactCheck, Ledger, VerifiedRun},
    model::{Cause, Measurements, Observation, Outcome, Reason, Result, Status},
    project::{Project, SelectedCheck},
    sys::process::Interrupt,
};

/// `probe` is one of `all`.
pub async fn probe<'a>(
    project: &'a Project,
    all: &'a [SelectedCheck<'a>],
    probe: &'a SelectedCheck<'a>,
    options: &'a RunOptions,
    listener: &'a Listener,
    interrupt: &'a Interrupt,
) -> Result<VerifiedRun> {
    let mut scheduler = opening::open(project, all, options, listener, interrupt)?;
    scheduler.runs.is_probing = true;
    let outcome = run_with_needs(&mut scheduler, all, probe).await;
    opening::close(scheduler, all, outcome.is_ok())?;
    interrupt.check().and(outcome)
}

async fn run_with_needs<'a>(
    scheduler: &mut Scheduler<'a>,
    all: &'a [SelectedCheck<'a>],
    probe: &'a SelectedCheck<'a>,
) -> Result<VerifiedRun> {
    scheduler.runs.recorder.ledger.ensure_undamaged()?;
    let project = scheduler.runs.project;
    let names = project.config.with_needs(vec![probe.name], |_| true);
    scheduler.round(all.iter().filter(|it| names.contains(&it.name)).collect()).await?;
    project.require_same_config()?;
    let ledger = &scheduler.runs.recorder.ledger;
    let unmet = scheduler.rejected.iter().find(|(_, (status, _))| *status != Status::Void);
    if let Some((&need, _)) = unmet.filter(|(name, _)| **name != probe.name) {
        let observation = not_run(newest_run(ledger, need)?);
        let started = scheduler.runs.begin(&[probe])?.remove(0);
        scheduler.runs.finish(started, observation, Default::default())?;
    }
    newest_run(&scheduler.runs.recorder.ledger, probe.name)
}

fn newest_run(ledger: &Ledger, check: &str) -> Result<VerifiedRun> {
    let mut receipts = ledger.newest_first();
    let found =
        receipts.find(|it| it.as_ref().map_or(true, |it| it.receipt.check() == Some(check)));
    let run = ledger.verify_run(found.expect("it has just been recorded")?, ArtifactCheck::Hash)?;
    Ok(run.expect("that receipt is of a run"))
}

fn not_run(VerifiedRun { link, run, details, .. }: VerifiedRun) -> Observation {
    let (need, why) = (run.start.check.name, details.detail.unwrap_or_default());
    let detail = format!("it needs \"{need}\", which did not pass: {why}");
    let hint = format!("fix that check first; see: harness show {}", link.id());
    let mut measured = Measurements::default();
    measured.details.excerpt = details.excerpt;
    Observation {
        outcome: Outcome::Error(Cause { reason: Reason::Precondition, detail, hint }),
        measured,
    }
}
