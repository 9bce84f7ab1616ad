//! The four ways to settle something: an answer, a fact, a withdrawal and a source.

use super::{MODULES, Question, module_named};
use crate::{
    feature::{Feature, event::Event, refusal::require_text},
    model::{Error, Result},
};

impl Feature<'_> {
    /// Returns the question's id, as do `resolve` and `withdraw`.
    pub fn answer(&mut self, question: &str, words: &str, unclear: bool) -> Result<String> {
        require_text("--words", words)?;
        let words = words.to_owned();
        self.settle(question, |question| Event::Answered { question, words, unclear })
    }

    pub fn resolve(&mut self, question: &str, fact: &str) -> Result<String> {
        require_text("--fact", fact)?;
        let fact = self.masked(fact);
        self.settle(question, |question| Event::Resolved { question, fact })
    }

    pub fn withdraw(&mut self, question: &str, reason: &str) -> Result<String> {
        require_text("--reason", reason)?;
        let reason = self.masked(reason);
        self.settle(question, |question| Event::Withdrawn { question, reason })
    }

    pub fn cover(&mut self, module: &str, source: &str) -> Result<&'static str> {
        require_text("--source", source)?;
        let module = module_named(module).map_err(|cause| {
            Error::usage("usage", cause, format!("give one of: {}", MODULES.join(", ")))
        })?;
        self.require_clarifying()?;
        if module == "stack" {
            return Err(Error::refused(
                "must-ask",
                "the module `stack` can't be covered: only the user chooses the stack",
                format!("ask them with: {}", self.command("clarify ask", "--file FILE")),
            ));
        }
        self.record(Event::Covered { module: module.to_owned(), source: self.masked(source) })?;
        Ok(module)
    }

    fn settle(&mut self, name: &str, event: impl FnOnce(String) -> Event) -> Result<String> {
        self.require_clarifying()?;
        let question: &Question = self.state.clarification.find(name)?;
        let (id, event) = (question.id(), event(question.asked.uid.clone()));
        match (&question.withdrawn, &event) {
            (None, _) => self.record(event).map(|()| id),
            (Some(_), Event::Withdrawn { .. }) => Ok(id),
            (Some(reason), _) => Err(Error::refused(
                "withdrawn",
                format!("{id} was withdrawn: {reason}"),
                format!("ask it anew with: {}", self.command("clarify ask", "--file FILE")),
            )),
        }
    }
}
