//! `verify` and `prove` run the checks and give the verdict. `status` only gives the verdict.

use std::path::PathBuf;

use itertools::Itertools;

use super::{
    known_failures::{RunCounts, known_failures},
    runtime,
    session::Session,
    verdict::{Reportable, VerdictReply},
};
use crate::{
    change::{
        self, Assessed, Question,
        experiment::{Laboratory, Wanted},
    },
    model::{Assessment, ErrorCode, Finding, Result, Verdict, text},
    project::{Project, Selection},
    run::{self, RunOptions, RunsEnded},
    sys::process::Interrupt,
};

pub struct VerifyRequest {
    pub options: RunOptions,
    /// The files that reports will be written to.
    pub reports: Vec<PathBuf>,
}

pub fn verify(session: &Session, request: VerifyRequest) -> Result<Reportable> {
    let project = session.project()?;
    // An old report must neither outlive a run that ends early, nor be verified as content and then
    // replaced. One that can't be removed fails later, when it is written.
    let is_file = |path: &&PathBuf| path.symlink_metadata().is_ok_and(|stat| stat.is_file());
    request.reports.iter().filter(is_file).for_each(|path| drop(std::fs::remove_file(path)));
    let (ran, options) = (RunCounts::default(), &request.options);
    let watched = Session { listener: ran.watching(session.listener.clone()), ..session.clone() };
    let assessment = run_checks(&watched, &project, options)?;
    Ok(reportable(session, project, &options.selection, assessment, &ran))
}

pub fn status(session: &Session, selection: Selection) -> Result<Reportable> {
    let project = session.project()?;
    let assessment = change::status(&project, &selection)?.assessment;
    Ok(reportable(session, project, &selection, assessment, &RunCounts::default()))
}

/// Runs what is lacking for a stable verdict, and then every experiment.
pub fn prove(session: &Session, mut request: VerifyRequest) -> Result<Reportable> {
    (request.options.if_stale, request.options.selection.proves) = (true, true);
    verify(session, request)
}

pub fn run_checks(
    session: &Session,
    project: &Project,
    options: &RunOptions,
) -> Result<Assessment> {
    let assessed = runtime::block_on(async |interrupt| {
        let question = Question::new(project, &options.selection)?;
        let ended =
            run::until_stable(project, &question.all, options, &session.listener, interrupt)
                .await?;
        let assessed = change::assess_after_runs(project, &question, ended)?;
        // The runtime's other threads go on listening for signals meanwhile.
        tokio::task::block_in_place(|| {
            experiment(session, project, (&question, options), assessed, interrupt)
        })
    });
    Ok(assessed?.assessment)
}

fn experiment(
    session: &Session,
    project: &Project,
    (question, options): (&Question, &RunOptions),
    assessed: Assessed,
    interrupt: &Interrupt,
) -> Result<Assessed> {
    let wanted = match &options.selection {
        Selection { proves: true, .. } => Wanted::All,
        Selection { only, .. } if only.is_empty() && !options.once => Wanted::Due,
        _ => return Ok(assessed),
    };
    let lacking = Vec::from_iter(assessed.plans.iter().filter(|plan| plan.is_lacking(wanted)));
    let is_wanted = |gate: &str| assessed.assessment.checks.iter().any(|check| check.name == gate);
    let claims = assessed
        .claims
        .iter()
        .filter(|it| is_wanted(&it.gate) && (it.has_lapsed || wanted == Wanted::All));
    let claims = Vec::from_iter(claims.unique_by(|it| (&it.gate, &it.base)));
    if lacking.is_empty() && claims.is_empty() || assessed.assessment.verdict != Verdict::Stable {
        return Ok(assessed);
    }
    let mut laboratory = Laboratory::open(
        project,
        &question.all,
        &assessed.snapshot,
        options,
        &session.listener,
        interrupt,
    )?;
    lacking.into_iter().try_for_each(|plan| laboratory.conduct(plan))?;
    claims.into_iter().try_for_each(|claim| laboratory.try_claim(claim).map(drop))?;
    let ledger = laboratory.close();
    let ended = RunsEnded {
        snapshot: project.scan()?,
        ledger,
        rejected_on: Default::default(),
        note: None,
    };
    change::assess_after_runs(project, question, ended)
}

fn reportable(
    session: &Session,
    project: Project,
    selection: &Selection,
    assessment: Assessment,
    ran: &RunCounts,
) -> Reportable {
    let all = Vec::from_iter(assessment.findings.iter().map(Finding::id));
    let ids = if selection.proves { &all } else { &assessment.against_base };
    let refusal = (!ids.is_empty() && assessment.verdict != Verdict::Error).then(|| {
        let (place, flag) = match &selection.base {
            Some(base) => (base.as_str(), format!(" --base {base}")),
            None => ("the base", String::new()),
        };
        let hint = format!("restore what was lost, or commit the record of: harness task-done TASK{flag} --waive ID --reason R");
        let ids = text::join_truncated(ids, 10);
        ErrorCode::Weakened.error(format!("the checks demand less than in {place}: {ids}"), hint)
    });
    let reply = VerdictReply {
        known_failures: known_failures(&project, &assessment, ran),
        is_refused: refusal.is_some(),
        ..VerdictReply::new(session, assessment)
    };
    Reportable {
        reply,
        refusal,
        root: project.root,
        worktree: project.worktree,
        bundled_pictures: None,
    }
}
