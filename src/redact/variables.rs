//! Tells a secret variable from a harmless one.

use percent_encoding::percent_decode_str;

use super::{harmless::is_harmless, queries, shapes};

/// Anywhere in a name, as in `PGPASSWORD`.
const SECRET_PARTS: [&str; 9] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "APIKEY",
    "ACCESSKEY",
    "PRIVATEKEY",
];
/// Only as a whole word, so that `KEYBOARD` and `GIT_AUTHOR_NAME` stay readable.
const SECRET_WORDS: [&str; 14] = [
    "KEY",
    "KEYS",
    "PASS",
    "PWD",
    "AUTH",
    "AUTHORIZATION",
    "BEARER",
    "CREDS",
    "PAT",
    "JWT",
    "COOKIE",
    "SALT",
    "DSN",
    "WEBHOOK",
];
/// A last word that makes the variable a fact about a secret, as in `TOKEN_FILE`.
const DESCRIPTIONS: [&str; 16] = [
    "FILE", "PATH", "DIR", "SOCK", "NAME", "TYPE", "MODE", "METHOD", "PROVIDER", "HEADER", "HOST",
    "DOMAIN", "USER", "USERNAME", "ENABLED", "BACKEND",
];
/// Anywhere in a name, these tell of something that everybody may read.
const OPEN_PARTS: [&str; 8] = [
    "PUBLIC_KEY",
    "CACHE_KEY",
    "GIT_CONFIG_KEY",
    "ISSUE_KEY",
    "TICKET_KEY",
    "TASK_KEY",
    "JIRA_KEY",
    "TOKENIZER",
];

pub(super) fn secrets_in(name: &str, value: &str) -> Vec<String> {
    let value = value.trim();
    let mut secrets = Vec::new();
    if names_a_secret(name) {
        secrets.push(value.to_owned());
        secrets.extend(value.strip_prefix("Bearer ").map(str::to_owned));
    }
    // `DATABASE_URL` is no secret, but its password or `?token=` is, wherever it is printed.
    for span in shapes::url_credentials(value.as_bytes()).chain(queries::find(value.as_bytes())) {
        let password = value.get(span).unwrap_or_default();
        secrets.extend([password.into(), percent_decode_str(password).decode_utf8_lossy().into()]);
    }
    secrets.retain(|secret| !is_harmless(secret));
    secrets
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let words = || name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let looks_secret = SECRET_PARTS.iter().any(|part| name.contains(part))
        || words().any(|word| SECRET_WORDS.contains(&word));
    looks_secret
        && !words().next_back().is_some_and(|last| DESCRIPTIONS.contains(&last))
        && !OPEN_PARTS.iter().any(|part| name.contains(part))
        && name != "PWD"
}
