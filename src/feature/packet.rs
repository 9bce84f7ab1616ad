//! What each role reads before its step, and nothing that it must not see.

use super::{
    contract::{self, Rubric, prd},
    derived,
    evaluation::{self, as_list},
    event::Evaluation,
    files::{ANSWERS, CASES, DESIGN, FAILURE_LOG, PRD, QUESTIONS, RUBRIC, SUMMARY, TASKS, VISION},
    markdown::{fenced, inline},
    next::Role,
    overview::Overview,
    state::Phase,
    store::Feature,
};
use crate::model::Result;

/// A shorter criterion is a common word, and taking it out would garble the note.
const MIN_CRITERION_BYTES: usize = 12;

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PacketSection {
    pub title: String,
    /// The path, from the root, is that of the file which it quotes.
    pub path: Option<String>,
    pub text: String,
}

fn note(title: &str, text: String) -> PacketSection {
    PacketSection { title: title.to_owned(), path: None, text }
}

pub fn packet(feature: &Feature, role: Role) -> Result<Vec<PacketSection>> {
    if matches!(role, Role::Developer | Role::Evaluator) {
        use Phase::*;
        let locked = [Implement, Evaluate, Confirm, Remediate, Paused, Done];
        feature.require_phase(&locked, "there is no locked contract to work from")?;
        contract::locked(feature)?;
    }
    let mut sections = match role {
        Role::Planner => for_planner(feature)?,
        Role::Developer => for_developer(feature),
        Role::Evaluator => for_evaluator(feature)?,
        Role::Human => quote(feature, &[SUMMARY, QUESTIONS, FAILURE_LOG]),
    };
    sections.retain(|section| !section.text.trim().is_empty());
    Ok(sections)
}

fn quote(feature: &Feature, files: &[&str]) -> Vec<PacketSection> {
    files.iter().map(|file| section(feature, file, feature.dir().text_of(file))).collect()
}

fn section(feature: &Feature, file: &str, text: String) -> PacketSection {
    PacketSection { path: Some(feature.dir().shown(file)), ..note(file, text) }
}

fn quality(feature: &Feature) -> PacketSection {
    note("Quality expectations", derived::quality_expectations(&feature.state.clarification))
}

fn for_planner(feature: &Feature) -> Result<Vec<PacketSection>> {
    let request = feature.state.request.as_deref().map(|words| note("The request", fenced(words)));
    let mut sections = Vec::from_iter(request);
    let page = |(path, text)| PacketSection { path: Some(path), ..note("Overview", text) };
    sections.extend(Overview::read(feature.project())?.texts().map(page));
    let clarification = &feature.state.clarification;
    // These come from the events, so that an edit to the files can't pass for the user's words.
    let has_questions = !clarification.questions.is_empty();
    if has_questions || !clarification.covered.is_empty() {
        sections.push(section(feature, QUESTIONS, derived::questions(clarification)));
    }
    let answers = section(feature, ANSWERS, derived::answers(clarification));
    sections.extend(has_questions.then_some(answers));
    sections.extend(quote(feature, &[SUMMARY, PRD, VISION, DESIGN, TASKS, RUBRIC, CASES]));
    let last = feature.state.evaluations.last();
    sections.extend(last.map(|last| note("The last evaluation", last.value.report.clone())));
    Ok(sections)
}

fn for_developer(feature: &Feature) -> Vec<PacketSection> {
    let mut sections = Vec::new();
    if matches!(feature.phase(), Phase::Remediate | Phase::Paused) {
        sections.extend(feature.state.last_failure().map(|e| note("To fix", faults(feature, e))));
    }
    let tasks = feature.state.tasks().iter().map(|task| {
        let mark = if feature.state.claim_of(task).is_some() { 'x' } else { ' ' };
        let line = format!("{}: {} ({})", task.id, task.title, task.requirements.join(", "));
        format!("- [{mark}] {}\n", inline(&line))
    });
    sections.push(note("Tasks", tasks.collect()));
    sections.extend(quote(feature, &[PRD, VISION, DESIGN, TASKS]));
    sections.push(quality(feature));
    sections
}

/// The developer must not learn the rubric, so this goes by requirement and hides the criteria.
fn faults(feature: &Feature, evaluation: &Evaluation) -> String {
    let items = Rubric::parse(&feature.dir().text_of(RUBRIC)).unwrap_or_default().items;
    let criteria = items.iter().filter_map(|item| item.judge.as_deref()).map(str::trim);
    let criteria: Vec<&str> = criteria.filter(|text| text.len() >= MIN_CRITERION_BYTES).collect();
    let passages = prd::requirements(&feature.dir().text_of(PRD));
    let mut text = String::new();
    for item in evaluation.items.iter().filter(|item| item.score < 1.0) {
        let note = criteria.iter().fold(item.note.clone(), |note, c| note.replace(c, "…"));
        let named = passages.iter().filter(|(n, _)| item.requirements.contains(&prd::label(**n)));
        let named: Vec<&str> = named.filter_map(|(_, text)| text.lines().next()).collect();
        let subject = if named.is_empty() { "In general".into() } else { named.join("; ") };
        text += &format!("- {}\n  - found: {}\n", inline(&subject), inline(&note));
        let runs: String = item.evidence.iter().map(as_list).collect();
        text.extend(runs.lines().map(|line| format!("  {line}\n")));
    }
    text.extend(evaluation.failed_checks.iter().map(as_list));
    text
}

fn for_evaluator(feature: &Feature) -> Result<Vec<PacketSection>> {
    let evidence = match evaluation::live_round(feature)? {
        Some((_, evidence)) => {
            evidence.deciding_runs().chain(evidence.probes()).map(as_list).collect()
        }
        None => format!("None yet. Open a round: {}", feature.command("eval start", "--by NAME")),
    };
    let mut sections = vec![note("This round's evidence", evidence)];
    sections.extend(quote(feature, &[RUBRIC, PRD, VISION, CASES]));
    sections.push(quality(feature));
    Ok(sections)
}
