//! The spellings in which a program may print a secret.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A shorter part or encoding of a secret would also match harmless text.
const SHORTEST_PART: usize = 8;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// What JavaScript's `encodeURIComponent` and Python's `quote` encode.
const RESERVED_IN_JAVASCRIPT: &AsciiSet =
    &RESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
const RESERVED_IN_PYTHON: &AsciiSet = &RESERVED.remove(b'/');

/// Each encoding costs memory, and a longer value is a document that nobody prints encoded.
const LONGEST_ENCODED: usize = 16 * 1024;

pub(super) fn of<'a>(secrets: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut forms = Vec::new();
    for secret in secrets {
        forms.push(secret.to_owned());
        forms.extend(lines(secret));
        forms.extend(encoded(secret));
    }
    forms.sort();
    forms.dedup();
    forms
}

/// Gives the stretches of which even a piece is secret, those that are not encoded first.
pub(super) fn parts<'a>(secrets: impl Iterator<Item = &'a str>) -> Vec<String> {
    // A stored document holds names and dates that a page shows too.
    let secrets = secrets.filter(|secret| !secret.starts_with(['{', '[']));
    let own = Vec::from_iter(secrets.flat_map(lines).map(|line| without_origin(&line).to_owned()));
    let encoded = own.iter().flat_map(|part| encoded(part));
    own.iter().cloned().chain(encoded).unique().collect()
}

/// Other addresses have the same host. A user and a password before it are found by their shape.
fn without_origin(line: &str) -> &str {
    let Some((_, rest)) = line.split_once("://") else { return line };
    rest.split_once('/').map_or("", |(_, path)| path)
}

fn encoded(secret: &str) -> Vec<String> {
    if secret.len() > LONGEST_ENCODED {
        return Vec::new();
    }
    [escaped(secret), in_base64(secret)].concat()
}

/// A task runner's prefixes or a change of line ends can come between a secret's lines.
fn lines(secret: &str) -> impl Iterator<Item = String> {
    let tells_something = |line: &&str| line.len() >= SHORTEST_PART && !line.starts_with("-----");
    secret.lines().map(str::trim).filter(tells_something).map(str::to_owned)
}

fn escaped(secret: &str) -> Vec<String> {
    let in_url = |set| utf8_percent_encode(secret, set).to_string();
    let json = serde_json::Value::from(secret).to_string();
    let markup = quick_xml::escape::partial_escape(secret).into_owned();
    vec![
        in_url(RESERVED),
        in_url(RESERVED).replace("%20", "+"),
        in_url(RESERVED_IN_JAVASCRIPT),
        in_url(RESERVED_IN_PYTHON),
        json[1..json.len() - 1].to_owned(),
        quick_xml::escape::escape(secret).into_owned(),
        markup.replace('"', "&quot;"),
        markup,
    ]
}

/// Inside a longer text, such as `user:password`, a secret starts at any of three offsets. Only the
/// digits that depend on the secret alone are kept.
fn in_base64(secret: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for offset in 0..3_usize {
        let bytes = [&[0; 2][..offset], secret.as_bytes()].concat();
        let digits = STANDARD_NO_PAD.encode(&bytes);
        let own = digits.get((offset * 4).div_ceil(3)..bytes.len() * 4 / 3).unwrap_or_default();
        if own.len() >= SHORTEST_PART {
            forms.extend([own.to_owned(), own.replace('+', "-").replace('/', "_")]);
        }
    }
    forms
}
