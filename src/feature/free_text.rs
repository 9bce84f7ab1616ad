//! The way in for all that people write and events store. Events are committed, so a secret in it
//! is masked, or refused where the text is a name or a file that must stay as it is.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{
    model::{ErrorCode, Result, text::MASK},
    project::Project,
};

const MAX_BYTES: usize = 64 * 1024;

/// Gives a flag's text, masked. It is refused when empty, huge, or still the placeholder of `next`.
pub fn of_flag(project: &Project, flag: &str, text: &str) -> Result<String> {
    let cause = if text.trim().is_empty() {
        "is empty"
    } else if text.len() > MAX_BYTES {
        "is longer than the limit of 64 KiB"
    } else if text == format!("<{}>", flag.trim_start_matches('-')) {
        "is still the placeholder"
    } else {
        return Ok(project.masked(text));
    };
    Err(ErrorCode::Usage.error(format!("{flag} {cause}"), format!("write: {flag} \"the text\"")))
}

/// Masks each string of a JSON text in its place, so that an error still names the right line.
pub fn of_json(project: &Project, source: &str) -> String {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\\n]|\\.)*""#).expect("the pattern is valid"));
    let mask = |found: &Captures| {
        let text = serde_json::from_str::<String>(&found[0]).unwrap_or_default();
        match project.masked(&text) {
            masked if masked == text => found[0].to_owned(),
            masked => serde_json::Value::from(masked).to_string(),
        }
    };
    STRING.replace_all(source, mask).into_owned()
}

pub fn holds_secret(project: &Project, name: &str) -> bool {
    project.masked(name) != name
}

/// Tells where the first secret of a file is.
pub fn secret_in(project: &Project, file: &str, text: &str) -> Option<String> {
    let spans = project.full_redactor().spans(text.as_bytes());
    // A password in a URL is found again once it is masked.
    let first = spans.into_iter().find(|span| text.get(span.clone()) != Some(MASK))?;
    let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..first.start]).count();
    Some(format!("{file}, line {line}, holds a secret, and is to be committed"))
}
