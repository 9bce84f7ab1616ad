//! What each role reads before its step, and nothing that it must not see.

use serde::Serialize;

use super::{
    Feature, Overview, Phase, Role,
    clarify::{self, ANSWERS, QUESTIONS, SUMMARY},
    contract::{self, CASES, DESIGN, PRD, RUBRIC, Rubric, TASKS, VISION},
    evaluation,
    event::Evaluation,
    markdown::inline,
};
use crate::model::Result;

/// A shorter one is a common word, and taking it out would garble the note.
const MIN_CRITERION_BYTES: usize = 12;

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    /// The file that it quotes, relative to the root.
    pub path: Option<String>,
    pub text: String,
}

fn note(title: &str, text: String) -> Section {
    Section { title: title.to_owned(), path: None, text }
}

impl Feature<'_> {
    pub fn packet(&self, role: Role) -> Result<Vec<Section>> {
        if matches!(role, Role::Developer | Role::Evaluator) {
            use Phase::*;
            let locked = [Implement, Evaluate, Confirm, Remediate, Paused, Done];
            self.require_phase(&locked, "there is no locked contract to work from")?;
            self.contract()?;
        }
        let mut sections = match role {
            Role::Planner => self.for_planner()?,
            Role::Developer => self.for_developer(),
            Role::Evaluator => self.for_evaluator()?,
            Role::Human => self.quote(&[SUMMARY, QUESTIONS, evaluation::FAILURE_LOG]),
        };
        sections.retain(|section| !section.text.trim().is_empty());
        Ok(sections)
    }

    fn quote(&self, files: &[&str]) -> Vec<Section> {
        let quote = |file: &&str| Section {
            path: Some(self.place().shown(file)),
            ..note(file, self.text_of(file))
        };
        files.iter().map(quote).collect()
    }

    fn quality(&self) -> Section {
        note("Quality expectations", clarify::quality_expectations(&self.state.clarification))
    }

    fn for_planner(&self) -> Result<Vec<Section>> {
        let overview = Overview::read(self.project())?.texts().into_iter();
        let mut sections: Vec<Section> = overview
            .map(|(path, text)| Section { path: Some(path), ..note("Overview", text) })
            .collect();
        if !self.state.clarification.questions.is_empty() {
            sections.extend(self.quote(&[QUESTIONS, ANSWERS]));
        }
        sections.extend(self.quote(&[SUMMARY, PRD, VISION, DESIGN, TASKS, RUBRIC, CASES]));
        let last = self.state.evaluations.last();
        sections.extend(last.map(|last| note("The last evaluation", last.value.report.clone())));
        Ok(sections)
    }

    fn for_developer(&self) -> Vec<Section> {
        let failure = self.state.last_failure();
        let failure = failure.filter(|_| matches!(self.phase(), Phase::Remediate | Phase::Paused));
        let mut sections = Vec::from_iter(failure.map(|found| note("To fix", self.faults(found))));
        let tasks = self.state.tasks().iter().map(|task| {
            let mark = if self.state.claim_of(task).is_some() { 'x' } else { ' ' };
            let line = format!("{}: {} ({})", task.id, task.title, task.requirements.join(", "));
            format!("- [{mark}] {}\n", inline(&line))
        });
        sections.push(note("Tasks", tasks.collect()));
        sections.extend(self.quote(&[PRD, VISION, DESIGN, TASKS]));
        sections.push(self.quality());
        sections
    }

    /// By requirement and not by item, and with the rubric's wording taken out of the judge's notes.
    fn faults(&self, evaluation: &Evaluation) -> String {
        let items = Rubric::parse(&self.text_of(RUBRIC)).unwrap_or_default().items;
        let criteria = items.iter().filter_map(|item| item.judge.as_deref()).map(str::trim);
        let criteria: Vec<&str> =
            criteria.filter(|text| text.len() >= MIN_CRITERION_BYTES).collect();
        let requirements = contract::requirements(&self.text_of(PRD));
        let mut text = String::new();
        for item in evaluation.items.iter().filter(|item| item.score < 1.0) {
            let note = criteria.iter().fold(item.note.clone(), |note, c| note.replace(c, "…"));
            let named = requirements.iter().filter(|(number, _)| {
                item.requirements.contains(&contract::requirement_label(**number))
            });
            let named: Vec<&str> = named.filter_map(|(_, text)| text.lines().next()).collect();
            let subject = if named.is_empty() { "In general".into() } else { named.join("; ") };
            text += &format!("- {}\n  - found: {}\n", inline(&subject), inline(&note));
            text.extend(
                item.evidence.iter().map(|run| format!("  - {}\n", inline(&run.in_full()))),
            );
        }
        let failed = evaluation.failed_checks.iter();
        text.extend(failed.map(|run| format!("- {}\n", inline(&run.in_full()))));
        text
    }

    fn for_evaluator(&self) -> Result<Vec<Section>> {
        let evidence = match self.live_round()? {
            Some(round) => {
                let runs = self.evidence(round)?;
                let latest = runs.latest().into_iter();
                latest.map(|run| format!("- {}\n", inline(&run.in_full()))).collect()
            }
            None => format!("None yet. Open a round: {}", self.command("eval start", "--by NAME")),
        };
        let mut sections = vec![note("This round's evidence", evidence)];
        sections.extend(self.quote(&[RUBRIC, PRD, VISION, CASES]));
        sections.push(self.quality());
        Ok(sections)
    }
}
