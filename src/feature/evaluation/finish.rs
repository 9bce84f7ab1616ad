//! Closing a round: its score, and whether it may pass.

use super::{
    evidence::{RoundEvidence, receipts},
    report,
    round::require_round,
};
use crate::{
    change,
    feature::{
        contract::{RubricItem, prd},
        event::{Evaluation, FeatureEvent, ScoredItem},
        refusal::refuse_if_any,
        state::EvaluationRound,
        store::Feature,
    },
    model::{ErrorCode, Finding, Invocation, Result, Status, Verdict, text},
    project::Selection,
};

/// `describe` words a finding, for the refusal that quotes it.
pub fn finish(feature: &mut Feature, describe: &dyn Fn(&Finding) -> String) -> Result<Evaluation> {
    let (contract, round, evidence) = require_round(feature)?;
    let items = Vec::from_iter(contract.items.iter().map(|i| score_item(i, &round, &evidence)));
    let cited = items.iter().flat_map(|item| &item.evidence).chain(evidence.deciding_runs());
    let failed = evidence.deciding_runs().filter(|run| run.status.is_failure());
    let mut evaluation = Evaluation {
        round: round.id,
        number: feature.state.evaluations.len() + 1,
        judge: round.opened.judge,
        content: round.opened.content,
        contract: contract.id,
        passed: false,
        score: items.iter().map(|item| item.score).sum::<f64>() / items.len().max(1) as f64,
        pass_score: contract.pass_score,
        stable_evaluations: contract.stable_evaluations,
        max_cycles: contract.max_cycles,
        cites: receipts(cited),
        items,
        failed_checks: failed.cloned().collect(),
        report: String::new(),
        failure_entry: None,
    };
    evaluation.passed = report::failure_causes(&evaluation).is_empty();
    if evaluation.passed {
        require_sound_checks(feature, describe)?;
    } else {
        evaluation.failure_entry = Some(report::failure_entry(&evaluation));
    }
    evaluation.report = report::full_report(&evaluation);
    feature.record(FeatureEvent::Evaluated(evaluation.clone())).map(|()| evaluation)
}

/// A judge can lower the score of an item that a check decides, and never raise it.
fn score_item(item: &RubricItem, round: &EvaluationRound, evidence: &RoundEvidence) -> ScoredItem {
    let judged = round.judgement(&item.id.0).map(|j| (j.score, j.note.clone(), j.evidence.clone()));
    let checked = item.check.as_ref().map(|name| match evidence.deciding_run(name) {
        Some(run) => {
            (f64::from(run.status == Status::Pass), report::in_short(run), vec![run.clone()])
        }
        None => (0.0, format!("the check \"{name}\" did not run in this round"), Vec::new()),
    });
    let lowest = judged.into_iter().chain(checked).min_by(|a, b| a.0.total_cmp(&b.0));
    let (score, note, evidence) = lowest.unwrap_or((0.0, "it was not judged".into(), Vec::new()));
    let requirements = prd::numbers_in(&item.requirement).map(prd::label).collect();
    ScoredItem { id: item.id.0.clone(), requirements, level: item.level, score, note, evidence }
}

/// Checks that were weakened after the last task would otherwise carry a feature to done.
fn require_sound_checks(feature: &Feature, describe: &dyn Fn(&Finding) -> String) -> Result<()> {
    let found = change::status(feature.project(), &Selection::default())?.assessment;
    if found.verdict != Verdict::Stable {
        let message = format!("the round can't pass while the verdict is {}", found.verdict);
        let hint = format!("run `{}`, then finish again", text::command_line(&found.next.argv));
        return Err(ErrorCode::NotVerified.error(message, hint));
    }
    let quote = |finding: &Finding| format!("{}: {}", finding.id(), describe(finding));
    let causes: Vec<String> = found.findings.iter().map(quote).collect();
    let task = feature.state.tasks().last().map_or("TASK", |task| &task.id);
    let again = Invocation::of("task-done").operands([task]).option("--feature", feature.name());
    let waive = again.option("--waive", "ID").option("--reason", "R");
    let hint = format!("undo that; or commit it, and with the user's consent run: {waive}");
    refuse_if_any(ErrorCode::Weakened, "the round can't pass on weakened checks", &causes, &hint)
}
