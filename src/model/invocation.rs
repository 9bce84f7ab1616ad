//! A `harness` command for a hint, spelled so that no name in it is taken for a flag.

use std::fmt;

use super::text;

#[derive(Clone, Default)]
pub struct Invocation {
    command: &'static str,
    operands: Vec<String>,
    options: Vec<String>,
}

impl Invocation {
    /// `command` may be several words.
    pub fn of(command: &'static str) -> Self {
        Self { command, ..Self::default() }
    }

    pub fn operands(mut self, operands: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.operands.extend(operands.into_iter().map(|it| it.as_ref().to_owned()));
        self
    }

    pub fn option(mut self, flag: &str, value: &str) -> Self {
        match value.starts_with('-') {
            true => self.options.push(format!("{flag}={value}")),
            false => self.options.extend([flag, value].map(String::from)),
        }
        self
    }

    /// Repeats the flag for each value.
    pub fn options(self, flag: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        values.into_iter().fold(self, |all, value| all.option(flag, value.as_ref()))
    }

    pub fn argv(&self) -> Vec<String> {
        let Self { command, operands, options } = self;
        let rest = match operands.iter().any(|it| it.starts_with('-')) {
            true => [&options[..], &["--".to_owned()], operands].concat(),
            false => [&operands[..], options].concat(),
        };
        ["harness"].into_iter().chain(command.split(' ')).map(String::from).chain(rest).collect()
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&text::command_line(&self.argv()))
    }
}
