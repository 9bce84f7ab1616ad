//! The four ways to settle something: an answer, a fact, a withdrawal and a source. Each returns
//! the ids of the questions, or the names of the modules.

use serde::Deserialize;

use crate::{
    feature::{
        clarification::{MODULES, Question, position_of},
        event::FeatureEvent,
        json::{self, Name},
        refusal::all_or_none,
        state::Phase,
        store::Feature,
    },
    model::{ErrorCode, Result, text},
};

/// What the user said to one question.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an answer, as an object")]
#[cfg_attr(test, schemars(rename = "Answer"))]
pub struct AnswerInput {
    /// The question's number, like Q1, or its key.
    #[serde(alias = "id")]
    pub question: Name,
    /// Exactly what the user said.
    #[serde(alias = "answer", deserialize_with = "json::filled")]
    pub words: String,
    /// The question stays open.
    #[serde(default)]
    pub unclear: bool,
}

/// A module that the repository or the PRD already answers.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a module and its source, as an object")]
#[cfg_attr(test, schemars(rename = "Source"))]
pub struct SourceInput {
    /// Any module but `stack`.
    pub module: String,
    /// Where the answer is.
    #[serde(deserialize_with = "json::filled")]
    pub source: String,
}

/// Records all of them, or none.
pub fn answer(feature: &mut Feature, answers: &[AnswerInput]) -> Result<Vec<String>> {
    record_all(feature, answers, |feature, AnswerInput { question, words, unclear }| {
        let words = feature.text_of_flag("--words", words)?;
        let asked = standing_question(feature, &question.0)?;
        let question = asked.asked.uid.clone();
        Ok((asked.id(), FeatureEvent::Answered { question, words, unclear: *unclear }))
    })
}

pub fn resolve(feature: &mut Feature, name: &str, fact: &str) -> Result<String> {
    let fact = feature.text_of_flag("--fact", fact)?;
    let asked = standing_question(feature, name)?;
    let (id, question) = (asked.id(), asked.asked.uid.clone());
    feature.record(FeatureEvent::Resolved { question, fact }).map(|()| id)
}

pub fn withdraw(feature: &mut Feature, name: &str, reason: &str) -> Result<String> {
    let reason = feature.text_of_flag("--reason", reason)?;
    let asked = question_named(feature, name)?;
    let (id, question) = (asked.id(), asked.asked.uid.clone());
    if asked.withdrawn.is_none() {
        feature.record(FeatureEvent::Withdrawn { question, reason })?;
    }
    Ok(id)
}

/// Records all of them, or none.
pub fn cover(feature: &mut Feature, sources: &[SourceInput]) -> Result<Vec<&'static str>> {
    record_all(feature, sources, |feature, SourceInput { module, source }| {
        let source = feature.text_of_flag("--source", source)?;
        let hint = format!("give one of: {}", MODULES.join(", "));
        let module = module_named(module).map_err(|cause| ErrorCode::Usage.error(cause, hint))?;
        require_clarifying(feature)?;
        if module == "stack" {
            let message = "the module `stack` can't be covered: only the user chooses the stack";
            let hint = format!("ask them with: {}", feature.command("clarify ask", "--file FILE"));
            return Err(ErrorCode::MustAsk.error(message, hint));
        }
        Ok((module, FeatureEvent::Covered { module: module.to_owned(), source }))
    })
}

fn record_all<Input, Settled>(
    feature: &mut Feature,
    inputs: &[Input],
    check: impl Fn(&Feature, &Input) -> Result<(Settled, FeatureEvent)>,
) -> Result<Vec<Settled>> {
    let checked = all_or_none(inputs.iter().map(|input| check(feature, input)))?;
    let (settled, events) = checked.into_iter().unzip();
    feature.record(FeatureEvent::together(events)).map(|()| settled)
}

fn question_named<'f>(feature: &'f Feature, name: &str) -> Result<&'f Question> {
    require_clarifying(feature)?;
    let questions = &feature.state.clarification.questions;
    let asked: Vec<_> = questions.iter().map(|question| &question.asked).collect();
    position_of(name, &asked).map(|index| &questions[index]).ok_or_else(|| {
        let message = format!("there is no question \"{}\"", text::shorten(name, 80));
        let hint = match questions.last() {
            Some(last) => format!("give a key, or a number from Q1 to {}", last.id()),
            None => "add questions with `harness clarify ask` first".to_owned(),
        };
        ErrorCode::NoQuestion.error(message, hint)
    })
}

fn standing_question<'f>(feature: &'f Feature, name: &str) -> Result<&'f Question> {
    let question = question_named(feature, name)?;
    let Some(reason) = &question.withdrawn else { return Ok(question) };
    let hint = format!("ask it anew with: {}", feature.command("clarify ask", "--file FILE"));
    Err(ErrorCode::Withdrawn.error(format!("{} was withdrawn: {reason}", question.id()), hint))
}

pub fn require_clarifying(feature: &Feature) -> Result<()> {
    feature.require_phase(&[Phase::Clarify], "its questions are closed")
}

pub fn module_named(name: &str) -> Result<&'static str, String> {
    let spelled = name.trim().to_lowercase().replace(['_', ' '], "-");
    MODULES.into_iter().find(|module| *module == spelled).ok_or_else(|| {
        let nearest = text::nearest(&spelled, MODULES).unwrap_or_default();
        format!("unknown module `{}`; the nearest is `{nearest}`", text::shorten(name, 80))
    })
}
