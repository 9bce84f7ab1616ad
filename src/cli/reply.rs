//! What a command answers, and the one place where that is written out.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::exit;
use crate::{
    model::{Error, JSON_SCHEMA, text},
    redact::Redactor,
    report::terminal::{self, Stream},
};

pub struct Reply {
    fields: Map<String, Value>,
    text: String,
    /// Printed as it is, whatever the flags.
    verbatim: bool,
    error: Option<Error>,
    exit: u8,
}

impl Reply {
    /// `fields` must be a struct or a JSON object. Control characters in `text` are spelled out.
    pub fn new(fields: impl Serialize, text: impl Into<String>) -> Self {
        let fields = match serde_json::to_value(fields) {
            Ok(Value::Object(fields)) => fields,
            _ => Map::new(),
        };
        Self { fields, text: text.into(), verbatim: false, error: None, exit: exit::OK }
    }

    /// For output in another program's protocol.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::new((), "").with_verbatim(text)
    }

    pub fn with_verbatim(self, text: impl Into<String>) -> Self {
        Self { verbatim: true, text: text.into(), ..self }
    }

    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    pub fn with_field(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn with_line(self, line: &str) -> Self {
        Self { text: format!("{}\n{line}", self.text.trim_end()), ..self }
    }

    pub fn with_exit(self, exit: u8) -> Self {
        Self { exit, ..self }
    }

    /// Adds an error or a refusal to what the command found, and takes its exit code.
    pub fn with_error(self, error: Error) -> Self {
        Self { exit: exit::of_error(error.kind), error: Some(error), ..self }
    }

    /// Returns the exit code. A closed stream does not change it: the work is done and recorded.
    pub fn emit(self, as_json: bool, redactor: &Redactor) -> u8 {
        let masked = self.error.map(|error| Error {
            message: redactor.text(&error.message),
            hint: redactor.text(&error.hint),
            ..error
        });
        let written = if as_json && !self.verbatim {
            let mut object = Map::from_iter([("schema".to_owned(), JSON_SCHEMA.into())]);
            object.extend(self.fields);
            if let Some(Error { code, message, hint, .. }) = masked {
                object.insert(
                    "error".into(),
                    json!({"code": code, "message": message, "hint": hint}),
                );
            }
            write_line(&mut io::stdout(), &Value::Object(object).to_string())
        } else {
            let text =
                if self.verbatim { self.text } else { terminal::paint(&self.text, Stream::Stdout) };
            let written = write_line(&mut io::stdout(), &text);
            if let Some(Error { message, hint, .. }) = masked {
                tell(&format!("error: {}\n hint: {hint}", text::printable(&message)));
            }
            written
        };
        match written {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                tell(&format!(
                    "error: cannot write the output: {cause}\n hint: send it somewhere with room, and run the command again"
                ));
                self.exit.max(exit::ERROR)
            }
            _ => self.exit,
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::new((), "").with_error(error)
    }
}

/// Writes progress or a warning to stderr.
pub fn tell(text: &str) {
    let _ = write_line(&mut io::stderr(), &terminal::paint(text, Stream::Stderr));
}

fn write_line(out: &mut impl Write, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    out.write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes())?;
    out.flush()
}
