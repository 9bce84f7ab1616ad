//! Secrets that can be told by their looks: tokens, credentials in URLs and private keys.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use bstr::ByteSlice;
use regex::bytes::Regex;

pub(super) type Span = std::ops::Range<usize>;

/// No shape is longer, so a stream never has to hold back more.
pub(super) const LONGEST: usize = 16 * 1024;

const URL: &str = "://";
const KEY_START: &str = "PRIVATE KEY";
const KEY_END: &str = "-----END";
/// A key's lines hold at least this many base64 digits in a row.
const KEY_DIGITS: usize = 32;

/// How a token starts, and the fewest characters that follow.
const TOKENS: [(&str, usize); 28] = [
    ("ghp_", 20),
    ("gho_", 20),
    ("ghu_", 20),
    ("ghs_", 20),
    ("ghr_", 20),
    ("github_pat_", 20),
    ("glpat-", 16),
    ("xoxb-", 10),
    ("xoxp-", 10),
    ("xoxa-", 10),
    ("xoxs-", 10),
    ("xapp-", 10),
    ("sk-", 20),
    ("sk_live_", 16),
    ("sk_test_", 16),
    ("rk_live_", 16),
    ("whsec_", 20),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 30),
    ("ya29.", 20),
    ("npm_", 30),
    ("pypi-", 40),
    ("hf_", 30),
    ("dop_v1_", 40),
    ("SG.", 60),
    ("eyJ", 30),
    ("Bearer ", 16),
];

static STARTS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(TOKENS.iter().map(|token| token.0).chain([URL, KEY_START]))
        .ok()
});

pub(super) fn find(text: &[u8]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut examined = 0;
    for found in STARTS.iter().flat_map(|starts| starts.find_iter(text)) {
        let (start, end) = (found.start(), found.end());
        match TOKENS.get(found.pattern().as_usize()) {
            Some(_) if start < examined || !starts_a_word(text, start) => {}
            Some(&(prefix, fewest)) => {
                let body = token_body(prefix, ahead(text, end));
                if body.len() >= fewest && is_token(prefix, body) {
                    let from = if prefix.ends_with(' ') { end } else { start };
                    spans.push(from..end + body.len());
                }
                examined = end + body.len();
            }
            None if &text[start..end] == URL.as_bytes() => spans.extend(credentials(text, end)),
            None => spans.extend(private_key(text, start)),
        }
    }
    spans
}

pub(super) fn url_credentials(text: &[u8]) -> impl Iterator<Item = Span> {
    text.find_iter(URL).filter_map(|at| credentials(text, at + URL.len()))
}

/// Where a private key starts whose end may be still to come.
pub(super) fn open_key(text: &[u8]) -> Option<usize> {
    let from = text.len().saturating_sub(LONGEST);
    let start = from + text[from..].rfind("-----BEGIN")?;
    let rest = &text[start..];
    (rest.lines().next()?.contains_str(KEY_START) && !rest.contains_str(KEY_END)).then_some(start)
}

pub(super) fn ahead(text: &[u8], from: usize) -> &[u8] {
    &text[from..text.len().min(from + LONGEST - 64)]
}

/// An escape such as `\n` or `%3D` ends a word too.
fn starts_a_word(text: &[u8], at: usize) -> bool {
    match text[..at] {
        [] | [.., b'\\', _] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn token_body<'a>(prefix: &str, text: &'a [u8]) -> &'a [u8] {
    let marks: &[u8] = match prefix {
        "Bearer " => b"-_.~+/=",
        "eyJ" | "SG." | "ya29." | "glpat-" => b"-_.",
        "AKIA" | "ASIA" | "npm_" | "hf_" => b"",
        _ => b"-_",
    };
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || marks.contains(byte);
    text[..text.iter().take_while(belongs).count()].trim_end_with(|c| c == '.')
}

fn is_token(prefix: &str, body: &[u8]) -> bool {
    match prefix {
        "AKIA" | "ASIA" => body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase),
        "eyJ" => body.iter().filter(|byte| **byte == b'.').count() >= 2,
        "Bearer " => body.iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()),
        _ if is_plain_words(body) => false,
        // These also start other names, such as `sk-button-3f9a1c-outlined`.
        "sk-" | "pypi-" => body.split(|byte| b"-_".contains(byte)).any(|word| word.len() >= 16),
        _ => true,
    }
}

/// Tells names such as `keys_are_refused_v2` and `keysAreRefused` from random digits.
pub(super) fn is_plain_words(text: &[u8]) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let humps = "(?:[A-Z][a-z]{2,14}|A[nst]|By|I[fns]|No|O[fnr]|To)*";
        let word = format!("^(?:[A-Z]?[a-z]{{1,15}}{humps}|[A-Z]{{1,15}})?[0-9]{{0,4}}$");
        Regex::new(&word).expect("the pattern is valid")
    });
    text.split(|byte| b"-_./:".contains(byte)).all(|word| WORD.is_match(word))
}

pub(super) fn is_mixed(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit) && text.iter().any(u8::is_ascii_alphabetic)
}

/// The password of `user:password@host`, or a user that is long enough to be a token.
fn credentials(text: &[u8], from: usize) -> Option<Span> {
    let ends_authority = |byte: &u8| *byte <= b' ' || b"/?#\"<>\\`".contains(byte);
    let rest = ahead(text, from);
    let authority = &rest[..rest.iter().position(ends_authority).unwrap_or(rest.len())];
    let user = &authority[..authority.rfind_byte(b'@')?];
    let start = match user.find_byte(b':') {
        Some(colon) if matches!(&user[colon + 1..], b"" | b"x-oauth-basic") => 0,
        Some(colon) => colon + 1,
        None if user.len() >= 16 => 0,
        None => return None,
    };
    Some(from + start..from + user.len())
}

/// What stands between a PEM key's first and last line, or its digits where it was cut off.
fn private_key(text: &[u8], at: usize) -> Option<Span> {
    text[at.saturating_sub(24)..at].find("-----BEGIN")?;
    let from = at + text[at..text.len().min(at + 24)].find("-----")? + 5;
    // A key ends at the next rule of dashes, so no stretch of the text is read for two keys.
    let rest = ahead(text, from);
    let (rest, rule) = rest.split_at(rest.find("-----").unwrap_or(rest.len()));
    let dashes = rule.iter().take_while(|byte| **byte == b'-').count();
    let has_digits = |line: &[u8]| {
        let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
        line.split(|byte| !is_digit(byte)).any(|run| run.len() >= KEY_DIGITS)
    };
    // An encrypted key has up to three lines of headers first.
    let first = rest.lines().take(5).position(has_digits)?;
    let length = if rule[dashes..].starts_with(b"END") {
        rest.len()
    } else {
        let lines = rest.lines_with_terminator().enumerate();
        let of_key = lines.take_while(|(index, line)| *index < first || has_digits(line));
        of_key.map(|(_, line)| line.len()).sum()
    };
    let body = &rest[..length];
    let start = from + body.len() - body.trim_ascii_start().len();
    has_digits(body).then(|| start..from + body.trim_ascii_end().len())
}
