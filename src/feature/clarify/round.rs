//! Which questions go to the user now, and in what form.

use std::{cmp::Reverse, collections::HashSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Clarification, Question};
use crate::{
    config::ClarifyMode,
    feature::{
        Feature, Phase,
        event::{Choice, Event},
    },
    model::{Result, text},
};

#[derive(Serialize)]
pub struct RoundView {
    pub mode: ClarifyMode,
    pub round: Vec<QuestionView>,
    pub open_questions: usize,
    /// Open questions that are left for a later round.
    pub waiting: Vec<Waiting>,
    pub missing_modules: Vec<&'static str>,
    pub confirmed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask_user_question: Option<Value>,
    /// The whole round as numbered text.
    pub text: String,
}

#[derive(Serialize)]
pub struct QuestionView {
    pub id: String,
    key: Option<String>,
    module: Option<String>,
    question: String,
    recommendation: Option<String>,
    options: Vec<Choice>,
    multi: bool,
}

#[derive(Serialize)]
pub struct Waiting {
    pub id: String,
    pub question: String,
    pub depends_on: Vec<String>,
    pub waits_for: Option<String>,
}

impl Clarification {
    pub(super) fn unsettled_dependencies(&self, question: &Question) -> Vec<String> {
        let dependencies = question.asked.depends_on.iter().filter_map(|uid| self.by_uid(uid));
        dependencies.filter(|other| other.is_open()).map(Question::id).collect()
    }

    /// The open questions whose dependencies and facts are settled.
    pub fn ready(&self) -> Vec<&Question> {
        let mut ready = self.open_questions();
        ready.retain(|q| q.awaited_fact().is_none() && self.unsettled_dependencies(q).is_empty());
        ready
    }

    /// A round that was shown under another mode is finished first.
    fn round(&self, batch: bool) -> Vec<&Question> {
        let ready = self.ready();
        let (shown, shown_as_batch) = &self.shown;
        let unfinished: Vec<&Question> =
            ready.iter().copied().filter(|question| shown.contains(&question.asked.uid)).collect();
        if !(unfinished.is_empty() || (batch && *shown_as_batch)) {
            return unfinished;
        }
        if batch {
            return ready;
        }
        Vec::from_iter(ready.into_iter().min_by_key(|question| Reverse(self.dependents(question))))
    }

    /// How many open questions wait for this one, directly or through others.
    fn dependents(&self, question: &Question) -> usize {
        let open = self.open_questions();
        let mut found = HashSet::new();
        let mut pending = vec![&question.asked.uid];
        while let Some(uid) = pending.pop() {
            let direct = open.iter().filter(|other| other.asked.depends_on.contains(uid));
            pending.extend(direct.map(|other| &other.asked.uid).filter(|uid| found.insert(*uid)));
        }
        found.len()
    }
}

impl Feature<'_> {
    /// Records the round, so that a change of mode can't drop a question that the user has seen.
    pub fn show_round(&mut self) -> Result<RoundView> {
        let mode = self.project().config.clarify.mode;
        let batch = mode == ClarifyMode::Batch;
        let clarification = &self.state.clarification;
        let uids: Vec<String> =
            clarification.round(batch).iter().map(|question| question.asked.uid.clone()).collect();
        let is_new = uids.iter().any(|uid| !clarification.shown.0.contains(uid));
        if is_new && self.phase() == Phase::Clarify {
            self.record(Event::Shown { batch, questions: uids })?;
        }
        let clarification = &self.state.clarification;
        let (round, open) = (clarification.round(batch), clarification.open_questions());
        let later = open.iter().filter(|q| round.iter().all(|shown| shown.id() != q.id()));
        let waiting = later.map(|question| Waiting {
            id: question.id(),
            question: question.asked.question.clone(),
            depends_on: clarification.unsettled_dependencies(question),
            waits_for: question.awaited_fact().map(str::to_owned),
        });
        Ok(RoundView {
            mode,
            round: round.iter().map(|question| view(question)).collect(),
            open_questions: open.len(),
            waiting: waiting.collect(),
            missing_modules: clarification.missing_modules(),
            confirmed: self.is_confirmed(),
            ask_user_question: payload(&round),
            text: round.iter().map(|question| numbered(question)).collect::<Vec<_>>().join("\n"),
        })
    }
}

fn view(question: &Question) -> QuestionView {
    let asked = question.asked.clone();
    QuestionView {
        id: question.id(),
        key: asked.key,
        module: asked.module,
        question: asked.question,
        recommendation: asked.options.first().map(|option| option.label.clone()),
        options: asked.options,
        multi: asked.multi,
    }
}

/// One `AskUserQuestion` call takes 1 to 4 different questions of 2 to 4 different options.
/// A round is never split over calls.
fn payload(round: &[&Question]) -> Option<Value> {
    let fits = |range: std::ops::RangeInclusive<usize>, texts: Vec<&String>| {
        range.contains(&texts.len()) && texts.iter().collect::<HashSet<_>>().len() == texts.len()
    };
    let whole = fits(1..=4, round.iter().map(|question| &question.asked.question).collect())
        && round.iter().all(|q| fits(2..=4, q.asked.options.iter().map(|o| &o.label).collect()));
    let entry = |question: &&Question| {
        let option = |(index, option): (usize, &Choice)| {
            let mark = if index == 0 { "Recommended. " } else { "" };
            json!({"label": option.label, "description": format!("{mark}{}", option.impact).trim()})
        };
        let options: Vec<Value> = question.asked.options.iter().enumerate().map(option).collect();
        json!({"question": question.asked.question, "header": question.id(), "options": options, "multiSelect": question.asked.multi})
    };
    whole.then(|| json!({"questions": round.iter().map(entry).collect::<Vec<_>>()}))
}

fn numbered(question: &Question) -> String {
    let asked = &question.asked;
    let mut lines = vec![format!("[blocking] {}: {}", question.id(), asked.question)];
    lines.extend(question.fact.iter().map(|fact| format!("  known: {fact}")));
    for (index, option) in asked.options.iter().enumerate() {
        lines.push(format!("  {}. {}", index + 1, describe(option, index)));
    }
    if asked.multi {
        lines.push("  Several may be chosen.".to_owned());
    }
    if let Some(answer) = question.answers.last() {
        lines.push(format!("  unclear so far: {}", text::shorten(&answer.words, 200)));
    }
    lines.iter().map(|line| format!("{}\n", text::one_line(line))).collect()
}

pub(super) fn describe(option: &Choice, index: usize) -> String {
    let mark = if index == 0 { " (recommended)" } else { "" };
    let colon = if option.impact.is_empty() { "" } else { ": " };
    format!("{}{mark}{colon}{}", option.label, option.impact)
}
