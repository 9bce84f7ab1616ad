//! Finds what was edited or lost among the files that harness alone writes for a feature.

use super::{Feature, clarify, evaluation, event::Event, refusal::refusal};
use crate::{fs, model::Result};

impl Feature<'_> {
    /// What makes the state itself unreliable. No transition builds on it.
    pub(super) fn damage(&self) -> Vec<String> {
        let mut damage = self.log.problems.clone();
        if !damage.is_empty() {
            return damage;
        }
        let adverse = self.log.vanished.iter().filter(|entry| is_adverse(&entry.body));
        damage.extend(adverse.map(|entry| self.log.describe_vanished(entry)));
        let written = evaluation::files(&self.state);
        for report in fs::list(&self.place().path(evaluation::FOLDER)).unwrap_or_default() {
            let report = format!("{}/{report}", evaluation::FOLDER);
            if evaluation::is_report_name(&report) && written.iter().all(|(n, _)| *n != report) {
                let shown = self.place().shown(&report);
                damage.push(format!("the event behind {shown} is missing"));
            }
        }
        let absent = self.records().filter(|record| !self.place().path(record).exists());
        damage.extend(absent.map(|record| format!("{} is missing", self.place().shown(record))));
        damage
    }

    /// The damage, and every other edit to what harness alone writes.
    pub(super) fn problems(&self) -> Vec<String> {
        let mut problems = self.damage();
        if !self.log.problems.is_empty() || self.place().is_pending() {
            return problems;
        }
        let lost = self.log.vanished.iter().filter(|entry| !is_adverse(&entry.body));
        problems.extend(lost.map(|entry| self.log.describe_vanished(entry)));
        let mut files = evaluation::files(&self.state);
        files.extend(clarify::files(&self.state.clarification).into_iter().filter(|(name, _)| {
            // After a merge these may hold a question under two numbers.
            clarify::holds_answers(name) && !self.log.is_merged()
        }));
        if files.iter().all(|(name, _)| name != evaluation::FAILURE_LOG)
            && self.place().path(evaluation::FAILURE_LOG).exists()
        {
            files.push((evaluation::FAILURE_LOG.to_owned(), String::new()));
        }
        problems.extend(files.iter().filter_map(|(name, text)| self.log.edit_to(name, text)));
        problems
    }

    pub(super) fn restore_hint(&self) -> String {
        format!("put the files back from git, or with: {}", self.command("report", "--restore"))
    }

    pub(super) fn require_whole(&self) -> Result<()> {
        self.require_none(self.damage())
    }

    pub fn require_unedited(&self) -> Result<()> {
        self.require_none(self.problems())
    }

    fn require_none(&self, damage: Vec<String>) -> Result<()> {
        if damage.is_empty() {
            return Ok(());
        }
        let what = format!("the history of \"{}\" is damaged", self.name());
        Err(refusal("untrusted", &what, &damage, self.restore_hint()))
    }
}

/// Losing one of these would make a feature look better than it is.
fn is_adverse(event: &Event) -> bool {
    match event {
        Event::Evaluated(evaluation) => !evaluation.passed,
        Event::Judged(judgement) => judgement.score < 1.0,
        _ => false,
    }
}
