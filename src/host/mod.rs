//! Sets a project up: its config, the agents that work on it and its CI.

mod agent;
mod changes;
mod ci;
pub mod doctor;
pub mod hook;
mod ignore_file;
pub mod init;
mod settings;

use std::path::Path;

pub use agent::Agent;
pub use changes::{Changes, Overwrite};
pub use ci::Ci;
use minijinja::{AutoEscape, Environment, syntax::SyntaxConfig};

use crate::{model::Error, process};

/// For templates of plain text files, in which nothing is escaped.
fn templates() -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.unwrap_or_default());
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment
}

fn broken_template(cause: impl std::fmt::Display) -> Error {
    Error::runtime(
        "template",
        format!("a built-in template failed: {cause}"),
        "report this as a bug in harness, and write the file by hand",
    )
}

/// What a program prints, if it succeeds.
fn output_of(folder: &Path, program: &str, arguments: &[&str]) -> Option<String> {
    let command = duct::cmd(program, arguments).dir(folder).stdin_null().stderr_null();
    process::scrubbed(&command).read().ok()
}
