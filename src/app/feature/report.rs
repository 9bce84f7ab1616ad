//! `report`: where a feature stands, and the record behind that.

use itertools::Itertools;

use super::{
    next::NextStep,
    views::{EvaluationView, evaluation_view},
};
use crate::{
    app::{reply::Refusable, session::Session},
    feature::{
        Feature, Phase, Stamped, contract, damage, evaluation,
        event::{ClaimedWork, LockedTask},
        next::OwedSyncs,
    },
    model::{CommitId, ContentHash, KeyId, Result, Waiver},
};

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FeatureList {
    pub features: Vec<ReportReply>,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReportReply {
    pub feature: String,
    pub phase: Phase,
    pub open_questions: usize,
    pub tasks: Vec<TaskView>,
    pub claims: Vec<WithSignature<ClaimView>>,
    pub waivers: Vec<Waiver>,
    pub evaluations: Vec<WithSignature<EvaluationView>>,
    /// This counts the passing evaluations in a row, of which it takes `required`.
    pub streak: usize,
    pub required: Option<u32>,
    /// This counts the failed evaluations since the start or the last `resume`.
    cycles: u32,
    pub history: Vec<WithSignature<HistoryLine>>,
    /// These are edits to the locked contract, and to what harness alone writes.
    pub problems: Vec<String>,
    pub next: NextStep,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Signed{T}"))]
pub struct WithSignature<T> {
    #[serde(flatten)]
    pub value: T,
    pub at: String,
    pub signer: KeyId,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HistoryLine {
    pub text: String,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TaskView {
    pub id: String,
    pub title: String,
    pub requirements: Vec<String>,
    /// This is `done` or `open`.
    pub status: &'static str,
    pub commit: Option<CommitId>,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ClaimView {
    /// A remediation has no task.
    pub task: Option<String>,
    task_digest: Option<String>,
    pub commit: CommitId,
    content: ContentHash,
    pub claim: String,
    waivers: Vec<Waiver>,
    record: String,
}

pub fn list(session: &Session) -> Result<FeatureList> {
    let project = session.project()?;
    let syncs = &mut OwedSyncs::of(&project)?;
    let features = Feature::read_all(&project)?.map(|feature| describe(session, &feature?, syncs));
    Ok(FeatureList { features: features.try_collect()? })
}

pub fn report(session: &Session, name: &str, restore: bool) -> Result<Refusable<ReportReply>> {
    let project = session.project()?;
    let open = if restore { Feature::restore } else { Feature::read };
    let feature = open(&project, name)?;
    let edits = damage::all(&feature.log, &feature.state);
    let reply = describe(session, &feature, &mut OwedSyncs::of(&project)?)?;
    Ok((reply, damage::refuse(feature.name(), &edits).err()))
}

fn describe(session: &Session, feature: &Feature, syncs: &mut OwedSyncs) -> Result<ReportReply> {
    let state = &feature.state;
    let tasks = state.tasks().iter().map(|task| {
        let commit = state.claim_of(task).map(|claim| claim.value.commit.clone());
        let LockedTask { id, title, requirements, .. } = task.clone();
        let status = if commit.is_some() { "done" } else { "open" };
        TaskView { id, title, requirements, status, commit }
    });
    let claims = signed(&state.claims, |work| {
        let ClaimedWork { task, task_digest, commit, content, claim, waivers, record } =
            work.clone();
        let waivers = waivers.into_iter().map_into().collect();
        let record = feature.dir().shown(&record);
        ClaimView { task, task_digest, commit, content, claim, waivers, record }
    });
    Ok(ReportReply {
        feature: feature.name().to_owned(),
        phase: feature.phase(),
        open_questions: state.clarification.open_questions().len(),
        tasks: tasks.collect(),
        waivers: claims.iter().flat_map(|claim| claim.value.waivers.clone()).unique().collect(),
        claims,
        evaluations: signed(&state.evaluations, |stored| evaluation_view(feature, stored)),
        streak: evaluation::standing_judges(feature)?.len(),
        required: contract::locked(feature).ok().map(|contract| contract.stable_evaluations),
        cycles: state.cycles,
        history: signed(&state.history, |text| HistoryLine { text: text.clone() }),
        problems: [damage::all(&feature.log, state), contract::changes(feature)].concat(),
        next: NextStep::among(session, feature, syncs)?,
    })
}

fn signed<T, V>(stamped: &[Stamped<T>], view: impl Fn(&T) -> V) -> Vec<WithSignature<V>> {
    let sign = |Stamped { value, at, signer, .. }: &Stamped<T>| WithSignature {
        value: view(value),
        at: at.clone(),
        signer: signer.clone(),
    };
    stamped.iter().map(sign).collect()
}
