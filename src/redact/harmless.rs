//! Values that are no secret, whatever their name.

use std::path::Path;

/// Masking `true`, `postgres` or `/tmp` would make a log unreadable, and would hide nothing.
pub(super) fn is_harmless(value: &str) -> bool {
    let all = |test: fn(&u8) -> bool| value.as_bytes().iter().all(test);
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start))
        // A base64 secret can start with a slash too.
        && (value.contains('.') || all(|byte| !byte.is_ascii_uppercase()) || Path::new(value).exists());
    value.len() < 6
        || (value.len() <= 8 && all(u8::is_ascii_lowercase))
        || (value.len() < 8 && all(u8::is_ascii_digit))
        || ["undefined", "development", "production", "localhost"].contains(&value)
        || is_path
}
