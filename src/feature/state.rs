//! A feature's state is a fold over its events. It uses no I/O, no config and no clock.
//!
//! A merge can put any event after any other, so each rule must hold in every phase, and where two
//! lines of work disagree the one that demands more evidence wins.

use std::collections::HashMap;

use super::{
    clarification::Clarification,
    event::{
        ClaimedWork, Evaluation, FeatureEvent, ImportedPrd, Judgement, LockedContract, LockedTask,
        OpenedRound,
    },
    files::DONE,
    log::LoggedEvent,
};
use crate::model::{ContentHash, Digest, KeyId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Clarify,
    Implement,
    Evaluate,
    Confirm,
    Remediate,
    Paused,
    Done,
}
serde_plain::derive_display_from_serialize!(Phase);

/// Something that an event said, with who signed it and when.
#[derive(Clone, Debug)]
pub struct Stamped<T> {
    pub id: Digest,
    pub at: String,
    pub signer: KeyId,
    pub value: T,
}

fn stamp<T>(entry: &LoggedEvent<FeatureEvent>, value: T) -> Stamped<T> {
    Stamped { id: entry.id.clone(), at: entry.at.clone(), signer: entry.signer.clone(), value }
}

#[derive(Clone, Debug)]
pub struct EvaluationRound {
    pub id: Digest,
    pub opened: OpenedRound,
    /// The last one for an item counts.
    pub judgements: Vec<Judgement>,
}

impl EvaluationRound {
    pub fn judgement(&self, item: &str) -> Option<&Judgement> {
        self.judgements.iter().rfind(|judgement| judgement.item == item)
    }

    pub fn found_a_fault(&self) -> bool {
        self.opened.runs.iter().any(|run| run.status.is_failure())
            || self.judgements.iter().any(|judgement| judgement.score < 1.0)
    }
}

/// The judges of the rounds that passed in a row on one content.
#[derive(Clone, Debug, Default)]
pub struct PassingJudges {
    pub content: ContentHash,
    pub judges: Vec<String>,
}

impl PassingJudges {
    pub fn judges_on(&self, content: &ContentHash) -> &[String] {
        if self.content == *content { &self.judges } else { &[] }
    }
}

