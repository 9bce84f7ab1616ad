//! Finds the secrets in a text, and masks them.

use std::{
    collections::BTreeSet,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;
use itertools::Itertools;
use percent_encoding::percent_decode;

use super::{
    ansi, arguments, fields, forms,
    harmless::is_harmless,
    pieces::Pieces,
    queries,
    shapes::{self, Span},
    variables,
};
use crate::model::text::MASK;

/// Up to this much text, looking for each secret in turn is cheaper than building an automaton.
const LITTLE_TEXT: usize = 2048;
/// An automaton takes many times the memory of what it looks for, so a longer form stays out.
const LONGEST_IN_AUTOMATON: usize = 4096;
/// A response may list any number of tokens. The rest are masked only beside their names.
const MOST_LEARNED: usize = 200;

/// Masks known values and their pieces, credentials in URLs and well-known token shapes. It is
/// cheap to clone.
#[derive(Clone, Default)]
pub struct Redactor {
    secrets: Arc<Secrets>,
    /// A test's diff of two `"token"` fields must stay readable, so only servers' words get this.
    masks_fields: bool,
}

#[derive(Default)]
struct Secrets {
    values: BTreeSet<Arc<str>>,
    forms: OnceLock<Vec<String>>,
    pieces: OnceLock<Pieces>,
    automaton: OnceLock<Option<AhoCorasick>>,
    bytes_searched: AtomicUsize,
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
        self.with_values(values.into_iter().map(|value| value.trim().into()))
    }

    /// Also masks what the addresses and the JSON in a server's or a page's text give as
    /// credentials, even where it turns up without its name.
    pub fn with_credentials_in(&self, text: &str) -> Self {
        let bytes = text.as_bytes();
        let found = |spans: Vec<Span>| {
            spans.into_iter().filter_map(|span| text.get(span)).unique().take(MOST_LEARNED)
        };
        let in_queries = found(queries::find(bytes)).flat_map(|value| {
            [value.into(), percent_decode(value.as_bytes()).decode_utf8_lossy().into()]
        });
        let in_fields = found(fields::find(bytes)).flat_map(|value| {
            [value.into(), serde_json::from_str(&format!("\"{value}\"")).unwrap_or_default()]
        });
        let learned = in_queries.chain(in_fields);
        let learned = learned.filter(|value: &String| !is_harmless(value));
        Self { masks_fields: true, ..self.with_secrets(learned) }
    }

    /// Also masks the values that the other one knows.
    pub fn joined(&self, other: &Self) -> Self {
        self.with_values(other.secrets.values.iter().cloned())
    }

    fn with_values(&self, values: impl Iterator<Item = Arc<str>>) -> Self {
        let known = &self.secrets.values;
        let mut values =
            BTreeSet::from_iter(values.filter(|it| !it.is_empty() && !known.contains(it)));
        if values.is_empty() {
            return self.clone();
        }
        values.extend(known.iter().cloned());
        Self { secrets: Arc::new(Secrets { values, ..Secrets::default() }), ..*self }
    }

    pub fn text(&self, text: &str) -> String {
        let mut masked = Vec::with_capacity(text.len());
        write_masked(text.as_bytes(), &self.spans(text.as_bytes()), &mut masked);
        String::from_utf8(masked).unwrap_or_else(|bytes| bytes.as_bytes().to_str_lossy().into())
    }

    pub(super) fn forms(&self) -> &[String] {
        self.secrets.forms()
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
        spans.extend(queries::find(text));
        if self.masks_fields {
            spans.extend(fields::find(text));
        }
        if !self.secrets.values.is_empty() {
            self.secrets.find_whole(text, &mut spans);
            spans.extend(self.secrets.pieces().find(text));
        }
        spans
    }
}

impl Secrets {
    fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|value| &**value)
    }

    fn forms(&self) -> &[String] {
        self.forms.get_or_init(|| forms::of(self.values()))
    }

    fn pieces(&self) -> &Pieces {
        self.pieces
            .get_or_init(|| Pieces::of(forms::parts(self.values()).iter().map(String::as_str)))
    }

    fn find_whole(&self, text: &[u8], spans: &mut Vec<Span>) {
        let is_short = |form: &&String| form.len() <= LONGEST_IN_AUTOMATON;
        let build = || {
            let short = self.forms().iter().filter(is_short);
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(short).ok()
        };
        let searched = self.bytes_searched.fetch_add(text.len(), Ordering::Relaxed) + text.len();
        let automaton =
            if searched > LITTLE_TEXT { self.automaton.get_or_init(build) } else { &None };
        spans.extend(automaton.iter().flat_map(|it| it.find_iter(text)).map(|found| found.range()));
        let is_left = |form: &&String| automaton.is_none() || !is_short(form);
        for form in self.forms().iter().filter(is_left).filter(|form| form.len() <= text.len()) {
            spans.extend(text.find_iter(form).map(|start| start..start + form.len()));
        }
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
