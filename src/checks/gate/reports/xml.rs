//! Reads an XML report as a stream, and refuses one that is not whole.

use std::{borrow::Cow, error::Error};

use quick_xml::{
    Reader, escape,
    events::{BytesStart, Event},
};

use super::source::ReportSource;
use crate::model::text;

const DEEPEST: usize = 256;
const LONGEST_CAUSE: usize = 200;

/// Each `enter` is followed by its `leave`, unless the report breaks off.
pub trait XmlReader {
    fn enter(&mut self, tag: &BytesStart) -> Result<(), String>;
    fn leave(&mut self);
    /// Text comes in parts and still escaped, so that it can be of any length.
    fn text(&mut self, escaped: &[u8]);
    fn cdata(&mut self, text: &str);
}

pub fn read_xml(source: &mut ReportSource, into: &mut impl XmlReader) -> Result<(), String> {
    let mut reader = Reader::from_reader(source);
    let (mut buffer, mut depth, mut has_root) = (Vec::new(), 0, false);
    loop {
        reader.get_mut().read_text(|text| into.text(text)).map_err(|cause| cause.to_string())?;
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(describe)? {
            Event::Start(_) if depth == DEEPEST => {
                return Err(format!("its depth is past the limit of {DEEPEST} elements"));
            }
            Event::Start(tag) => {
                into.enter(&tag)?;
                depth += 1;
            }
            Event::Empty(tag) => {
                into.enter(&tag)?;
                into.leave();
                has_root = true;
            }
            Event::End(_) => {
                into.leave();
                (depth, has_root) = (depth.saturating_sub(1), true);
            }
            Event::CData(text) => into.cdata(&text),
            // Left unexpanded, an entity could hide a failure.
            Event::DocType(text) if text.contains("<!ENTITY") => {
                return Err("it declares entities, which are never expanded".to_owned());
            }
            Event::Eof if depth > 0 => {
                let unclosed = text::plural(depth as u64, "element");
                return Err(format!("it is truncated, with {unclosed} still open"));
            }
            Event::Eof if has_root => return Ok(()),
            Event::Eof => return Err("it holds no XML element".to_owned()),
            _ => {}
        }
    }
}

/// The error's own text gives only its kind.
fn describe(error: quick_xml::Error) -> String {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    text::shorten(&cause, LONGEST_CAUSE).into_owned()
}

/// Gives an empty text when the tag lacks it. A malformed attribute hides no other.
pub fn attribute(tag: &BytesStart, key: &str) -> String {
    let [value] = attributes(tag, [key]);
    value
}

/// Gives what `attribute` gives for each key, in one pass over the tag.
pub fn attributes<const N: usize>(tag: &BytesStart, keys: [&str; N]) -> [String; N] {
    let mut values = [const { None }; N];
    for found in tag.attributes().with_checks(false).flatten() {
        if let Some(at) = keys.iter().position(|key| found.key.into_inner() == *key) {
            values[at].get_or_insert_with(|| unescaped(found.value.trim()).into_owned());
        }
    }
    values.map(Option::unwrap_or_default)
}

pub fn unescaped(text: &str) -> Cow<'_, str> {
    escape::unescape(text).unwrap_or(Cow::Borrowed(text))
}
