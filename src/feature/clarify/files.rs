//! The files of `clarification/` that are written from the events.

use super::{Clarification, Question, round::describe};
use crate::feature::markdown::{fenced, inline};

pub const QUESTIONS: &str = "clarification/questions.md";
pub const ANSWERS: &str = "clarification/answers.md";
const QUALITY: &str = "clarification/quality-expectations.md";
const NOTICE: &str = "Written by harness. Change it with `harness clarify`.";

pub fn files(clarification: &Clarification) -> Vec<(String, String)> {
    let all = answers(clarification.questions.iter(), false);
    vec![
        (QUESTIONS.to_owned(), questions(clarification)),
        (ANSWERS.to_owned(), format!("# Answers\n\n{NOTICE}\n{all}")),
        (
            QUALITY.to_owned(),
            format!("# Quality expectations\n\n{NOTICE}\n{}", quality_expectations(clarification)),
        ),
    ]
}

/// `audit` compares these with the events, so a change to their wording needs the old one kept.
pub fn holds_answers(file: &str) -> bool {
    [ANSWERS, QUALITY].contains(&file)
}

pub fn quality_expectations(clarification: &Clarification) -> String {
    let of_quality = |question: &&Question| {
        question.asked.module.as_deref() == Some("quality") && question.withdrawn.is_none()
    };
    let source = clarification.covered.get("quality");
    let covered = source.map(|source| format!("\nCovered by: {}\n", inline(source)));
    covered.unwrap_or_default() + &answers(clarification.questions.iter().filter(of_quality), true)
}

/// An answer may be only an option's number, and some readers never see `questions.md`.
fn answers<'a>(questions: impl Iterator<Item = &'a Question>, with_options: bool) -> String {
    let mut text = String::new();
    for question in questions.filter(|question| !question.answers.is_empty()) {
        text += &format!("\n## {}\n\n{}\n", question.id(), inline(&question.asked.question));
        for (index, option) in question.asked.options.iter().enumerate().filter(|_| with_options) {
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
    }
    text
}

fn questions(clarification: &Clarification) -> String {
    let mut text = format!("# Questions\n\n{NOTICE}\n\n");
    for question in &clarification.questions {
        let asked = &question.asked;
        let state = match question.withdrawn {
            Some(_) => "withdrawn",
            None if question.is_open() => "blocking",
            None => "answered",
        };
        text += &format!("- [{state}] {}: {}\n", question.id(), inline(&asked.question));
        let mut details = Vec::from_iter(asked.module.iter().map(|name| format!("module: {name}")));
        let options = asked.options.iter().enumerate();
        details.extend(
            options.map(|(index, choice)| {
                format!("option {}: {}", index + 1, describe(choice, index))
            }),
        );
        let earlier = clarification.unsettled_dependencies(question);
        details.extend((!earlier.is_empty()).then(|| format!("after: {}", earlier.join(", "))));
        details.extend(question.awaited_fact().map(|fact| format!("waits for: {fact}")));
        details.extend(question.fact.iter().map(|fact| format!("known: {fact}")));
        details.extend(question.withdrawn.iter().map(|reason| format!("because: {reason}")));
        text.extend(details.iter().map(|detail| format!("  - {}\n", inline(detail))));
    }
    for (module, source) in &clarification.covered {
        text += &format!("- [covered] {module}: {}\n", inline(source));
    }
    text
}
