//! From judgements and runs to a score. No I/O.

use super::evidence::Evidence;
use crate::{
    feature::{
        contract::{Item, Level},
        event::{Evaluation, ScoredItem},
        state::Round,
    },
    model::Status,
};

/// Far below any step between two means, and above their rounding errors.
const TOLERANCE: f64 = 1e-9;

/// A judge can lower the score of an item that a check decides, and never raise it.
pub fn score_item(item: &Item, round: &Round, evidence: &Evidence) -> ScoredItem {
    let judged = round.judgement(&item.id.0).map(|j| (j.score, j.note.clone(), j.evidence.clone()));
    let checked = item.check.as_ref().map(|name| match evidence.deciding_run(name) {
        Some(run) => {
            (f64::from(u8::from(run.status == Status::Pass)), run.in_short(), vec![run.clone()])
        }
        None => (0.0, format!("the check \"{name}\" did not run in this round"), Vec::new()),
    });
    let lowest = judged.into_iter().chain(checked).min_by(|a, b| a.0.total_cmp(&b.0));
    let (score, note, evidence) = lowest.unwrap_or((0.0, "it was not judged".into(), Vec::new()));
    ScoredItem {
        id: item.id.0.clone(),
        requirements: item.requirement_labels(),
        level: item.level.word().to_owned(),
        score,
        note,
        evidence,
    }
}

pub fn mean(items: &[ScoredItem]) -> f64 {
    items.iter().map(|item| item.score).sum::<f64>() / items.len().max(1) as f64
}

/// Why an evaluation fails. It passes when there is no cause.
pub fn causes(evaluation: &Evaluation) -> Vec<String> {
    let fatal = |item: &&ScoredItem| item.level == Level::Essential.word() && item.score == 0.0;
    let essential = evaluation.items.iter().filter(fatal);
    let mut causes: Vec<String> =
        essential.map(|item| format!("the essential item {} scored 0", item.id)).collect();
    if evaluation.score + TOLERANCE < evaluation.pass_score {
        causes
            .push(format!("the score {:.3} is below {}", evaluation.score, evaluation.pass_score));
    }
    let failed = evaluation.failed_checks.iter();
    causes.extend(failed.map(|run| format!("a check failed: {}", run.in_short())));
    causes
}
