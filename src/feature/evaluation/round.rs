//! Whether a feature's open round still stands on the present content and this machine's ledger.

use super::evidence::RoundEvidence;
use crate::{
    feature::{
        contract::{self, Contract},
        event::FeatureEvent,
        state::{EvaluationRound, Phase},
        store::Feature,
    },
    model::{ErrorCode, Result, text},
    worktree,
};

pub const PHASES: [Phase; 2] = [Phase::Evaluate, Phase::Confirm];

pub fn start_hint(feature: &Feature) -> String {
    format!("open a round with: {}", feature.command("eval start", "--by NAME"))
}

/// Lists the judges whose passes count towards done. Until then, a change of content loses them.
pub fn standing_judges<'f>(feature: &'f Feature) -> Result<&'f [String]> {
    if feature.phase() != Phase::Confirm {
        return Ok(&feature.state.streak.judges);
    }
    Ok(feature.state.streak.judges_on(&worktree::scan(&feature.project().worktree)?.content))
}

/// Lists the items that no check decides, and that have no judgement in the open round yet.
pub fn unjudged_items(feature: &Feature) -> Result<Vec<String>> {
    let items = contract::locked(feature)?.items.into_iter().filter(|item| item.check.is_none());
    let is_judged = |id: &str| feature.state.round.iter().any(|r| r.judgement(id).is_some());
    Ok(items.map(|item| item.id.0).filter(|id| !is_judged(id)).collect())
}

/// Gives the open round, if it can be judged here and now.
pub fn live_round(feature: &Feature) -> Result<Option<(EvaluationRound, RoundEvidence)>> {
    let Some(round) = feature.state.round.clone() else { return Ok(None) };
    if worktree::scan(&feature.project().worktree)?.content != round.opened.content {
        return Ok(None);
    }
    Ok(evidence_of(feature, &round).ok().map(|evidence| (round, evidence)))
}

/// Records that the round is void if the content has changed, so that undoing can't revive it.
pub fn require_round(feature: &mut Feature) -> Result<(Contract, EvaluationRound, RoundEvidence)> {
    feature.require_phase(&PHASES, "no evaluation is under way")?;
    let contract = contract::locked(feature)?;
    let Some(round) = feature.state.round.clone() else {
        let message = format!("\"{}\" has no open round", feature.name());
        return Err(ErrorCode::NoRound.error(message, start_hint(feature)));
    };
    let tree = &feature.project().worktree;
    let now = worktree::scan(tree)?;
    if now.content == round.opened.content {
        return evidence_of(feature, &round).map(|evidence| (contract, round, evidence));
    }
    feature.record(FeatureEvent::Voided { round: round.id })?;
    let paths = worktree::changed_since(tree, &round.opened.content, &now, &tree.everything());
    let what = if paths.is_empty() { "the content" } else { &text::join_truncated(&paths, 5) };
    let message = format!("the round is void: {what} changed after it was opened");
    Err(ErrorCode::Void.error(message, start_hint(feature)))
}

/// Refuses a round whose runs this machine does not have from a key that it trusts.
fn evidence_of(feature: &Feature, round: &EvaluationRound) -> Result<RoundEvidence> {
    let opened = &round.opened;
    let evidence = RoundEvidence::gather(feature.project(), opened.since, &opened.content)?;
    if opened.cites.iter().all(|id| evidence.runs().any(|run| run.receipt == *id)) {
        return Ok(evidence);
    }
    let fault = "rests on receipts that this work tree lacks or does not trust";
    let message = format!("the round of {} {fault}", opened.judge);
    Err(ErrorCode::NotVerified.error(message, start_hint(feature)))
}
