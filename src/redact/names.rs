//! What the name of a header, a parameter or a field says about its value.

use bstr::ByteSlice;

use super::{harmless::is_harmless, shapes};

/// No credential's name is longer.
pub(super) const LONGEST_NAME: usize = 64;
/// Masking a shorter value wherever it occurs would garble the rest.
pub(super) const SHORTEST_VALUE: usize = 6;
/// An id that was drawn at random has this many letters and digits in a row.
const RANDOM_RUN: usize = 12;

const PASSWORD_ENDS: [&str; 4] = ["password", "passwd", "passphrase", "pwd"];
const CREDENTIAL_ENDS: [&str; 13] = [
    "authorization",
    "cookie",
    "token",
    "secret",
    "credential",
    "jwt",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "sessionkey",
    "sessionid",
    "sessid",
];
const DOUBTFUL_ENDS: [&str; 12] = [
    "key",
    "code",
    "sig",
    "signature",
    "hmac",
    "auth",
    "pass",
    "session",
    "ticket",
    "assertion",
    "verifier",
    "samlresponse",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    Password,
    Credential,
    /// `tokens` may also be a text's words, or their number.
    Plural,
    /// `key` and `code` also name a column and a country.
    Doubtful,
}

impl Naming {
    pub fn of(name: &[u8]) -> Option<Self> {
        let mut letters = [0; LONGEST_NAME];
        let own = name.iter().filter(|byte| byte.is_ascii_alphabetic());
        let filled = letters.iter_mut().rev().zip(own.rev());
        let length = filled.map(|(letter, byte)| *letter = byte.to_ascii_lowercase()).count();
        let name = &letters[LONGEST_NAME - length..];
        let ends = |name: &[u8], ends: &[&str]| ends.iter().any(|end| name.ends_with_str(end));
        let is_sure = |name| ends(name, &PASSWORD_ENDS) || ends(name, &CREDENTIAL_ENDS);
        if name == b"pw" || ends(name, &PASSWORD_ENDS) {
            Some(Self::Password)
        } else if is_sure(name) {
            Some(Self::Credential)
        } else if name.strip_suffix(b"s").is_some_and(is_sure) {
            Some(Self::Plural)
        } else {
            (name == b"sid" || ends(name, &DOUBTFUL_ENDS)).then_some(Self::Doubtful)
        }
    }

    /// Whether this is a secret, and not a word such as the one in `?token=expired`.
    pub fn fits(self, value: &[u8]) -> bool {
        let is_telling = || !is_harmless(&value.to_str_lossy());
        match self {
            _ if value.len() < SHORTEST_VALUE => false,
            Self::Password => true,
            Self::Credential => is_telling(),
            Self::Plural => shapes::is_mixed(value) && is_telling() || looks_random(value),
            Self::Doubtful => looks_random(value),
        }
    }
}

fn looks_random(value: &[u8]) -> bool {
    let mut runs = value.split(|byte| !byte.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= RANDOM_RUN && !shapes::is_plain_words(run))
}

/// Whether a header or a form's field of this name holds a secret, whatever its value looks like.
pub fn names_a_credential(name: &str) -> bool {
    matches!(Naming::of(name.as_bytes()), Some(Naming::Password | Naming::Credential))
}

/// Like [`names_a_credential`], but not for a word such as `wrong`, which a page may show too.
pub fn is_credential(name: &str, value: &str) -> bool {
    names_a_credential(name) && !is_harmless(value)
}
