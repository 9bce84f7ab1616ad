//! The files that are written from a feature's events, each as its name and its text.
//!
//! `audit` compares the answers, the reports and the failure log with these texts, so a change to
//! their wording needs the old one kept.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    clarification::{Clarification, Question},
    event::{Choice, Evaluation},
    files::{ANSWERS, EVALUATIONS, FAILURE_LOG, QUALITY, QUESTIONS},
    markdown::{fenced, inline, kept_whole},
    state::FeatureState,
};
use crate::model::text;

const NOTICE: &str = "Written by harness. Change it with `harness clarify`.";
const LOG_HEADER: &str = "# Failure log\n\nWritten by harness alone, from failed evaluations.\n";

/// These start the two lines that harness adds to a confirmed summary.
pub const CONFIRMATION_KEYS: [&str; 2] = ["confirmed-by-user:", "open-questions:"];

/// Files that two worktrees may both rewrite keep the lines of both, and the user's words keep
/// their bytes.
const ATTRIBUTES: &str = "/failure-log.md merge=union\n/clarification/questions.md merge=union\n\
    /clarification/answers.md -text merge=union\n\
    /clarification/quality-expectations.md -text merge=union\n";

pub fn all_files(state: &FeatureState) -> Vec<(String, String)> {
    let mut files = vec![(QUESTIONS.to_owned(), questions(&state.clarification))];
    files.extend(answer_files(&state.clarification));
    files.extend(evaluation_files(state));
    files.push((".gitattributes".to_owned(), ATTRIBUTES.to_owned()));
    files
}

pub fn answer_files(state: &Clarification) -> [(String, String); 2] {
    let mark = |question: &Question, block: String| kept_whole(&question.asked.uid, &block);
    let quality = format!("# Quality expectations\n\n{NOTICE}\n{}", quality_text(state, mark));
    [(ANSWERS.to_owned(), answers_text(state, mark)), (QUALITY.to_owned(), quality)]
}

pub fn evaluation_files(state: &FeatureState) -> Vec<(String, String)> {
    let evaluations = || state.evaluations.iter().map(|stamped| &stamped.value);
    let mut files: Vec<_> = evaluations().map(|e| (report_name(e), e.report.clone())).collect();
    let entries: String = evaluations().filter_map(|e| e.failure_entry.as_deref()).collect();
    if !entries.is_empty() {
        files.push((FAILURE_LOG.to_owned(), format!("{LOG_HEADER}{entries}")));
    }
    files
}

/// Two worktrees may give out the same number, never the same round.
pub fn report_name(evaluation: &Evaluation) -> String {
    let round = text::file_stem(text::abbreviate(&evaluation.round, 8));
    format!("{EVALUATIONS}/{:03}-{round}.md", evaluation.number)
}

pub fn is_report_name(file: &str) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"/[0-9]{3,}-[0-9a-f]{8}\.md$").unwrap());
    NAME.is_match(file)
}

pub fn without_confirmation(summary: &str) -> String {
    let is_ours = |line: &str| CONFIRMATION_KEYS.iter().any(|key| line.trim().starts_with(key));
    summary.split_inclusive('\n').filter(|line| !is_ours(line)).collect()
}

/// Finishes the text about one question.
type Framing = fn(&Question, String) -> String;

pub fn answers(state: &Clarification) -> String {
    answers_text(state, |_, block| block)
}

pub fn quality_expectations(state: &Clarification) -> String {
    quality_text(state, |_, block| block)
}

/// Holds all that either file can have said about a question.
pub fn every_answer(state: &Clarification) -> String {
    state.questions.iter().map(|question| answers_to(question, &question.asked.options)).collect()
}

fn answers_text(state: &Clarification, frame: Framing) -> String {
    let all: String = state.questions.iter().map(|q| frame(q, answers_to(q, &[]))).collect();
    format!("# Answers\n\n{NOTICE}\n{all}")
}

/// An answer may be only an option's number, and the readers of this never see `questions.md`.
fn quality_text(state: &Clarification, frame: Framing) -> String {
    let covered = state.covered.get("quality").map(|by| format!("\nCovered by: {}\n", inline(by)));
    let standing = state.questions.iter().filter(|question| question.withdrawn.is_none());
    let asked = standing.filter(|question| question.asked.module.as_deref() == Some("quality"));
    covered.into_iter().chain(asked.map(|q| frame(q, answers_to(q, &q.asked.options)))).collect()
}

fn answers_to(question: &Question, options: &[Choice]) -> String {
    if question.answers.is_empty() {
        return String::new();
    }
    let mut text = format!("\n## {}\n\n{}\n", question.id(), inline(&question.asked.question));
    for (index, option) in options.iter().enumerate() {
        let gap = if index == 0 { "\n" } else { "" };
        text += &format!("{gap}- Option {}: {}\n", index + 1, inline(&option.label));
    }
    for (index, answer) in question.answers.iter().enumerate() {
        if answer.unclear {
            text += "\nUnclear:\n";
        } else if index > 0 {
            text += "\nLater:\n";
        }
        text += &format!("\n{}", fenced(&answer.words));
    }
    text
}

pub fn questions(state: &Clarification) -> String {
    let mut text = format!("# Questions\n\n{NOTICE}\n\n");
    for question in &state.questions {
        let asked = &question.asked;
        let mark = match question.withdrawn {
            Some(_) => "withdrawn",
            None if question.is_open() => "blocking",
            None => "answered",
        };
        text += &format!("- [{mark}] {}: {}\n", question.id(), inline(&asked.question));
        let mut details = Vec::from_iter(asked.module.iter().map(|name| format!("module: {name}")));
        details.extend(options(question).map(|(number, text)| format!("option {number}: {text}")));
        let earlier = state.unsettled_dependencies(question);
        details.extend((!earlier.is_empty()).then(|| format!("after: {}", earlier.join(", "))));
        details.extend(question.awaited_fact().map(|fact| format!("waits for: {fact}")));
        details.extend(question.fact.iter().map(|fact| format!("known: {fact}")));
        details.extend(question.withdrawn.iter().map(|reason| format!("because: {reason}")));
        text.extend(details.iter().map(|detail| format!("  - {}\n", inline(detail))));
    }
    for (module, source) in &state.covered {
        text += &format!("- [covered] {module}: {}\n", inline(source));
    }
    text
}

/// Gives each option's number and words.
pub fn options(question: &Question) -> impl Iterator<Item = (usize, String)> {
    (1..).zip(&question.asked.options).map(|(number, Choice { label, impact })| {
        let mark = if number == 1 { " (recommended)" } else { "" };
        let colon = if impact.is_empty() { "" } else { ": " };
        (number, format!("{label}{mark}{colon}{impact}"))
    })
}
