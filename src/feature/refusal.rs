//! The refusals that many steps share.

use itertools::Itertools;

use crate::model::{Error, ErrorCode, Result, text};

/// Refuses if there is any cause, and lists them all at once.
pub fn refuse_if_any(code: ErrorCode, what: &str, causes: &[String], hint: &str) -> Result<()> {
    let list: String = causes.iter().map(|c| format!("\n  - {}", text::one_line(c))).collect();
    if causes.is_empty() { Ok(()) } else { Err(code.error(format!("{what}:{list}"), hint)) }
}

/// Gives every entry of a list, or one error that tells of each that is refused.
pub fn all_or_none<T>(entries: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let entries = Vec::from_iter(entries);
    if entries.len() == 1 {
        return entries.into_iter().collect();
    }
    let refused =
        (1..).zip(&entries).filter_map(|(number, entry)| Some((number, entry.as_ref().err()?)));
    let causes = refused.map(|(number, error)| format!("\nentry {number}: {error}")).join("");
    let all = entries.into_iter().collect::<Result<_>>();
    all.map_err(|first| Error { message: format!("nothing was recorded:{causes}"), ..first })
}

/// Writes `harness WORDS FEATURE REST` for a hint. Only the feature's name is quoted.
pub fn command(words: &str, feature: &str, rest: &str) -> String {
    format!("harness {words} {} {rest}", text::command_line(&[feature])).trim_end().to_owned()
}
