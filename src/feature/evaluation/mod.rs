//! Rounds of evaluation: fresh evidence, one judge's scores, and the report.

mod evidence;
mod files;
mod finish;
mod judge;
mod score;
mod start;

pub(super) use files::{files, is_report_name, report_name};
pub(super) use score::causes;

use self::evidence::Evidence;
use super::{
    Feature, Phase,
    contract::Contract,
    event::{Event, Run},
    state::Round,
};
use crate::model::{Error, Result, text};

pub(super) const FOLDER: &str = "evaluations";
pub(super) const FAILURE_LOG: &str = "failure-log.md";
const PHASES: [Phase; 2] = [Phase::Evaluate, Phase::Confirm];

fn receipts<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<String> {
    let mut ids: Vec<String> = runs.into_iter().map(|run| run.receipt.clone()).collect();
    ids.sort();
    ids.dedup();
    ids
}

impl Feature<'_> {
    fn start_hint(&self) -> String {
        format!("open a round with: {}", self.command("eval start", "--by NAME"))
    }

    /// Refuses a round whose runs this machine does not have from a key that it trusts.
    pub(super) fn evidence(&self, round: &Round) -> Result<Evidence> {
        let opened = &round.opened;
        let evidence = Evidence::gather(self.project(), opened.since, &opened.content)?;
        if opened.cites.iter().all(|id| evidence.runs.iter().any(|run| run.receipt == *id)) {
            return Ok(evidence);
        }
        let message = format!(
            "the round of {} rests on receipts that this work tree lacks or does not trust",
            opened.judge
        );
        Err(Error::refused("not-verified", message, self.start_hint()))
    }

    /// Those whose passes count towards done. Until then, a change of content loses them.
    pub(super) fn standing_judges(&self) -> Result<&[String]> {
        let streak = &self.state.streak;
        if self.phase() != Phase::Confirm {
            return Ok(&streak.judges);
        }
        Ok(streak.judges_on(&self.project().worktree.scan()?.content))
    }

    /// The open round, if it can be judged here and now.
    pub(super) fn live_round(&self) -> Result<Option<&Round>> {
        let Some(round) = &self.state.round else { return Ok(None) };
        let is_current = self.project().worktree.scan()?.content == round.opened.content;
        Ok(Some(round).filter(|round| is_current && self.evidence(round).is_ok()))
    }

    /// Records that the round is void if the content has changed, so that undoing can't revive it.
    fn round_in_progress(&mut self) -> Result<(Contract, Round, Evidence)> {
        self.require_phase(&PHASES, "no evaluation is under way")?;
        let contract = self.contract()?;
        let Some(round) = self.state.round.clone() else {
            let message = format!("\"{}\" has no open round", self.name());
            return Err(Error::refused("no-round", message, self.start_hint()));
        };
        let worktree = &self.project().worktree;
        let now = worktree.scan()?;
        if now.content != round.opened.content {
            self.record(Event::Voided { round: round.id })?;
            let changed =
                worktree.changed_since(&round.opened.content, &now, &worktree.scope(&[])?);
            let what =
                if changed.is_empty() { "the content".into() } else { text::some_of(&changed, 5) };
            let message = format!("the round is void: {what} changed after it was opened");
            return Err(Error::refused("void", message, self.start_hint()));
        }
        let evidence = self.evidence(&round)?;
        Ok((contract, round, evidence))
    }
}
