//! Knows linters and formatters, and turns a command that rewrites files into one that only checks.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::command::{self, Pattern};
use crate::checks::gate::Step;

static LINTERS: LazyLock<Linters> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../config/presets/linters.toml")).expect("the file is valid")
});

/// The file of these explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Linters {
    runs_no_tests: Pattern,
    unfit: Pattern,
    tool: Vec<Tool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tool {
    start: Pattern,
    writes: Pattern,
    writes_unless: Option<Pattern>,
    check: String,
    formats: bool,
}

/// What a script is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    /// A formatter here finishes what the script has generated.
    Build,
}

pub fn runs_no_tests(step: &Step) -> bool {
    let words = step.words();
    LINTERS.runs_no_tests.starts(command::without_launchers(&words)).is_some()
}

/// Gives the step in a form that changes no file, or `None` if it is so already.
pub fn read_only(step: &Step, purpose: Purpose) -> Option<String> {
    let all = step.words();
    let words = command::without_launchers(&all);
    if LINTERS.unfit.starts(words).is_some() && !step.text.contains(['(', ')']) {
        return Some("true".into());
    }
    let (tool, named) = LINTERS.tool.iter().find_map(|it| Some((it, it.start.starts(words)?)))?;
    let has = |flags: &Pattern| words.iter().any(|word| flags.matches(word.trim_end_matches(')')));
    let writes = has(&tool.writes) || tool.writes_unless.as_ref().is_some_and(|safe| !has(safe));
    if !writes || (tool.formats && purpose == Purpose::Build) {
        return None;
    }
    Some(without_writing(step.text, tool, &words[named - 1], has_word(words, &tool.check)))
}

fn has_word(words: &[String], word: &str) -> bool {
    word.is_empty() || words.iter().any(|other| other == word)
}

/// The text is edited in place, so that its quotes and globs stay as they are.
fn without_writing(text: &str, tool: &Tool, name: &str, mut has_check: bool) -> String {
    let command = text.trim_end_matches(')');
    let (mut kept, mut pieces) = (Vec::new(), command.split(' '));
    while let Some(piece) = pieces.next() {
        if piece == "--fix-type" {
            pieces.next();
        } else if !tool.writes.matches(piece) {
            kept.push(piece);
        }
        if !has_check && piece.trim_start_matches('(') == name {
            kept.push(&tool.check);
            has_check = true;
        }
    }
    kept.iter().join(" ") + &text[command.len()..]
}
