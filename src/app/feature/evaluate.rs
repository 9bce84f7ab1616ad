//! `eval start`, `judge` and `eval finish`: one round of a feature's evaluation.

use super::{
    next::{MaybeNext, WithNext},
    views::{CitedRunView, EvaluationView, evaluation_view, run_views},
};
use crate::{
    app::{reply::Refusable, session::Session, verdict::VerdictReply, verify::run_checks},
    feature::{
        Feature, InputFile,
        evaluation::{self, JudgeRequest},
        event::{CitedRun, Judgement},
        json,
    },
    model::{Digest, ErrorCode, ReceiptId, Result},
    project::Selection,
    run::RunOptions,
};

pub struct EvalStartRequest {
    pub feature: String,
    pub judge: String,
    pub server_urls: Vec<String>,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EvalStartReply {
    #[serde(flatten)]
    pub verdict: VerdictReply,
    /// Once the round is open, these items take a judgement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_judge: Option<Vec<String>>,
    #[serde(skip)]
    pub runs: Vec<CitedRun>,
}

pub fn start(
    session: &Session,
    request: EvalStartRequest,
) -> Result<Refusable<MaybeNext<EvalStartReply>>> {
    let EvalStartRequest { feature: name, judge, server_urls } = request;
    let project = session.project()?;
    // The checks may take minutes, so the feature is unlocked while they run.
    let round = evaluation::prepare(&Feature::edit(&project, &name)?, &judge)?;
    let selection = Selection { stable: round.stable_passes, ..Selection::default() };
    let options = RunOptions { selection, fresh: true, server_urls, ..RunOptions::default() };
    let verdict = VerdictReply::new(session, run_checks(session, &project, &options)?);
    let mut reply = EvalStartReply { verdict, to_judge: None, runs: Vec::new() };
    let mut feature = Feature::edit(&project, &name)?;
    let warnings = match evaluation::open(&mut feature, round, &reply.verdict.assessment) {
        Ok(warnings) => warnings,
        Err(error) => return Ok((MaybeNext::Without(reply), Some(error))),
    };
    reply.to_judge = Some(evaluation::unjudged_items(&feature)?);
    reply.runs.extend(feature.state.round.iter().flat_map(|round| round.opened.runs.clone()));
    Ok((MaybeNext::With(WithNext::new(session, &feature, reply)?.warn(warnings)), None))
}

pub enum JudgeInput {
    One(JudgeRequest),
    File(InputFile),
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum JudgeReply {
    One(JudgementView),
    Several { judgements: Vec<JudgementView> },
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JudgementView {
    round: Digest,
    pub item: String,
    pub score: f64,
    note: String,
    evidence: Vec<CitedRunView>,
    cites: Vec<ReceiptId>,
    #[serde(skip)]
    pub runs: Vec<CitedRun>,
}

pub fn judge(session: &Session, name: &str, input: JudgeInput) -> Result<WithNext<JudgeReply>> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, name)?;
    let view = |Judgement { round, item, score, note, evidence: runs, cites }| JudgementView {
        round,
        item,
        score,
        note,
        evidence: run_views(&runs),
        cites,
        runs,
    };
    let mut record = |requests| evaluation::record_judgements(&mut feature, requests);
    let reply = match input {
        JudgeInput::One(request) => JudgeReply::One(view(record(vec![request])?.remove(0))),
        JudgeInput::File(file) => {
            let recorded = record(json::entries(&file, "judgements")?)?;
            JudgeReply::Several { judgements: recorded.into_iter().map(view).collect() }
        }
    };
    WithNext::new(session, &feature, reply)
}

pub fn finish(session: &Session, name: &str) -> Result<Refusable<WithNext<EvaluationView>>> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, name)?;
    let stored = evaluation::finish(&mut feature, &|finding| session.wording.finding(finding))?;
    let view = evaluation_view(&feature, &stored);
    let message = format!("the evaluation failed: {}", view.causes.join("; "));
    let hint = format!("that is recorded, and the feature is now in phase {}", feature.phase());
    let refusal = (!view.passed).then(|| ErrorCode::EvaluationFailed.error(message, hint));
    Ok((WithNext::new(session, &feature, view)?, refusal))
}
