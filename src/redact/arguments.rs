//! Secrets that are written into a command itself.

use super::{harmless::is_harmless, shapes};

/// A flag that ends in one of these takes a secret, whatever its value looks like.
const SECRET_ENDS: [&str; 9] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
];
/// These also name flags that choose what runs, so plain words after them stay readable.
const DOUBTFUL_ENDS: [&str; 7] = ["key", "pass", "pwd", "auth", "bearer", "jwt", "credentials"];
/// Such a flag is a switch, and the word after it is not its value.
const SWITCHES: [&str; 7] = ["no", "skip", "with", "without", "use", "ask", "show"];

/// Finds the values of `--token X`, `--token=X`, `-Ddb.password=X` and `API_TOKEN=X`.
pub(super) fn secrets_in(command: &str) -> Vec<String> {
    let words = Vec::from_iter(shlex::Shlex::new(command));
    let mut secrets = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let next = words.get(at + 1).filter(|next| word.starts_with('-') && !next.starts_with('-'));
        let pair = word.split_once('=').or(next.map(|next| (word.as_str(), next.as_str())));
        if let Some((name, value)) = pair.filter(|(name, value)| is_secret(name, value)) {
            // The shell's operators need no space before them.
            let is_quoted = ['"', '\''].iter().any(|it| command.contains(&format!("{value}{it}")));
            let value = value.split(|c| !is_quoted && ";&|<>)".contains(c)).next().unwrap_or(value);
            let is_expanded = value.contains(['$', '`']) && !command.contains(&format!("{value}'"));
            secrets.extend((!is_expanded && is_secret(name, value)).then(|| value.to_owned()));
        }
        // `sh -c` and its kin take a whole command as one word.
        if word.contains(' ') && word.len() < command.len() {
            secrets.extend(secrets_in(word));
        }
    }
    secrets
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words = Vec::from_iter(name.split(['-', '_', '.']).filter(|word| !word.is_empty()));
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    let takes_one = SECRET_ENDS.iter().any(|end| words.concat().ends_with(end))
        || (DOUBTFUL_ENDS.contains(last) && !shapes::is_plain_words(value.as_bytes()));
    takes_one && !name.contains(' ') && !SWITCHES.contains(first) && !is_harmless(value)
}
