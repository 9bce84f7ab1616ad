//! Masks secrets before anything is stored or shown.

mod ansi;
mod arguments;
mod fields;
mod forms;
mod harmless;
mod names;
mod pieces;
mod queries;
mod redactor;
mod shapes;
mod stream;
#[cfg(test)]
mod tests;
mod variables;

pub use ansi::strip_escapes;
pub use names::{is_credential, names_a_credential};
pub use redactor::Redactor;
pub use stream::MaskingStream;
