//! Credentials in the fields of JSON, which may stand anywhere in a text and need not be whole.

use super::{
    names::{LONGEST_NAME, Naming, SHORTEST_VALUE},
    shapes::Span,
};

pub(super) fn find(text: &[u8]) -> Vec<Span> {
    let (mut spans, mut examined) = (Vec::new(), 0);
    for colon in memchr::memchr_iter(b':', text) {
        if colon >= examined
            && let Some(naming) = key_before(&text[examined..colon]).and_then(naming_of)
        {
            examined = walk_value(text, colon + 1, naming, &mut spans);
        }
    }
    spans
}

/// Data has too many a `key` and `code` for such a name to tell anything.
fn naming_of(key: &[u8]) -> Option<Naming> {
    Naming::of(key).filter(|naming| *naming != Naming::Doubtful)
}

fn key_before(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii_end().strip_suffix(b"\"")?;
    let length = text.iter().rev().take(LONGEST_NAME).position(|byte| *byte == b'"')?;
    Some(&text[text.len() - length..])
}

/// Notes the secrets in one value, and gives its end. A list passes its name on to its items, and
/// in an object a field with an ordinary name is doubtful.
fn walk_value(text: &[u8], mut at: usize, mut naming: Naming, spans: &mut Vec<Span>) -> usize {
    let mut depth = 0_usize;
    while let Some(byte) = text.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => {
                let string = at..string_end(text, at);
                at = text.len().min(string.end + 1);
                let content = &text[string.clone()];
                if depth > 0 && text[at..].trim_ascii_start().starts_with(b":") {
                    naming = naming_of(content).unwrap_or(Naming::Doubtful);
                } else if is_secret(naming, content) {
                    spans.push(string);
                }
            }
            _ if byte.is_ascii_whitespace() => continue,
            _ if byte.is_ascii_alphanumeric() || b":,.+-".contains(byte) => {}
            _ => break,
        }
        if depth == 0 {
            break;
        }
    }
    at
}

fn is_secret(naming: Naming, value: &[u8]) -> bool {
    naming == Naming::Credential && value.len() >= SHORTEST_VALUE || naming.fits(value)
}

/// A string that was cut off ends with its line.
fn string_end(text: &[u8], mut at: usize) -> usize {
    while let Some(found) = text.get(at..).and_then(|it| memchr::memchr3(b'"', b'\\', b'\n', it)) {
        if text[at + found] != b'\\' {
            return at + found;
        }
        at += found + 2;
    }
    text.len()
}
