//! Putting questions to the user, in the forms that an agent can relay.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    config::ClarifyMode,
    feature::{
        clarification::Question,
        derived,
        event::{AskedQuestion, Choice, FeatureEvent},
        state::Phase,
        store::Feature,
        summary,
    },
    model::{Result, text},
};

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShownQuestions {
    mode: ClarifyMode,
    pub round: Vec<ShownQuestion>,
    pub open_questions: usize,
    /// These open questions are left for a later round.
    pub waiting: Vec<WaitingQuestion>,
    pub missing_modules: Vec<&'static str>,
    confirmed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ask_user_question: Option<Value>,
    /// This is the whole round as numbered text.
    pub text: String,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShownQuestion {
    pub id: String,
    key: Option<String>,
    module: Option<String>,
    question: String,
    recommendation: Option<String>,
    options: Vec<ShownOption>,
    multi: bool,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ShownOption {
    label: String,
    impact: String,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WaitingQuestion {
    pub id: String,
    question: String,
    pub depends_on: Vec<String>,
    pub waits_for: Option<String>,
}

/// Records what is shown, so that a change of mode can't drop a question that the user has seen.
pub fn show(feature: &mut Feature) -> Result<ShownQuestions> {
    let (mode, state) = (feature.project().config.clarify.mode, &feature.state.clarification);
    let questions: Vec<String> = state.round(mode).iter().map(|q| q.asked.uid.clone()).collect();
    if feature.phase() == Phase::Clarify && questions.iter().any(|q| !state.shown.contains(q)) {
        feature.record(FeatureEvent::Shown { batch: mode == ClarifyMode::Batch, questions })?;
    }
    let state = &feature.state.clarification;
    let (round, open) = (state.round(mode), state.open_questions());
    let numbers: HashSet<u32> = round.iter().map(|question| question.asked.number).collect();
    let later = open.iter().filter(|question| !numbers.contains(&question.asked.number));
    let waiting = later.map(|question| WaitingQuestion {
        id: question.id(),
        question: question.asked.question.clone(),
        depends_on: state.unsettled_dependencies(question),
        waits_for: question.awaited_fact().map(str::to_owned),
    });
    Ok(ShownQuestions {
        mode,
        round: round.iter().copied().map(shown).collect(),
        open_questions: open.len(),
        waiting: waiting.collect(),
        missing_modules: state.missing_modules(),
        confirmed: summary::is_confirmed(feature),
        ask_user_question: payload(&round),
        text: round.iter().copied().map(numbered).join("\n"),
    })
}

fn shown(source: &Question) -> ShownQuestion {
    let AskedQuestion { key, module, question, options, multi, .. } = source.asked.clone();
    let recommendation = options.first().map(|option| option.label.clone());
    let options = options.into_iter().map(|Choice { label, impact }| ShownOption { label, impact });
    let (id, options) = (source.id(), options.collect());
    ShownQuestion { id, key, module, question, recommendation, options, multi }
}

/// One `AskUserQuestion` call takes 1 to 4 different questions of 2 to 4 different options.
/// A round is never split over calls.
fn payload(round: &[&Question]) -> Option<Value> {
    let fits =
        |least, texts: Vec<_>| (least..=4).contains(&texts.len()) && texts.iter().all_unique();
    let whole = fits(1, round.iter().map(|question| &question.asked.question).collect())
        && round.iter().all(|q| fits(2, q.asked.options.iter().map(|o| &o.label).collect()));
    let option = |(index, option): (usize, &Choice)| {
        let mark = if index == 0 { "Recommended. " } else { "" };
        json!({"label": option.label, "description": format!("{mark}{}", option.impact).trim()})
    };
    let entry = |source: &&Question| {
        let (id, AskedQuestion { question, options, multi, .. }) = (source.id(), &source.asked);
        let options: Vec<Value> = options.iter().enumerate().map(option).collect();
        json!({"question": question, "header": id, "options": options, "multiSelect": multi})
    };
    whole.then(|| json!({"questions": round.iter().map(entry).collect::<Vec<_>>()}))
}

fn numbered(question: &Question) -> String {
    let mut lines = vec![format!("[blocking] {}: {}", question.id(), question.asked.question)];
    lines.extend(question.fact.iter().map(|fact| format!("  known: {fact}")));
    lines.extend(derived::options(question).map(|(number, text)| format!("  {number}. {text}")));
    lines.extend(question.asked.multi.then(|| "  Several may be chosen.".to_owned()));
    let unclear = question.answers.last().map(|answer| text::shorten(&answer.words, 200));
    lines.extend(unclear.map(|words| format!("  unclear so far: {words}")));
    lines.iter().map(|line| format!("{}\n", text::one_line(line))).collect()
}
