//! The steps of the phase `clarify`: questions, the user's answers, and their confirmation.

mod ask;
mod confirm;
mod settle;
mod show;

#[cfg(test)]
pub use ask::QuestionInput;
pub use ask::{QuestionName, ask};
pub use confirm::{confirm, confirmation_gaps};
pub use settle::{AnswerInput, SourceInput, answer, cover, resolve, withdraw};
pub use show::{ShownQuestions, show};
