//! Why a check did not pass, and the one place where a run gets its outcome.

use itertools::Itertools;

use crate::{
    model::{Cause, Measurements, Observation, Outcome, Reason, Status, shortage_cure, text},
    redact::Redactor,
};

const DETAIL_CHARS: usize = 600;
const EXCERPT_LINES: usize = 30;
const EXCERPT_LINE_CHARS: usize = 300;

/// Its texts are not masked yet, so they are not shortened yet either: a cut could split a secret.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: Status,
    pub reason: Reason,
    pub detail: String,
    pub hint: String,
    pub excerpt: Option<String>,
}

impl Failure {
    /// The check ran, and the project is at fault.
    pub fn fail(reason: Reason, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        let (detail, hint) = (detail.into(), hint.into());
        Self { status: Status::Fail, reason, detail, hint, excerpt: None }
    }

    /// There is an answer, but it is not the one that was asked for.
    pub fn fallback(reason: Reason, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status: Status::Fallback, ..Self::fail(reason, detail, hint) }
    }

    /// The check could not run.
    pub fn error(reason: Reason, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        let detail = detail.into();
        let hint = shortage_cure(&detail).map_or_else(|| hint.into(), String::from);
        Self { status: Status::Error, ..Self::fail(reason, detail, hint) }
    }

    pub fn with_excerpt(self, excerpt: impl Into<String>) -> Self {
        Self { excerpt: Some(excerpt.into()).filter(|text| !text.trim().is_empty()), ..self }
    }
}

/// Decides a run's outcome, and masks and shortens the texts of its failure.
pub fn conclude(
    result: Result<(), Failure>,
    measured: Measurements,
    redactor: &Redactor,
) -> Observation {
    conclude_with(result, measured, redactor, |line| line)
}

/// Like [`conclude`], but folds white space, which means nothing in what a page or a server says.
pub fn conclude_folded(
    result: Result<(), Failure>,
    measured: Measurements,
    redactor: &Redactor,
) -> Observation {
    conclude_with(result, measured, redactor, |line| line.split_whitespace().join(" "))
}

fn conclude_with(
    result: Result<(), Failure>,
    mut measured: Measurements,
    redactor: &Redactor,
    tidy: fn(String) -> String,
) -> Observation {
    let Err(Failure { status, reason, detail, hint, excerpt }) = result else {
        return Observation { outcome: Outcome::Pass, measured };
    };
    if let Some(excerpt) = excerpt {
        measured.details.excerpt = Some(quote(&redactor.text(&excerpt)));
    }
    let line = |line: &str| {
        text::one_line(&text::shorten(&tidy(redactor.text(line)), DETAIL_CHARS)).into_owned()
    };
    let cause = Cause { reason, detail: line(&detail), hint: line(&hint) };
    let outcome = match status {
        Status::Fallback => Outcome::Fallback(cause),
        Status::Error => Outcome::Error(cause),
        _ => Outcome::Fail(cause),
    };
    Observation { outcome, measured }
}

/// Shortens output that is already masked, and makes it safe to print.
pub fn quote(masked: &str) -> String {
    let lines = masked.lines().take(EXCERPT_LINES);
    text::printable(&lines.map(|line| text::shorten(line, EXCERPT_LINE_CHARS)).join("\n")).into()
}
