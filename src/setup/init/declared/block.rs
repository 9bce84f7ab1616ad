//! Commands that a project declares to run together.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use crate::{checks::gate::steps, model::paths::joined, setup::init::command};

/// Stands for a value that only tox, nox or CI would know.
pub const UNKNOWN: &str = "$UNKNOWN";

static EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{\{.*?\}\}").expect("the pattern is valid"));

/// Commands that run together: an environment of tox, a session of nox, a job or a task.
#[derive(Default)]
pub struct Block {
    pub file: String,
    pub commands: Vec<Vec<String>>,
    pub env: BTreeMap<String, String>,
    /// It runs only in some versions, on some condition, or for another purpose than the tests.
    pub is_conditional: bool,
}

impl Block {
    pub fn new(file: &str) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    pub fn of_script(file: &str, script: &str) -> Self {
        let mut block = Self::new(file);
        block.add_script(script, "", "");
        block
    }

    /// Adds the commands that run in the folder `wanted`, of a script that starts in `place`.
    pub fn add_script(&mut self, script: &str, place: &str, wanted: &str) {
        let script = EXPRESSION.replace_all(script, regex::NoExpand(UNKNOWN)).replace("\\\n", " ");
        let mut place = joined("", place);
        for step in steps(&script) {
            let words = shlex::split(step.text).unwrap_or_default();
            match &words[..] {
                [cd, path] if cd == "cd" => place = place.and_then(|place| joined(&place, path)),
                _ if place.as_deref() == Some(wanted) => self.add_words(&words),
                _ => {}
            }
        }
    }

    pub fn add_words(&mut self, words: &[String]) {
        let command = command::without_launchers(words);
        let settings = words[..words.len() - command.len()].iter();
        let settings = settings.filter_map(|word| word.split_once('='));
        self.env.extend(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
        self.commands.push(words.to_vec());
    }
}
