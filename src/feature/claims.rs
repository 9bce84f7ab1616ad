//! Calling a feature's task, or its remediation, done.

use super::{
    contract::Tasks,
    event::{ClaimedWork, FeatureEvent, LockedTask},
    files::TASKS,
    state::Phase,
    store::Feature,
};
use crate::{
    evidence::done::DoneRecord,
    model::{ErrorCode, Invocation, Result, text},
    project::Project,
};

fn is_same_id(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

/// Finds the open feature that has this task, locked or only planned.
pub fn owner_of(project: &Project, task: &str) -> Result<Option<String>> {
    let mut owners = Vec::new();
    for feature in Feature::read_all(project)? {
        let feature = feature?;
        let planned = Tasks::parse(&feature.dir().text_of(TASKS)).unwrap_or_default().tasks;
        let locked = feature.state.tasks().iter().map(|task| &task.id);
        let mut ids = locked.chain(planned.iter().map(|task| &task.id.0));
        if feature.phase() != Phase::Done && ids.any(|id| is_same_id(id, task)) {
            owners.push(feature.name().to_owned());
        }
    }
    if owners.len() < 2 {
        return Ok(owners.pop());
    }
    let message = format!("{task} is a task of several open features: {}", owners.join(", "));
    let command = Invocation::of("task-done").operands([task]).option("--feature", &owners[0]);
    Err(ErrorCode::AmbiguousTask.error(message, format!("name the feature, as in: {command}")))
}

/// Finds the task, if it may be called done now. Without an id, the remediation must be due.
/// A finished task may be claimed again until the feature is done: that is how a waiver is added.
pub fn due_task(feature: &Feature, id: Option<&str>) -> Result<Option<LockedTask>> {
    let Some(id) = id else {
        return feature.require_phase(&[Phase::Remediate], "no remediation is due").map(|()| None);
    };
    let phases = [Phase::Implement, Phase::Evaluate, Phase::Confirm];
    feature.require_phase(&phases, "none of its tasks can be called done")?;
    let tasks = feature.state.tasks();
    tasks.iter().find(|task| is_same_id(&task.id, id)).cloned().map(Some).ok_or_else(|| {
        let ids: Vec<&str> = tasks.iter().map(|task| &*task.id).collect();
        let message = format!("\"{}\" has no task \"{}\"", feature.name(), text::shorten(id, 80));
        ErrorCode::NoTask.error(message, format!("give one of: {}", text::join_truncated(&ids, 50)))
    })
}

/// Records the event that makes a signed record count, unless it is there. Returns warnings.
pub fn record(
    feature: &mut Feature,
    task: Option<LockedTask>,
    signed: DoneRecord,
) -> Result<Vec<String>> {
    let record = signed.path()[feature.dir().shown("").len()..].to_owned();
    let earlier = task.as_ref().and_then(|task| feature.state.claim_of(task));
    if earlier.is_none_or(|claim| claim.value.record != record) {
        let (task, task_digest) = task.map(|task| (task.id, task.digest)).unzip();
        let DoneRecord { commit, content, claim, waivers, .. } = signed;
        let work = ClaimedWork { task, task_digest, commit, content, claim, waivers, record };
        feature.record(FeatureEvent::Claimed(work))?;
    }
    // A remediation may leave the content as it was, when the fault lay outside it.
    let state = &feature.state;
    let is_idle = state.claims.last().is_some_and(|claim| state.fixes_nothing(&claim.value));
    let idle = "no file changed since the failed evaluation, so the next judge sees the same work";
    Ok(Vec::from_iter(is_idle.then(|| idle.to_owned())))
}
