//! Finds the program in a command's words, and knows it by the patterns of a preset.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Deserializer, de::Error};

static PATTERNS: LazyLock<[Pattern; 3]> = LazyLock::new(|| {
    let launchers = r"python[\d.]*|uvx?|poetry|pdm|pipenv|hatch|coverage|bundle|npx|bunx|pnpm|yarn|env|export|cross-env|xvfb-run|time|\w+=.*|\$.*";
    let valued =
        r"-[WXp]|--(with|(only-)?group|extra|python|package|source|include|omit|rcfile|data-file)";
    [launchers, r"run|exec|-.*", valued].map(|it| Pattern::new(it).expect("the pattern is valid"))
});

/// A regular expression that must match a whole text. The default one matches nothing.
#[derive(Default)]
pub struct Pattern(Option<Regex>);

impl Pattern {
    fn new(pattern: &str) -> Result<Self, regex::Error> {
        Regex::new(&format!("(?s)^(?:{pattern})$")).map(|regex| Self(Some(regex)))
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }

    /// Counts the words that name this program: its file's name, and up to two subcommands.
    pub fn starts(&self, words: &[String]) -> Option<usize> {
        let program = file_name(words.first()?);
        let spelled = |count: usize| {
            words[1..count].iter().fold(program.to_owned(), |all, word| all + " " + word)
        };
        (1..=words.len().min(3)).rev().find(|count| self.matches(&spelled(*count)))
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// Leaves out what only starts the program, as in `CI=1 uv run coverage run -m pytest`.
pub fn without_launchers(words: &[String]) -> &[String] {
    let ([launcher, launcher_argument, valued], mut at) = (&*PATTERNS, 0);
    while let Some(word) = words.get(at) {
        at += match at > 0 && launcher_argument.matches(word) {
            true if valued.matches(word) => 2,
            true => 1,
            false if launcher.matches(word) || launcher.matches(file_name(word)) => 1,
            false => break,
        };
    }
    words.get(at..).unwrap_or_default()
}

pub fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
