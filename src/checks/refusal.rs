//! Why a page, a request or a server did not pass.

use crate::{
    model::{Observation, Status, text},
    redact::Redactor,
};

/// The reason of input past a stated limit.
pub const TOO_LARGE: &str = "too-large";

const DETAIL_CHARS: usize = 600;

/// Its texts are not masked yet, so they are not shortened yet either: a cut could split a secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub status: Status,
    pub reason: &'static str,
    pub detail: String,
    pub hint: String,
    pub excerpt: Option<String>,
}

impl Refusal {
    pub fn fail(reason: &'static str, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            status: Status::Fail,
            reason,
            detail: detail.into(),
            hint: hint.into(),
            excerpt: None,
        }
    }

    pub fn fallback(
        reason: &'static str,
        detail: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { status: Status::Fallback, ..Self::fail(reason, detail, hint) }
    }

    pub fn error(reason: &'static str, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status: Status::Error, ..Self::fail(reason, detail, hint) }
    }

    pub fn with_excerpt(self, excerpt: impl Into<String>) -> Self {
        Self { excerpt: Some(excerpt.into()).filter(|text| !text.trim().is_empty()), ..self }
    }

    pub fn apply(&self, observation: &mut Observation, redactor: &Redactor) {
        let line = |line: &str| {
            let words = redactor.text(line).split_whitespace().collect::<Vec<_>>().join(" ");
            text::one_line(&text::shorten(&words, DETAIL_CHARS)).into_owned()
        };
        observation.reject(self.status, self.reason, line(&self.detail), line(&self.hint));
        observation.details.excerpt = self.excerpt.as_ref().map(|excerpt| {
            let masked = redactor.text(excerpt);
            let lines: Vec<_> =
                masked.lines().take(30).map(|line| text::shorten(line, 300)).collect();
            text::printable(&lines.join("\n")).into_owned()
        });
    }

    pub fn observation(&self, redactor: &Redactor) -> Observation {
        let mut observation = Observation::pass();
        self.apply(&mut observation, redactor);
        observation
    }
}
