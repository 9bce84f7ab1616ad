//! What replies share.

use serde::Serialize;
use serde_json::Value;

use crate::model::Error;

/// A reply that may come with an error or a refusal, which then decides the exit code.
pub type Refusable<T> = (T, Option<Error>);

/// What harness says of itself. Each is an object with that one field.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Description {
    Help(String),
    Version(&'static str),
    /// A shell's completion script.
    Script(String),
    JsonSchema(Value),
}
