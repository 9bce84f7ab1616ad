//! Questions, the user's answers, and the summary that they confirm.

mod answer;
mod ask;
mod files;
mod round;
mod summary;

use std::collections::BTreeMap;

#[cfg(test)]
pub use ask::QuestionInput;
pub(super) use files::{ANSWERS, QUESTIONS, files, holds_answers, quality_expectations};
pub use round::RoundView;
pub(super) use summary::{SUMMARY, drop_withdrawn_confirmation};

use super::{
    Feature, Phase,
    event::{AskedQuestion, Event},
    log::Entry,
};
use crate::model::{Error, Result, text};

pub(super) const FOLDER: &str = "clarification";

pub const MODULES: [&str; 12] = [
    "goals",
    "users",
    "main-path",
    "edge-cases",
    "data",
    "integrations",
    "constraints",
    "out-of-scope",
    "acceptance",
    "budget",
    "quality",
    "stack",
];

fn module_named(name: &str) -> Result<&'static str, String> {
    let spelled = name.trim().to_lowercase().replace(['_', ' '], "-");
    MODULES.into_iter().find(|module| *module == spelled).ok_or_else(|| {
        let nearest = text::nearest(&spelled, MODULES).unwrap_or_default();
        format!("unknown module `{}`; the nearest is `{nearest}`", text::shorten(name, 80))
    })
}

pub struct Answer {
    pub words: String,
    pub unclear: bool,
}

pub struct Question {
    pub asked: AskedQuestion,
    /// Oldest first. The last one counts.
    pub answers: Vec<Answer>,
    pub fact: Option<String>,
    pub withdrawn: Option<String>,
}

impl Question {
    pub fn id(&self) -> String {
        format!("Q{}", self.asked.number)
    }

    fn is_answered(&self) -> bool {
        self.withdrawn.is_none() && self.answers.last().is_some_and(|answer| !answer.unclear)
    }

    pub fn is_open(&self) -> bool {
        self.withdrawn.is_none() && !self.is_answered()
    }

    pub fn awaited_fact(&self) -> Option<&str> {
        self.asked.waits_for.as_deref().filter(|_| self.fact.is_none())
    }
}

#[derive(Default)]
pub struct Clarification {
    pub questions: Vec<Question>,
    /// The source that answers each covered module.
    pub covered: BTreeMap<String, String>,
    /// The uids last put to the user, and whether that was as a batch.
    shown: (Vec<String>, bool),
    /// The fingerprint of the summary that the user confirmed.
    pub confirmation: Option<String>,
}

impl Clarification {
    pub(super) fn apply(&mut self, entry: &Entry<Event>) {
        match &entry.body {
            Event::Asked { questions } => {
                self.confirmation = None;
                questions.iter().for_each(|asked| self.add(asked.clone()));
            }
            Event::Shown { batch, questions } => self.shown = (questions.clone(), *batch),
            Event::Answered { question, words, unclear } => {
                self.confirmation = None;
                let answer = Answer { words: words.clone(), unclear: *unclear };
                self.change(question, |question| question.answers.push(answer));
            }
            Event::Resolved { question, fact } => {
                self.change(question, |question| question.fact = Some(fact.clone()));
            }
            Event::Withdrawn { question, reason } => {
                self.confirmation = None;
                self.change(question, |question| question.withdrawn = Some(reason.clone()));
            }
            Event::Covered { module, source } => {
                self.covered.insert(module.clone(), source.clone());
            }
            Event::Confirmed { summary, .. } => self.confirmation = Some(summary.clone()),
            _ => {}
        }
    }

    fn add(&mut self, mut asked: AskedQuestion) {
        if self.by_uid(&asked.uid).is_none() {
            // Only a merge finds the number taken.
            asked.number = asked.number.max(self.next_number());
            self.questions.push(Question { asked, answers: vec![], fact: None, withdrawn: None });
        }
    }

    fn change(&mut self, uid: &str, change: impl FnOnce(&mut Question)) {
        if let Some(question) = self.questions.iter_mut().find(|q| q.asked.uid == uid) {
            change(question);
        }
    }

    fn next_number(&self) -> u32 {
        self.questions.last().map_or(1, |last| last.asked.number.saturating_add(1))
    }

    fn by_uid(&self, uid: &str) -> Option<&Question> {
        self.questions.iter().find(|question| question.asked.uid == uid)
    }

    fn find(&self, name: &str) -> Result<&Question> {
        let asked: Vec<&AskedQuestion> = self.questions.iter().map(|q| &q.asked).collect();
        position_of(name, &asked).map(|index| &self.questions[index]).ok_or_else(|| {
            let message = format!("there is no question \"{}\"", text::shorten(name, 80));
            let hint = match self.questions.last() {
                Some(last) => format!("give a key, or a number from Q1 to {}", last.id()),
                None => "add questions with `harness clarify ask` first".to_owned(),
            };
            Error::usage("no-question", message, hint)
        })
    }

    pub fn open_questions(&self) -> Vec<&Question> {
        self.questions.iter().filter(|question| question.is_open()).collect()
    }

    pub fn module_gap(&self) -> Option<String> {
        let modules = self.missing_modules().join(", ");
        (!modules.is_empty()).then(|| format!("modules neither answered nor covered: {modules}"))
    }

    /// Neither answered nor covered.
    pub fn missing_modules(&self) -> Vec<&'static str> {
        let answered = |module| {
            let of_module = |q: &&Question| q.asked.module.as_deref() == Some(module);
            self.questions.iter().filter(of_module).any(Question::is_answered)
        };
        MODULES.into_iter().filter(|m| !self.covered.contains_key(*m) && !answered(*m)).collect()
    }
}

impl Feature<'_> {
    pub fn open_questions(&self) -> usize {
        self.state.clarification.open_questions().len()
    }

    fn require_clarifying(&self) -> Result<()> {
        self.require_phase(&[Phase::Clarify], "its questions are closed")
    }
}

/// `Q1` always means the number. Otherwise a key comes first, then `q1` or `1`.
fn position_of(name: &str, questions: &[&AskedQuestion]) -> Option<usize> {
    let name = name.trim();
    let number = name.trim_start_matches(['Q', 'q']).parse::<u32>().ok();
    let by_number = questions.iter().position(|question| Some(question.number) == number);
    let by_key = questions.iter().rposition(|question| question.key.as_deref() == Some(name));
    if name.starts_with('Q') { by_number.or(by_key) } else { by_key.or(by_number) }
}
