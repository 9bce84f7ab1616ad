//! `clarify`: showing a feature's questions, and the ways to change them.

use itertools::{
    Either::{Left, Right},
    Itertools,
};

use super::next::WithNext;
use crate::{
    app::session::Session,
    feature::{
        Feature, InputFile,
        clarify::{self, AnswerInput, QuestionName, ShownQuestions, SourceInput},
        json,
        next::answer_step,
    },
    model::Result,
};

pub enum ClarifyRequest {
    Ask(InputFile),
    Answer(AnswerInput),
    Answers(InputFile),
    Resolve { question: String, fact: String },
    Withdraw { question: String, reason: String },
    Cover(SourceInput),
    Covers(InputFile),
    Confirm { words: String },
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ClarifyReply {
    #[serde(flatten)]
    pub change: Clarified,
    open_questions: usize,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Clarified {
    Asked { questions: Vec<QuestionName> },
    Answered { id: String },
    Unclear { id: String },
    AllAnswered { answered: Vec<String>, unclear: Vec<String> },
    Resolved { id: String },
    Withdrawn { id: String },
    Covered { module: &'static str },
    AllCovered { modules: Vec<&'static str> },
    Confirmed { confirmed: bool },
}

pub fn change(
    session: &Session,
    name: &str,
    request: ClarifyRequest,
) -> Result<WithNext<ClarifyReply>> {
    use Clarified::*;
    use ClarifyRequest::*;
    let project = session.project()?;
    let feature = &mut Feature::edit(&project, name)?;
    let change = match request {
        Ask(file) => Asked { questions: clarify::ask(feature, &file)? },
        Answer(answer) => {
            let id = clarify::answer(feature, std::slice::from_ref(&answer))?.remove(0);
            if answer.unclear { Unclear { id } } else { Answered { id } }
        }
        Answers(file) => {
            let answers: Vec<AnswerInput> = json::entries(&file, "answers")?;
            let ids = clarify::answer(feature, &answers)?.into_iter().zip(&answers);
            let (answered, unclear) =
                ids.partition_map(|(id, answer)| if answer.unclear { Right(id) } else { Left(id) });
            AllAnswered { answered, unclear }
        }
        Resolve { question, fact } => Resolved { id: clarify::resolve(feature, &question, &fact)? },
        Withdraw { question, reason } => {
            Withdrawn { id: clarify::withdraw(feature, &question, &reason)? }
        }
        Cover(source) => Covered { module: clarify::cover(feature, &[source])?.remove(0) },
        Covers(file) => {
            AllCovered { modules: clarify::cover(feature, &json::entries(&file, "sources")?)? }
        }
        Confirm { words } => {
            clarify::confirm(feature, words).map(|()| Confirmed { confirmed: true })?
        }
    };
    let open_questions = feature.state.clarification.open_questions().len();
    WithNext::new(session, feature, ClarifyReply { change, open_questions })
}

pub fn show(session: &Session, name: &str) -> Result<WithNext<ShownQuestions>> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, name)?;
    let shown = clarify::show(&mut feature)?;
    match shown.round.first().map(|question| answer_step(&feature, &question.id)) {
        Some(step) => Ok(WithNext::with_step(session, &feature, shown, step)),
        None => WithNext::new(session, &feature, shown),
    }
}
