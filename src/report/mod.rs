//! Values in, bytes out. The caller writes them.

pub mod feature;
pub mod github;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod receipt;
mod summary;
pub mod terminal;
pub mod verdict;

use crate::model::Error;

fn unrenderable(format: &str, cause: impl std::fmt::Display) -> Error {
    let message = format!("cannot render the {format} report: {cause}");
    Error::runtime("report", message, "the evidence is recorded; use another format, or --json")
}
