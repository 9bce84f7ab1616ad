//! A feature's state: a fold over its events. No I/O, no config, no clock.
//!
//! A merge can put any event after any other, so each rule must hold in every phase, and where two
//! lines of work disagree the one that demands more evidence wins.

use std::fmt;

use serde::Serialize;

use super::{
    clarify::Clarification,
    contract::Item,
    event::{
        Claim, Evaluation, Event, ImportedPrd, Judgement, LockedContract, LockedTask, OpenedRound,
    },
    log::Entry,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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

impl fmt::Display for Phase {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Something that an event said, with who signed it and when.
#[derive(Clone, Debug)]
pub struct Stamped<T> {
    pub id: String,
    pub at: String,
    pub signer: String,
    pub value: T,
}

fn stamp<T>(entry: &Entry<Event>, value: T) -> Stamped<T> {
    Stamped { id: entry.id.clone(), at: entry.at.clone(), signer: entry.signer.clone(), value }
}

#[derive(Clone, Debug)]
pub struct Round {
    pub id: String,
    pub opened: OpenedRound,
    /// Oldest first. The last one for an item counts.
    pub judgements: Vec<Judgement>,
}

impl Round {
    pub fn judgement(&self, item: &str) -> Option<&Judgement> {
        self.judgements.iter().rfind(|judgement| judgement.item == item)
    }

    /// The ids of the items that no check decides and that have no judgement yet.
    pub fn unjudged<'a>(&self, items: &'a [Item]) -> Vec<&'a str> {
        let ids = items.iter().filter(|item| item.check.is_none()).map(|item| &*item.id.0);
        ids.filter(|id| self.judgement(id).is_none()).collect()
    }

    pub fn found_a_fault(&self) -> bool {
        self.opened.runs.iter().any(|run| run.status.is_failure())
            || self.judgements.iter().any(|judgement| judgement.score < 1.0)
    }
}

/// The passing rounds in a row.
#[derive(Clone, Debug, Default)]
pub struct Streak {
    pub content: String,
    pub judges: Vec<String>,
}

impl Streak {
    pub fn judges_on(&self, content: &str) -> &[String] {
        if self.content == content { &self.judges } else { &[] }
    }
}

/// Spellings that differ only in case, spacing or punctuation name the same judge.
pub fn judge_identity(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// An event after which the overview must be synced.
#[derive(Clone, Debug)]
pub struct SyncCause {
    pub event: String,
    /// A replan: nothing that it says is settled.
    pub undecided: bool,
}

#[derive(Default)]
pub struct State {
    pub phase: Phase,
    pub request: Option<String>,
    pub prd: Option<ImportedPrd>,
    pub clarification: Clarification,
    /// The newest lock. It binds in every phase but `clarify`.
    pub contract: Option<Stamped<LockedContract>>,
    pub claims: Vec<Stamped<Claim>>,
    pub round: Option<Round>,
    pub evaluations: Vec<Stamped<Evaluation>>,
    pub streak: Streak,
    /// Failed evaluations since the start or the last `resume`.
    pub cycles: u32,
    pub sync_cause: Option<SyncCause>,
    /// Replans, resumes, empty remediations and rounds that never finished.
    pub history: Vec<Stamped<String>>,
}

impl State {
    pub fn fold(entries: &[Entry<Event>]) -> Self {
        let mut state = Self::default();
        entries.iter().for_each(|entry| state.apply(entry));
        state
    }

    pub fn tasks(&self) -> &[LockedTask] {
        self.contract.as_ref().map_or(&[], |contract| &contract.value.tasks)
    }

    pub fn claim_of(&self, task: &LockedTask) -> Option<&Stamped<Claim>> {
        self.claims.iter().rfind(|claim| claim.value.task_digest.as_ref() == Some(&task.digest))
    }

    pub fn open_tasks(&self) -> Vec<&LockedTask> {
        self.tasks().iter().filter(|task| self.claim_of(task).is_none()).collect()
    }

    pub fn last_failure(&self) -> Option<&Evaluation> {
        self.evaluations.iter().map(|stamped| &stamped.value).rfind(|found| !found.passed)
    }

    /// Whether this is a remediation of the very content that failed.
    pub fn fixes_nothing(&self, claim: &Claim) -> bool {
        claim.task.is_none()
            && self.last_failure().is_some_and(|failure| failure.content == claim.content)
    }

    fn apply(&mut self, entry: &Entry<Event>) {
        match &entry.body {
            Event::Started { prd, request } => {
                self.prd = prd.clone().or(self.prd.take());
                self.request = request.clone().or(self.request.take());
            }
            Event::Locked(contract) => {
                self.contract = Some(stamp(entry, contract.clone()));
                self.restart(entry, Phase::Implement);
                self.resume_work();
            }
            Event::Claimed(claim) => {
                self.claims.push(stamp(entry, claim.clone()));
                if self.fixes_nothing(claim) {
                    self.history.push(stamp(entry, "a remediation changed no file".to_owned()));
                }
                match (self.phase, &claim.task) {
                    (Phase::Implement, Some(_)) | (Phase::Remediate, None) => self.resume_work(),
                    _ => {}
                }
            }
            Event::RoundOpened(opened) => {
                self.drop_round(entry, "was left unfinished");
                let (id, opened) = (entry.id.clone(), opened.clone());
                self.round = Some(Round { id, opened, judgements: Vec::new() });
            }
            Event::Judged(judgement) => {
                if let Some(round) = self.round.as_mut().filter(|r| r.id == judgement.round) {
                    round.judgements.push(judgement.clone());
                }
            }
            Event::Voided { round } => {
                if self.round.as_ref().is_some_and(|open| open.id == *round) {
                    self.drop_round(entry, "is void: the content changed");
                }
            }
            Event::Evaluated(evaluation) => self.count(entry, evaluation),
            Event::Replanned { reason, boundaries_changed, prd } => {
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
            Event::Resumed { reason } => {
                self.history.push(stamp(entry, format!("resumed: {reason}")));
                if self.phase == Phase::Paused {
                    self.cycles = 0;
                    self.phase = Phase::Remediate;
                }
            }
            _ => self.clarification.apply(entry),
        }
    }

    fn resume_work(&mut self) {
        self.phase = if self.open_tasks().is_empty() { Phase::Evaluate } else { Phase::Implement };
    }

    fn restart(&mut self, entry: &Entry<Event>, phase: Phase) {
        self.drop_round(entry, "was left unfinished");
        self.streak = Streak::default();
        self.phase = phase;
        // What is no longer done must not reach the overview as fact.
        self.sync_cause.take_if(|cause| !cause.undecided);
    }

    /// Walking away from a bad round must not keep the passes before it.
    fn drop_round(&mut self, entry: &Entry<Event>, why: &str) {
        let Some(round) = self.round.take() else { return };
        self.history.push(stamp(entry, format!("the round of {} {why}", round.opened.judge)));
        if round.found_a_fault() && self.phase == Phase::Confirm {
            self.streak = Streak::default();
            self.phase = Phase::Evaluate;
        }
    }

    fn count(&mut self, entry: &Entry<Event>, evaluation: &Evaluation) {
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
        self.streak = Streak { content: evaluation.content.clone(), judges };
    }
}
