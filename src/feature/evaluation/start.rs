//! Opening a round. The checks run between its two steps, while the feature is not locked.

use super::{
    evidence::{RoundEvidence, receipts},
    round::{PHASES, live_round, start_hint},
};
use crate::{
    feature::{
        contract,
        event::{FeatureEvent, OpenedRound},
        state::judge_identity,
        store::Feature,
    },
    model::{Assessment, ContentHash, Error, ErrorCode, ErrorKind, Result, Verdict, text},
    worktree,
};

const MAX_JUDGE_CHARS: usize = 200;

/// A round that may open once every check has run.
pub struct PendingRound {
    judge: String,
    since: u64,
    /// The contract may demand more passes than the project does.
    pub stable_passes: Option<u32>,
}

pub fn prepare(feature: &Feature, judge: &str) -> Result<PendingRound> {
    let judge = feature.text_of_flag("--by", judge)?;
    let judge = text::one_line(judge.trim()).into_owned();
    if judge_identity(&judge).is_empty() || judge.chars().count() > MAX_JUDGE_CHARS {
        let rule = format!("a letter or a digit, of up to {MAX_JUDGE_CHARS} characters");
        let message = format!("--by takes a name with {rule}");
        return Err(ErrorCode::Usage.error(message, "write: --by reviewer-1"));
    }
    admit(feature, &judge, &worktree::scan(&feature.project().worktree)?.content)?;
    let since = feature.project().state.ledger()?.order();
    Ok(PendingRound { judge, since, stable_passes: contract::locked(feature)?.stable_passes })
}

/// Opens the round on a stable or a failed verdict, since a failed check is evidence too. Returns
/// warnings.
pub fn open(feature: &mut Feature, round: PendingRound, found: &Assessment) -> Result<Vec<String>> {
    if !matches!(found.verdict, Verdict::Stable | Verdict::Failed) {
        let message = format!("no round was opened, because the verdict is {}", found.verdict);
        let hint = format!("settle that, then {}", start_hint(feature));
        let could_run = found.verdict != Verdict::Error;
        let kind = if could_run { ErrorKind::Refused } else { ErrorKind::Runtime };
        return Err(Error { kind, ..ErrorCode::NotVerified.error(message, hint) });
    }
    let (PendingRound { judge, since, .. }, content) = (round, found.content.clone());
    // Another command may have changed the feature while the checks ran.
    admit(feature, &judge, &content)?;
    let evidence = RoundEvidence::gather(feature.project(), since, &content)?;
    let runs: Vec<_> = evidence.deciding_runs().cloned().collect();
    let replaced = feature.state.round.as_ref().map(|round| &round.opened.judge);
    let warning = replaced.map(|judge| format!("this replaces the unfinished round of {judge}"));
    let opened = OpenedRound { judge, content, since, cites: receipts(&runs), runs };
    feature.record(FeatureEvent::RoundOpened(opened)).map(|()| Vec::from_iter(warning))
}

fn admit(feature: &Feature, judge: &str, content: &ContentHash) -> Result<()> {
    feature.require_phase(&PHASES, "it can't be evaluated now")?;
    contract::locked(feature)?;
    let earlier = feature.state.streak.judges_on(content);
    if earlier.iter().any(|other| judge_identity(other) == judge_identity(judge)) {
        let fault = "has already passed this content, and each round takes a different judge";
        let start = feature.command("eval start", "--by NAME");
        let hint = format!("have a fresh context run: {start}");
        return Err(ErrorCode::SameJudge.error(format!("{judge} {fault}"), hint));
    }
    if let Some((round, _)) = live_round(feature)?.filter(|(round, _)| round.found_a_fault()) {
        let fault = "is open and has found a fault, so it can't be replaced";
        let message = format!("the round of {} {fault}", round.opened.judge);
        let hint = format!("complete it, then run: {}", feature.command("eval finish", ""));
        return Err(ErrorCode::RoundOpen.error(message, hint));
    }
    Ok(())
}
