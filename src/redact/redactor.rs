//! Finds the secrets in a text, and masks them.

use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;

use super::{
    ansi, arguments, forms,
    shapes::{self, Span},
    variables,
};
use crate::model::text::MASK;

/// Below this length, looking for each secret in turn is cheaper than building an automaton.
const SHORT_TEXT: usize = 1024;

/// Masks known values, credentials in URLs and well-known token shapes. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Redactor(Arc<Secrets>);

#[derive(Default)]
struct Secrets {
    values: Vec<String>,
    forms: OnceLock<Vec<String>>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl Redactor {
    /// Also masks the values of those variables that look secret.
    pub fn with_variables(&self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.with_secrets(
            variables.into_iter().flat_map(|(name, value)| variables::secrets_in(&name, &value)),
        )
    }

    /// Also masks what these commands give to flags and variables that look secret.
    pub fn with_commands<'a>(&self, commands: impl IntoIterator<Item = &'a str>) -> Self {
        self.with_secrets(commands.into_iter().flat_map(arguments::secrets_in))
    }

    /// Masks a text of a config, which may be a command with secrets of its own.
    pub fn setting(&self, text: &str) -> String {
        self.with_commands([text]).text(text)
    }

    /// Also masks these values, whatever they look like.
    pub fn with_secrets(&self, values: impl IntoIterator<Item = String>) -> Self {
        let added = values.into_iter().filter(|value| !value.trim().is_empty());
        let values: Vec<String> = self.0.values.iter().cloned().chain(added).collect();
        if values.len() == self.0.values.len() {
            return self.clone();
        }
        Self(Arc::new(Secrets { values, ..Secrets::default() }))
    }

    /// Also masks all that the other one does.
    pub fn joined(&self, other: &Self) -> Self {
        let added = other.0.values.iter().filter(|value| !self.0.values.contains(value));
        self.with_secrets(added.cloned())
    }

    pub fn text(&self, text: &str) -> String {
        let mut masked = Vec::with_capacity(text.len());
        write_masked(text.as_bytes(), &self.spans(text.as_bytes()), &mut masked);
        String::from_utf8(masked).unwrap_or_else(|bytes| bytes.as_bytes().to_str_lossy().into())
    }

    pub(super) fn forms(&self) -> &[String] {
        self.0.forms.get_or_init(|| forms::of(&self.0.values))
    }

    /// Gives the byte ranges that `text` would mask: in order, and apart from each other.
    pub fn spans(&self, text: &[u8]) -> Vec<Span> {
        let mut spans = self.find(text);
        // A diff or a highlighter may put colour codes in the middle of a secret.
        if let Some(plain) = ansi::Plain::of(text) {
            spans.extend(self.find(&plain.text).into_iter().map(|span| plain.original(span)));
        }
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        spans
    }

    fn find(&self, text: &[u8]) -> Vec<Span> {
        let mut spans = shapes::find(text);
        let forms = self.forms();
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(forms);
        let automaton = match self.0.automaton.get() {
            None if text.len() < SHORT_TEXT || forms.is_empty() => &None,
            _ => self.0.automaton.get_or_init(|| build().ok()),
        };
        match automaton {
            Some(automaton) => spans.extend(automaton.find_iter(text).map(|found| found.range())),
            None => {
                for form in forms.iter().filter(|form| form.len() <= text.len()) {
                    spans.extend(text.find_iter(form).map(|start| start..start + form.len()));
                }
            }
        }
        spans
    }
}

pub(super) fn write_masked(text: &[u8], spans: &[Span], masked: &mut Vec<u8>) {
    let mut copied = 0;
    for span in spans {
        masked.extend_from_slice(&text[copied..span.start]);
        masked.extend_from_slice(MASK.as_bytes());
        copied = span.end;
    }
    masked.extend_from_slice(&text[copied..]);
}
