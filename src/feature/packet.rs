//! What each role reads before its step, and nothing that it must not see.

use serde::Serialize;

use super::{
    Feature, Overview, Phase, Role,
    clarify::{self, ANSWERS, QUESTIONS, SUMMARY},
    contract::{self, CASES, DESIGN, PRD, RUBRIC, Rubric, TASKS, VISION},
    evaluation,
    event::{Evaluation, Run},
    markdown::{fenced, inline},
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
        files.iter().map(|file| self.section(file, self.text_of(file))).collect()
    }

    fn section(&self, file: &str, text: String) -> Section {
        Section { path: Some(self.place().shown(file)), ..note(file, text) }
    }

    fn quality(&self) -> Section {
        note("Quality expectations", clarify::quality_expectations(&self.state.clarification))
    }

    fn for_planner(&self) -> Result<Vec<Section>> {
        let overview = Overview::read(self.project())?.texts().into_iter();
        let request = self.state.request.as_deref().map(|words| note("The request", fenced(words)));
        let mut sections = Vec::from_iter(request);
        sections.extend(
            overview.map(|(path, text)| Section { path: Some(path), ..note("Overview", text) }),
        );
        let clarification = &self.state.clarification;
        // From the events, so that an edit to the files can't pass for the user's words.
        let mut files = clarify::files(clarification);
        files.retain(|(file, _)| match file.as_str() {
            QUESTIONS => !(clarification.questions.is_empty() && clarification.covered.is_empty()),
            ANSWERS => !clarification.questions.is_empty(),
            _ => false,
        });
        sections.extend(files.into_iter().map(|(file, text)| self.section(&file, text)));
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
            let runs: String = item.evidence.iter().map(Run::as_list).collect();
            text.extend(runs.lines().map(|line| format!("  {line}\n")));
        }
        text.extend(evaluation.failed_checks.iter().map(Run::as_list));
        text
    }

    fn for_evaluator(&self) -> Result<Vec<Section>> {
        let evidence = match self.live_round()? {
            Some(round) => self.evidence(round)?.latest().into_iter().map(Run::as_list).collect(),
            None => format!("None yet. Open a round: {}", self.command("eval start", "--by NAME")),
        };
        let mut sections = vec![note("This round's evidence", evidence)];
        sections.extend(self.quote(&[RUBRIC, PRD, VISION, CASES]));
        sections.push(self.quality());
        Ok(sections)
    }
}
