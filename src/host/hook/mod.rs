//! Decides whether an agent's turn may end. It reads evidence, and runs no check.

mod payload;
mod turn;

use std::path::Path;

pub use payload::{Answer, Payload};

use self::turn::Turn;
use crate::model::{Assessment, Result, Verdict, text};

const MAX_BLOCKS: u32 = 3;
/// Claude Code cuts a hook's output at 10,000 characters, and escapes take some of them.
const MAX_DETAIL_CHARS: usize = 3000;
const MAX_LINE_CHARS: usize = 1000;

/// Notes the content on which a turn begins, so that what the user changed is not held against it.
pub fn start(root: &Path, payload: &Payload, content: &str) -> Result<()> {
    if payload.prompt_is_ours() {
        return Ok(());
    }
    Turn::fresh(content).save(root, payload.session())
}

/// An error means that the blocks can't be counted, so the caller must let the turn end.
pub fn stop(root: &Path, payload: &Payload, assessment: &Assessment) -> Result<Answer> {
    let (answer, turn) = decide(Turn::load(root, payload.session()), payload, assessment);
    match turn.save(root, payload.session()) {
        Err(error) if matches!(answer, Answer::Block(_)) => Err(error),
        _ => Ok(answer),
    }
}

/// For a turn that ends with no verdict in its favour.
pub fn unverified(cause: &str) -> Answer {
    let cause = text::one_line(cause);
    Answer::Warn(format!(
        "harness: the work is unverified. {}",
        text::shorten(&cause, MAX_LINE_CHARS)
    ))
}

fn decide(turn: Turn, payload: &Payload, assessment: &Assessment) -> (Answer, Turn) {
    let fresh = Turn::fresh(&assessment.content);
    let changed = match &turn.began_on {
        Some(content) => *content != assessment.content,
        // The turn's start was not seen. Only a clean checkout where nothing ran is surely untouched.
        None => assessment.dirty || assessment.verdict != Verdict::Missing,
    };
    if assessment.verdict == Verdict::Stable {
        return (if changed { about_findings(assessment) } else { Answer::Allow }, fresh);
    }
    let has_let_go = turn.refusals > MAX_BLOCKS;
    if turn.refusals == MAX_BLOCKS && changed || has_let_go && (!changed || payload.is_repeat()) {
        let last_line = assessment.claim.lines().last().unwrap_or_default();
        let answer =
            unverified(&format!("The agent was sent back {MAX_BLOCKS} times. {last_line}"));
        return (answer, Turn { refusals: MAX_BLOCKS + 1, ..fresh });
    }
    if !changed {
        return (Answer::Allow, fresh);
    }
    let refusals = if has_let_go { 1 } else { turn.refusals + 1 };
    (Answer::Block(reason(assessment)), Turn { refusals, ..turn })
}

/// Only the user may waive them, so they go to the user.
fn about_findings(assessment: &Assessment) -> Answer {
    let messages: Vec<&str> = assessment.findings.iter().map(|found| &*found.message).collect();
    match text::some_of(&messages, 5) {
        none if none.is_empty() => Answer::Allow,
        some => Answer::Warn(format!(
            "harness: the checks pass, but were weakened: {}",
            text::shorten(&some, MAX_LINE_CHARS)
        )),
    }
}

fn reason(assessment: &Assessment) -> String {
    let mut details = String::new();
    for check in &assessment.checks {
        let run = &check.latest;
        if let (Some(_), Some(detail)) = (&run.reason, &run.detail) {
            details += &format!("{}: {}\n", check.name, text::one_line(detail));
        }
        if !run.failed_tests.is_empty() {
            details += &format!("  failing: {}\n", text::some_of(&run.failed_tests, 10));
        }
    }
    format!(
        "{}\n{}{}\nIf you can't make the checks pass, leave them as they are and tell the user what fails.",
        payload::LEAD,
        text::shorten(&details, MAX_DETAIL_CHARS),
        text::shorten(assessment.claim.lines().last().unwrap_or_default(), MAX_DETAIL_CHARS),
    )
}
