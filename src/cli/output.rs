//! What a command answers, and the one place where that is printed.

use std::io::{self, Write};

use console::Style;
use serde::Serialize;
use serde_json::{Value, json};

use super::exit;
use crate::{
    app::reply::Refusable,
    model::{Error, Result},
    redact::Redactor,
    render::{
        terminal,
        text::{Line, Text, labelled},
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

#[derive(Default)]
pub struct Output {
    pub fields: Option<Value>,
    pub lines: Vec<Line>,
    /// Text in another program's format, which is printed in place of both, whatever the flags.
    pub verbatim: Option<String>,
    /// An error or a refusal, which decides the exit code where there is one.
    pub error: Option<Error>,
    pub exit: u8,
}

/// The one JSON object that a command prints.
#[derive(Serialize)]
struct JsonReply {
    schema: u32,
    #[serde(flatten)]
    fields: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

impl Output {
    pub fn of(reply: &(impl Serialize + Text)) -> Self {
        Self { fields: Some(json!(reply)), lines: reply.text(), ..Self::default() }
    }

    pub fn from_reply(reply: Result<impl Serialize + Text>) -> Result<Self> {
        Ok(Self::of(&reply?))
    }

    pub fn refusable((reply, error): Refusable<impl Serialize + Text>) -> Self {
        Self { error, ..Self::of(&reply) }
    }

    pub fn verbatim(text: String) -> Self {
        Self { verbatim: Some(text), ..Self::default() }
    }

    /// Returns the exit code. A closed stream does not change it: the work is done and recorded.
    pub fn print(self, format: Format, redactor: impl FnOnce() -> Redactor) -> u8 {
        let exit = self.error.as_ref().map_or(self.exit, |error| exit::of_error(error.kind));
        tracing::debug!(exit, error = ?self.error, "ending");
        let mask = |it: Error| {
            let redactor = redactor();
            Error { message: redactor.text(&it.message), hint: redactor.text(&it.hint), ..it }
        };
        let mut error = self.error.map(mask);
        let text = self.verbatim.unwrap_or_else(|| match format {
            Format::Text => terminal::paint(&self.lines, &Style::new().for_stdout()),
            Format::Json => {
                json!(JsonReply { schema: 1, fields: self.fields, error: error.take() }).to_string()
            }
        });
        let written = write_line(&mut io::stdout(), &text);
        error.iter().for_each(|error| print_stderr(&terminal::error(error)));
        match written {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                let hint =
                    labelled(" hint", "send it somewhere with room, and run the command again");
                print_stderr(&[
                    labelled("error", format!("cannot write the output: {cause}")),
                    hint,
                ]);
                exit.max(exit::ERROR)
            }
            _ => exit,
        }
    }
}

impl From<Error> for Output {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

pub fn print_stderr(lines: &[Line]) {
    let _ = write_line(&mut io::stderr(), &terminal::paint(lines, &Style::new().for_stderr()));
}

fn write_line(out: &mut impl Write, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    out.write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes())?;
    out.flush()
}
