//! The one step that is due, why it is, and whose it is.

use std::collections::HashSet;

use super::{
    clarify, contract, damage, evaluation,
    overview::Overview,
    state::{Phase, SyncCause},
    store::Feature,
    summary,
};
use crate::{
    model::{Action, Digest, Invocation, Next, Result},
    project::Project,
};

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Planner,
    Developer,
    Evaluator,
    Human,
}
serde_plain::derive_display_from_serialize!(Role);

/// Gives the role that takes an action, and the skill that describes it.
pub fn role_and_skill(action: Action) -> (Role, Option<&'static str>) {
    use Action as A;
    use Role::*;
    match action {
        A::Clarify => (Planner, Some("clarify-requirements")),
        A::WriteContract => (Planner, Some("write-contract")),
        A::SyncOverview => (Planner, Some("sync-overview")),
        A::ImplementTask | A::Remediate => (Developer, Some("verification-before-completion")),
        A::Evaluate | A::ConfirmEvaluation => (Evaluator, Some("evaluate-feature")),
        A::HumanDecision | A::None => (Human, None),
        // Only a verdict advises these, never a feature.
        A::Verify | A::Fix | A::Audit | A::Commit | A::RestoreOrWaive | A::ReplaceBundle => {
            (Human, None)
        }
    }
}

/// Why a step is due.
pub enum StepCause {
    HistoryDamaged(String),
    SyncOwed { feature: String, undecided: bool },
    Finished,
    BudgetSpent { failures: u32 },
    ContractChanged(Vec<String>),
    SummaryConfirmed { folder: String },
    QuestionsReady(Vec<String>),
    QuestionsShown,
    FactAwaited { question: String, fact: String },
    ModulesMissing(Vec<&'static str>),
    Unconfirmed { was_confirmed: bool, gaps: Vec<String> },
    TaskOpen { id: String, title: String, stable_passes: Option<u32> },
    EvaluationFailed { stable_passes: Option<u32> },
    PassesLost,
    NoPassYet,
    PassedBy(Vec<String>),
    ItemsUnjudged { judge: String, items: Vec<String> },
    AllJudged,
}

pub type DueStep = (Next, StepCause);

pub fn due_step(feature: &Feature, syncs: &mut OwedSyncs) -> Result<DueStep> {
    let name = feature.name();
    let decide = |words: &[&str], cause| (Next::run(Action::HumanDecision, words), cause);
    if let Some(damage) = damage::to_history(&feature.log, &feature.state).into_iter().next() {
        return Ok(decide(&["report", name, "--restore"], StepCause::HistoryDamaged(damage)));
    }
    if let Some((feature, undecided)) = syncs.due_before(feature)? {
        let next =
            Next::run(Action::SyncOverview, &["overview", "sync", &feature, "--file", "<file>"]);
        return Ok((next, StepCause::SyncOwed { feature, undecided }));
    }
    let changes = contract::changes(feature);
    Ok(match feature.phase() {
        Phase::Done => (Next::new(Action::None, &[]), StepCause::Finished),
        Phase::Paused => {
            let cause = StepCause::BudgetSpent { failures: feature.state.cycles };
            decide(&["resume", name, "--reason", "<reason>"], cause)
        }
        _ if !changes.is_empty() => {
            decide(&["replan", name, "--reason", "<reason>"], StepCause::ContractChanged(changes))
        }
        Phase::Clarify => clarify_step(feature),
        Phase::Implement => {
            let task = feature.state.open_tasks().into_iter().next();
            let (id, title) = task.map(|t| (t.id.clone(), t.title.clone())).unwrap_or_default();
            let stable_passes = contract::locked(feature)?.stable_passes;
            let done = Invocation::of("task-done").operands([&id]).option("--feature", name);
            let next = Next::invoke(Action::ImplementTask, done);
            (next, StepCause::TaskOpen { id, title, stable_passes })
        }
        Phase::Remediate => {
            let stable_passes = contract::locked(feature)?.stable_passes;
            let next = Next::run(Action::Remediate, &["remediate-done", name]);
            (next, StepCause::EvaluationFailed { stable_passes })
        }
        Phase::Evaluate => evaluate_step(feature, Action::Evaluate)?,
        Phase::Confirm => evaluate_step(feature, Action::ConfirmEvaluation)?,
    })
}

/// This follows `clarify show`, where [`due_step`] would only ask to show the questions again.
pub fn answer_step(feature: &Feature, question: &str) -> DueStep {
    let words = ["clarify", "answer", feature.name(), question, "--words", "<words>"];
    (Next::run(Action::Clarify, &words), StepCause::QuestionsShown)
}

/// A feature's name, and whether what its sync says is still undecided.
type OwedSync = (String, bool);

/// Knows which features owe the overview a sync. It reads them all once at most.
pub struct OwedSyncs {
    synced: HashSet<Digest>,
    of_all: Option<Vec<OwedSync>>,
}

impl OwedSyncs {
    pub fn of(project: &Project) -> Result<Self> {
        Ok(Self { synced: Overview::read(project)?.synced_causes(), of_all: None })
    }