/// Spellings that differ only in case, spacing or punctuation name the same judge.
pub fn judge_identity(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// An event after which the overview must be synced.
#[derive(Clone, Debug)]
pub struct SyncCause {
    pub event: Digest,
    /// After a replan, nothing that the sync says is settled.
    pub undecided: bool,
}

#[derive(Default)]
pub struct FeatureState {
    pub phase: Phase,
    pub request: Option<String>,
    pub prd: Option<ImportedPrd>,
    pub clarification: Clarification,
    /// This is the newest lock. It binds in every phase but `clarify`.
    pub contract: Option<Stamped<LockedContract>>,
    pub claims: Vec<Stamped<ClaimedWork>>,
    /// This maps a task's digest to the place of its newest claim.
    claimed: HashMap<String, usize>,
    pub round: Option<EvaluationRound>,
    pub evaluations: Vec<Stamped<Evaluation>>,
    pub streak: PassingJudges,
    /// This counts the failed evaluations since the start or the last `resume`.
    pub cycles: u32,
    pub sync_cause: Option<SyncCause>,
    /// This tells of replans, resumes, empty remediations and rounds that never finished.
    pub history: Vec<Stamped<String>>,
}

impl FeatureState {
    pub fn fold(entries: &[LoggedEvent<FeatureEvent>]) -> Self {
        let mut state = Self::default();
        for entry in entries {
            entry.body.parts().iter().for_each(|event| state.apply(entry, event));
        }
        state
    }

    /// Lists the paths of the done records. Any key can sign an event, so none is taken on trust.
    pub fn done_records(&self) -> impl Iterator<Item = &str> {
        let paths = self.claims.iter().map(|claim| &*claim.value.record);
        paths.filter(|path| path.rsplit_once('/').is_some_and(|(folder, _)| folder == DONE))
    }

    pub fn tasks(&self) -> &[LockedTask] {
        self.contract.as_ref().map_or(&[], |contract| &contract.value.tasks)
    }

    pub fn claim_of(&self, task: &LockedTask) -> Option<&Stamped<ClaimedWork>> {
        self.claimed.get(&task.digest).map(|&place| &self.claims[place])
    }

    pub fn open_tasks(&self) -> Vec<&LockedTask> {
        self.tasks().iter().filter(|task| self.claim_of(task).is_none()).collect()
    }

    pub fn last_failure(&self) -> Option<&Evaluation> {
        self.evaluations.iter().map(|stamped| &stamped.value).rfind(|found| !found.passed)
    }

    /// Whether this is a remediation of the very content that failed.
    pub fn fixes_nothing(&self, claim: &ClaimedWork) -> bool {
        claim.task.is_none()
            && self.last_failure().is_some_and(|failure| failure.content == claim.content)
    }

    fn apply(&mut self, entry: &LoggedEvent<FeatureEvent>, event: &FeatureEvent) {
        match event {
            FeatureEvent::Started { prd, request } => {
                self.prd = prd.clone().or(self.prd.take());
                self.request = request.clone().or(self.request.take());
            }
            FeatureEvent::Locked(contract) => {
                self.contract = Some(stamp(entry, contract.clone()));
                self.restart(entry, Phase::Implement);
                self.resume_work();
            }
            FeatureEvent::Claimed(claim) => {
                self.claimed.extend(claim.task_digest.clone().map(|it| (it, self.claims.len())));
                self.claims.push(stamp(entry, claim.clone()));
                if self.fixes_nothing(claim) {
                    self.history.push(stamp(entry, "a remediation changed no file".to_owned()));
                }
                match (self.phase, &claim.task) {
                    (Phase::Implement, Some(_)) | (Phase::Remediate, None) => self.resume_work(),
                    _ => {}
                }
            }
            FeatureEvent::RoundOpened(opened) => {
                self.drop_round(entry, "was left unfinished");
                let (id, opened) = (entry.id.clone(), opened.clone());
                self.round = Some(EvaluationRound { id, opened, judgements: Vec::new() });
            }
            FeatureEvent::Judged(judgement) => {
                if let Some(round) = self.round.as_mut().filter(|r| r.id == judgement.round) {
                    round.judgements.push(judgement.clone());
                }
            }
            FeatureEvent::Voided { round } => {
                if self.round.as_ref().is_some_and(|open| open.id == *round) {
                    self.drop_round(entry, "is void: the content changed");
                }
            }
            FeatureEvent::Evaluated(evaluation) => self.count_evaluation(entry, evaluation),
            FeatureEvent::Replanned { reason, boundaries_changed, prd } => {
                self.history.push(stamp(entry, format!("replanned: {reason}")));
                self.restart(entry, Phase::Clarify);
                if prd.is_some() {
                    self.prd = prd.clone();
                    self.clarification.confirmation = None;
                }
                if *boundaries_changed {
                    self.sync_cause = Some(SyncCause { event: entry.id.clone(), undecided: true });
                }
            }
            FeatureEvent::Resumed { reason } => {
                self.history.push(stamp(entry, format!("resumed: {reason}")));
                if self.phase == Phase::Paused {
                    self.cycles = 0;
                    self.phase = Phase::Remediate;
                }
            }
            _ => self.clarification.apply(event),
        }
    }

    fn resume_work(&mut self) {
        // Tasks are mostly done in their order, so an open one is found soonest from the end.
        let is_open = self.tasks().iter().rev().any(|task| self.claim_of(task).is_none());
        self.phase = if is_open { Phase::Implement } else { Phase::Evaluate };
    }

    fn restart(&mut self, entry: &LoggedEvent<FeatureEvent>, phase: Phase) {
        self.drop_round(entry, "was left unfinished");
        self.streak = PassingJudges::default();
        self.phase = phase;
        // What is no longer done must not reach the overview as fact.
        self.sync_cause.take_if(|cause| !cause.undecided);
    }

    /// Walking away from a bad round must not keep the passes before it.
    fn drop_round(&mut self, entry: &LoggedEvent<FeatureEvent>, why: &str) {
        let Some(round) = self.round.take() else { return };
        self.history.push(stamp(entry, format!("the round of {} {why}", round.opened.judge)));
        if round.found_a_fault() && self.phase == Phase::Confirm {
            self.streak = PassingJudges::default();
            self.phase = Phase::Evaluate;
        }
    }

    fn count_evaluation(&mut self, entry: &LoggedEvent<FeatureEvent>, evaluation: &Evaluation) {
        self.evaluations.push(stamp(entry, evaluation.clone()));
        self.round.take_if(|round| round.id == evaluation.round);
        let same_contract = self.contract.as_ref().is_some_and(|c| c.id == evaluation.contract);
        if !same_contract || self.phase == Phase::Clarify {
            return;
        }
        if !evaluation.passed {
            self.cycles += 1;
            let spent = self.cycles >= evaluation.max_cycles;
            return self.restart(entry, if spent { Phase::Paused } else { Phase::Remediate });
        }
        if !matches!(self.phase, Phase::Evaluate | Phase::Confirm) {
            return;
        }
        let mut judges = self.streak.judges_on(&evaluation.content).to_vec();
        let identity = judge_identity(&evaluation.judge);
        if judges.iter().all(|judge| judge_identity(judge) != identity) {
            judges.push(evaluation.judge.clone());
        }
        self.phase = Phase::Confirm;
        if judges.len() >= evaluation.stable_evaluations as usize {
            self.phase = Phase::Done;
            self.round = None;
            self.sync_cause = Some(SyncCause { event: entry.id.clone(), undecided: false });
        }
        self.streak = PassingJudges { content: evaluation.content.clone(), judges };
    }
}
