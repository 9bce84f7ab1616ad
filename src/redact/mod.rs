//! Masks secrets before anything is stored or shown.

mod ansi;
mod arguments;
mod forms;
mod redactor;
mod shapes;
mod stream;
#[cfg(test)]
mod tests;
mod variables;

pub use ansi::strip_escapes;
pub use redactor::Redactor;
pub use stream::MaskingStream;