    /// A plan must start from an overview that holds every finished feature.
    fn due_before(&mut self, feature: &Feature) -> Result<Option<OwedSync>> {
        let own = self.owed_by(feature);
        if own.is_some() || feature.phase() != Phase::Clarify {
            return Ok(own);
        }
        if self.of_all.is_none() {
            let mut owed = Vec::new();
            for other in Feature::read_others(feature)? {
                let other = other?;
                let is_whole = |_: &_| damage::to_history(&other.log, &other.state).is_empty();
                owed.extend(self.owed_by(&other).filter(is_whole));
            }
            self.of_all = Some(owed);
        }
        Ok(self.of_all.iter().flatten().next().cloned())
    }

    fn owed_by(&self, feature: &Feature) -> Option<OwedSync> {
        let SyncCause { event, undecided } = feature.state.sync_cause.as_ref()?;
        (!self.synced.contains(event)).then(|| (feature.name().to_owned(), *undecided))
    }
}

fn clarify_step(feature: &Feature) -> DueStep {
    let (name, state) = (feature.name(), &feature.state.clarification);
    let run = |words: &[&str]| Next::run(Action::Clarify, &[&["clarify"], words].concat());
    let ready: Vec<String> = state.ready().iter().map(|question| question.id()).collect();
    let (open, modules) = (state.open_questions(), state.missing_modules());
    if summary::is_confirmed(feature) {
        let cause = StepCause::SummaryConfirmed { folder: feature.dir().folder.clone() };
        (Next::run(Action::WriteContract, &["clarify-done", name]), cause)
    } else if !ready.is_empty() {
        (run(&["show", name]), StepCause::QuestionsReady(ready))
    } else if let Some((id, fact)) = open.iter().find_map(|q| Some((q.id(), q.awaited_fact()?))) {
        let next = run(&["resolve", name, &id, "--fact", "<fact>"]);
        (next, StepCause::FactAwaited { question: id, fact: fact.to_owned() })
    } else if !modules.is_empty() {
        (run(&["ask", name, "--file", "<file>"]), StepCause::ModulesMissing(modules))
    } else {
        let gaps = clarify::confirmation_gaps(feature);
        let cause = StepCause::Unconfirmed { was_confirmed: state.confirmation.is_some(), gaps };
        (run(&["confirm", name, "--words", "<words>"]), cause)
    }
}

fn evaluate_step(feature: &Feature, action: Action) -> Result<DueStep> {
    let name = feature.name();
    let Some((round, _)) = evaluation::live_round(feature)? else {
        let cause = match evaluation::standing_judges(feature)? {
            [] if feature.phase() == Phase::Confirm => StepCause::PassesLost,
            [] => StepCause::NoPassYet,
            judges => StepCause::PassedBy(judges.to_vec()),
        };
        return Ok((Next::run(action, &["eval", "start", name, "--by", "<by>"]), cause));
    };
    let items = evaluation::unjudged_items(feature)?;
    let Some(item) = items.first() else {
        return Ok((Next::run(action, &["eval", "finish", name]), StepCause::AllJudged));
    };
    let judge = Invocation::of("judge").operands([name, item]).option("--score", "<score>");
    let next = Next::invoke(action, judge.option("--cite", "<cite>").option("--note", "<note>"));
    Ok((next, StepCause::ItemsUnjudged { judge: round.opened.judge, items }))
}
