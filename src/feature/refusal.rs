//! The refusals that many commands share, and the command lines that their hints quote.

use super::{Feature, Phase};
use crate::model::{Error, Result, text};

const MAX_WORDS_BYTES: usize = 64 * 1024;

/// Refuses a flag's text when it is empty, huge, or still the placeholder that `next` gave.
pub(super) fn require_text(flag: &str, text: &str) -> Result<()> {
    let cause = if text.trim().is_empty() {
        "is empty"
    } else if text.len() > MAX_WORDS_BYTES {
        "is longer than the limit of 64 KiB"
    } else if text == format!("<{}>", flag.trim_start_matches('-')) {
        "is still the placeholder"
    } else {
        return Ok(());
    };
    Err(Error::usage("usage", format!("{flag} {cause}"), format!("write: {flag} \"the text\"")))
}

/// A refusal that lists everything at once.
pub(super) fn refusal(
    code: &'static str,
    what: &str,
    causes: &[String],
    hint: impl Into<String>,
) -> Error {
    let list: String = causes.iter().map(|c| format!("\n  - {}", text::one_line(c))).collect();
    Error::refused(code, format!("{what}:{list}"), hint)
}

impl Feature<'_> {
    /// `harness WORDS FEATURE REST`, ready for a shell. `rest` is not quoted.
    pub(super) fn command(&self, words: &str, rest: &str) -> String {
        let line = format!("harness {words} {} {rest}", text::command_line(&[self.name()]));
        line.trim_end().to_owned()
    }

    /// `what` completes "… is in phase X, so …".
    pub(super) fn require_phase(&self, allowed: &[Phase], what: &str) -> Result<()> {
        if allowed.contains(&self.phase()) { Ok(()) } else { Err(self.wrong_phase(what, allowed)) }
    }

    pub(super) fn wrong_phase(&self, what: &str, allowed: &[Phase]) -> Error {
        let open: Vec<&str> = self.state.open_tasks().iter().map(|task| &*task.id).collect();
        let mut message = format!("\"{}\" is in phase {}, so {what}", self.name(), self.phase());
        if self.phase() == Phase::Implement {
            message += &format!(" (open tasks: {})", text::some_of(&open, 50));
        }
        let hint = match self.phase() {
            Phase::Paused => {
                format!("the user may go on with: {}", self.command("resume", "--reason R"))
            }
            _ if allowed == [Phase::Clarify] => {
                format!("unlock the contract with: {}", self.command("replan", "--reason R"))
            }
            _ => format!("see what is due with: {}", self.command("next", "")),
        };
        Error::refused("wrong-phase", message, hint)
    }
}
