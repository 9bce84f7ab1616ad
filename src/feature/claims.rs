//! Calling a feature's task, or its remediation, done.

use super::{
    Feature, Phase,
    contract::{TASKS, Tasks},
    event::{Claim, Event, LockedTask},
    names,
};
use crate::{
    done::{self, Request},
    evidence::done::DoneRecord,
    model::{Error, Result, text},
    verify::{Judged, Project},
};

/// What a remediation's done record has in place of a task.
const REMEDIATION: &str = "remediation";

fn is_same_id(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

/// The open feature that has this task, locked or only planned.
pub fn owner_of(project: &Project, task: &str) -> Result<Option<String>> {
    let mut owners = Vec::new();
    for name in names(project)? {
        let feature = Feature::read(project, &name)?;
        let planned = Tasks::parse(&feature.text_of(TASKS)).unwrap_or_default().tasks;
        let locked = feature.state.tasks().iter().map(|task| &task.id);
        let mut ids = locked.chain(planned.iter().map(|task| &task.id.0));
        if feature.phase() != Phase::Done && ids.any(|id| is_same_id(id, task)) {
            owners.push(name);
        }
    }
    if owners.len() < 2 {
        return Ok(owners.pop());
    }
    let message = format!("{task} is a task of several open features: {}", owners.join(", "));
    let command = text::command_line(&["harness", "task-done", task, "--feature", &owners[0]]);
    Err(Error::refused("ambiguous-task", message, format!("name the feature, as in: {command}")))
}

/// A task, or with none the remediation, that may be called done now.
pub struct Due {
    task: Option<LockedTask>,
    /// The contract's own number of passes.
    pub stable_passes: Option<u32>,
}

impl Feature<'_> {
    /// A finished task may be claimed again until the feature is done: that is how a waiver is added.
    pub fn due(&self, task: Option<&str>) -> Result<Due> {
        let task = match task {
            Some(id) => {
                let phases = [Phase::Implement, Phase::Evaluate, Phase::Confirm];
                self.require_phase(&phases, "none of its tasks can be called done")?;
                Some(self.task(id)?.clone())
            }
            None => {
                self.require_phase(&[Phase::Remediate], "no remediation is due").map(|()| None)?
            }
        };
        Ok(Due { task, stable_passes: self.contract()?.stable_passes })
    }

    /// A remediation may leave the content as it was, when the fault lay outside it.
    pub fn claim_warnings(&self) -> Vec<String> {
        let last = self.state.claims.last().filter(|claim| self.state.fixes_nothing(&claim.value));
        let warn = |_| {
            "no file changed since the failed evaluation, so the next judge sees the same work"
                .to_owned()
        };
        last.map(warn).into_iter().collect()
    }

    fn task(&self, id: &str) -> Result<&LockedTask> {
        let tasks = self.state.tasks();
        tasks.iter().find(|task| is_same_id(&task.id, id)).ok_or_else(|| {
            let ids: Vec<&str> = tasks.iter().map(|task| &*task.id).collect();
            let message = format!("\"{}\" has no task \"{}\"", self.name(), text::shorten(id, 80));
            Error::usage("no-task", message, format!("give one of: {}", text::some_of(&ids, 50)))
        })
    }

    pub fn claim(
        &mut self,
        due: Due,
        judged: &mut Judged,
        revision: &str,
        waive: &[(String, String)],
    ) -> Result<DoneRecord> {
        let (name, id) = (self.name(), due.task.as_ref().map(|task| &*task.id));
        let command = match id {
            Some(id) => vec!["task-done", id, "--feature", name],
            None => vec!["remediate-done", name],
        };
        let task = id.unwrap_or(REMEDIATION);
        let request = Request { task, feature: Some(name), command: &command, revision, waive };
        let advice = &mut judged.assessment.next;
        // A plain `verify` stops at the project's number, and would not meet the contract's.
        if let Some(passes) = due.stable_passes.filter(|_| advice.action == "verify") {
            advice.argv.extend(["--stable".to_owned(), passes.to_string()]);
        }
        // The record comes first: without its event it claims nothing, and the command is repeated.
        let record = done::sign(self.project(), judged, &request)?;
        let path = record.path()[self.place().shown("").len()..].to_owned();
        let earlier = due.task.as_ref().and_then(|task| self.state.claim_of(task));
        if earlier.is_none_or(|claim| claim.value.record != path) {
            let (task, task_digest) = due.task.map(|task| (task.id, task.digest)).unzip();
            let DoneRecord { commit, content, claim, waivers, .. } = record.clone();
            let claim = Claim { task, task_digest, commit, content, claim, waivers, record: path };
            self.record(Event::Claimed(claim))?;
        }
        Ok(record)
    }
}
