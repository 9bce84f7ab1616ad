//! Where a feature stands, and the record behind that.

use serde::Serialize;

use super::{
    Feature, Phase, Step, evaluation,
    event::{Claim, Evaluation, Run, ScoredItem},
    state::Stamped,
};
use crate::model::{Result, Waiver};

#[derive(Serialize)]
pub struct Report {
    pub feature: String,
    pub phase: Phase,
    pub open_questions: usize,
    pub tasks: Vec<TaskView>,
    pub claims: Vec<Signed<Claim>>,
    pub waivers: Vec<Waiver>,
    pub evaluations: Vec<Signed<EvaluationView>>,
    /// Passing evaluations in a row, and how many it takes.
    pub streak: usize,
    pub required: Option<u32>,
    /// Failed evaluations since the start or the last `resume`.
    pub cycles: u32,
    pub history: Vec<Signed<Happening>>,
    /// Edits to the locked contract, and to what harness alone writes.
    pub problems: Vec<String>,
    pub next: Step,
}

#[derive(Serialize)]
pub struct Signed<T> {
    #[serde(flatten)]
    pub value: T,
    pub at: String,
    /// The id of the key.
    pub signer: String,
}

#[derive(Serialize)]
pub struct Happening {
    pub text: String,
}

#[derive(Serialize)]
pub struct TaskView {
    pub id: String,
    pub title: String,
    pub requirements: Vec<String>,
    /// `done` or `open`.
    pub status: &'static str,
    pub commit: Option<String>,
}

#[derive(Serialize)]
pub struct EvaluationView {
    pub number: usize,
    pub judge: String,
    pub content: String,
    pub passed: bool,
    pub score: f64,
    pub pass_score: f64,
    /// Why it failed.
    pub causes: Vec<String>,
    pub items: Vec<ScoredItem>,
    pub failed_checks: Vec<Run>,
    /// The report's file.
    pub report: String,
}

fn signed<T, V>(stamped: &Stamped<T>, value: V) -> Signed<V> {
    Signed { value, at: stamped.at.clone(), signer: stamped.signer.clone() }
}

impl Feature<'_> {
    pub fn report(&self) -> Result<Report> {
        let state = &self.state;
        let tasks = state.tasks().iter().map(|task| {
            let commit = state.claim_of(task).map(|claim| claim.value.commit.clone());
            TaskView {
                id: task.id.clone(),
                title: task.title.clone(),
                requirements: task.requirements.clone(),
                status: if commit.is_some() { "done" } else { "open" },
                commit,
            }
        });
        let claims = state.claims.iter().map(|claim| {
            let record = self.place().shown(&claim.value.record);
            signed(claim, Claim { record, ..claim.value.clone() })
        });
        let mut waivers: Vec<Waiver> = Vec::new();
        for waiver in state.claims.iter().flat_map(|claim| &claim.value.waivers) {
            if !waivers.contains(waiver) {
                waivers.push(waiver.clone());
            }
        }
        let evaluations =
            state.evaluations.iter().map(|found| signed(found, self.view(&found.value)));
        let history = state.history.iter().map(|h| signed(h, Happening { text: h.value.clone() }));
        Ok(Report {
            feature: self.name().to_owned(),
            phase: self.phase(),
            open_questions: state.clarification.open_questions().len(),
            tasks: tasks.collect(),
            claims: claims.collect(),
            waivers,
            evaluations: evaluations.collect(),
            streak: self.standing_judges()?.len(),
            required: self.contract().ok().map(|contract| contract.stable_evaluations),
            cycles: state.cycles,
            history: history.collect(),
            problems: [self.problems(), self.contract_changes()].concat(),
            next: self.next()?,
        })
    }

    pub(super) fn view(&self, found: &Evaluation) -> EvaluationView {
        EvaluationView {
            number: found.number,
            judge: found.judge.clone(),
            content: found.content.clone(),
            passed: found.passed,
            score: found.score,
            pass_score: found.pass_score,
            causes: evaluation::causes(found),
            items: found.items.clone(),
            failed_checks: found.failed_checks.clone(),
            report: self.place().shown(&evaluation::report_name(found)),
        }
    }
}
