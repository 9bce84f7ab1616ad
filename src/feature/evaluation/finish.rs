//! Closing a round: its score, its report, and the feature's next phase.

use super::{files, receipts, score};
use crate::{
    feature::{
        EvaluationView, Feature,
        event::{Evaluation, Event},
        refusal::refusal,
    },
    model::{Error, Result, Verdict, text},
    verify::{self, Question},
};

impl Feature<'_> {
    pub fn finish_round(&mut self) -> Result<EvaluationView> {
        let (contract, round, evidence) = self.round_in_progress()?;
        let items: Vec<_> =
            contract.items.iter().map(|item| score::score_item(item, &round, &evidence)).collect();
        let failed = evidence.latest().into_iter().filter(|run| run.status.is_failure());
        let mut evaluation = Evaluation {
            round: round.id,
            number: self.state.evaluations.len() + 1,
            judge: round.opened.judge,
            content: round.opened.content,
            contract: contract.id,
            passed: false,
            score: score::mean(&items),
            pass_score: contract.pass_score,
            stable_evaluations: contract.stable_evaluations,
            max_cycles: contract.max_cycles,
            cites: receipts(items.iter().flat_map(|item| &item.evidence).chain(evidence.latest())),
            items,
            failed_checks: failed.cloned().collect(),
            report: String::new(),
            failure_entry: None,
        };
        evaluation.passed = score::causes(&evaluation).is_empty();
        if evaluation.passed {
            self.require_sound_checks()?;
        } else {
            evaluation.failure_entry = Some(files::failure_entry(&evaluation));
        }
        evaluation.report = files::report(&evaluation);
        let view = self.view(&evaluation);
        self.record(Event::Evaluated(evaluation)).map(|()| view)
    }

    /// Checks that were loosened after the last task would otherwise carry a feature to done.
    fn require_sound_checks(&self) -> Result<()> {
        let found = verify::status(self.project(), &Question::default())?.assessment;
        if found.verdict != Verdict::Stable {
            let message = format!("the round can't pass while the verdict is {}", found.verdict);
            let hint = format!("run `{}`, then finish again", text::command_line(&found.next.argv));
            return Err(Error::refused("not-verified", message, hint));
        }
        if found.findings.is_empty() {
            return Ok(());
        }
        let findings: Vec<String> = found
            .findings
            .iter()
            .map(|finding| format!("{}: {}", finding.id, finding.message))
            .collect();
        let task = self.state.tasks().last().map_or("TASK", |task| &task.id);
        let again = text::command_line(&["harness", "task-done", task, "--feature", self.name()]);
        let hint = format!(
            "undo that; or commit it, and with the user's consent run: {again} --waive ID --reason R"
        );
        Err(refusal("weakened", "the round can't pass on weakened checks", &findings, hint))
    }
}
