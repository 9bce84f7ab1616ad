//! Credentials in the query or the fragment of an address, also of one that another one carries.

use bstr::ByteSlice;

use super::{
    names::{LONGEST_NAME, Naming},
    shapes::{self, Span},
};

/// What stands before a parameter's name, also as HTML and JSON spell it.
const SEPARATORS: [&str; 5] = ["?", "&", "#", "&amp;", "\\u0026"];
const ENCODED_SEPARATORS: [&str; 3] = ["%3F", "%26", "%23"];

pub(super) fn find(text: &[u8]) -> Vec<Span> {
    let mut spans = values(text, memchr::memchr_iter(b'=', text), false);
    spans.extend(values(text, text.find_iter("%3D"), true));
    spans
}

fn values(text: &[u8], signs: impl Iterator<Item = usize>, is_encoded: bool) -> Vec<Span> {
    let (mut spans, mut examined) = (Vec::new(), 0);
    for sign in signs {
        if sign < examined {
            continue;
        }
        let Some(naming) = name_before(&text[..sign], is_encoded).and_then(Naming::of) else {
            continue;
        };
        let start = sign + if is_encoded { "%3D".len() } else { 1 };
        let value = value_in(shapes::ahead(text, start), is_encoded);
        let is_placeholder = value.first().is_some_and(|first| b"$:[(".contains(first));
        if !is_placeholder && naming.fits(value) {
            spans.push(start..start + value.len());
            examined = start + value.len();
        }
    }
    spans
}

fn name_before(text: &[u8], is_encoded: bool) -> Option<&[u8]> {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.[]".contains(byte);
    let length = text.iter().rev().take(LONGEST_NAME).take_while(belongs).count();
    if length == 0 {
        return None;
    }
    // The last characters of an escaped separator read like the first of the name.
    let separators: &[&str] = if is_encoded { &ENCODED_SEPARATORS } else { &SEPARATORS };
    let start = text.len() - length;
    separators.iter().find_map(|separator| {
        let lead = separator.bytes().rposition(|byte| !byte.is_ascii_alphanumeric())? + 1;
        text[start.checked_sub(lead)?..].strip_prefix(separator.as_bytes())
    })
}

/// A value holds no `?`, so that the values of one text never overlap.
fn value_in(rest: &[u8], is_encoded: bool) -> &[u8] {
    let ends = |at: &usize| {
        !rest[*at].is_ascii_graphic()
            || b"&#?\"'<>\\`{}|".contains(&rest[*at])
            || is_encoded && ENCODED_SEPARATORS.iter().any(|it| rest[*at..].starts_with_str(it))
    };
    let value = &rest[..(0..rest.len()).find(ends).unwrap_or(rest.len())];
    // A sentence may go on after an address.
    value.trim_end_with(|c| ".,:;)]".contains(c))
}
