//! Blanks strings and comments, so that a pattern or a bracket is found only in code.

use std::{collections::HashMap, ops::Range};

use super::language::Language;

pub struct Masked {
    /// The text with spaces for comments and for what lies between quotes. No offset moves.
    pub code: String,
    pub comments: Vec<Range<usize>>,
    closers: HashMap<usize, usize>,
}

impl Masked {
    pub fn new(language: Language, text: &str) -> Self {
        let bytes = text.as_bytes();
        let (mut code, mut comments) = (bytes.to_vec(), Vec::new());
        let (mut open, mut closers) = (Vec::new(), HashMap::new());
        let (mut at, mut previous) = (0, b'\n');
        while let Some(&byte) = bytes.get(at) {
            let (length, kept) = if let Some(length) = comment_length(language, &bytes[at..]) {
                comments.push(at..at + length);
                (length, 0)
            } else {
                let length = literal_length(language, &bytes[at..], previous).unwrap_or(1);
                previous = if byte.is_ascii_whitespace() { previous } else { byte };
                (length, 1)
            };
            for hidden in code.get_mut(at + kept..at + length - kept).into_iter().flatten() {
                *hidden = if *hidden == b'\n' { b'\n' } else { b' ' };
            }
            match byte {
                b'(' | b'[' | b'{' => open.push(at),
                b')' | b']' | b'}' => closers.extend(open.pop().map(|opener| (opener, at))),
                _ => {}
            }
            at += length;
        }
        Self { code: String::from_utf8_lossy(&code).into_owned(), comments, closers }
    }

    /// Gives the offset just past the bracket that closes the one at `opener`.
    pub fn end_of(&self, opener: usize) -> Option<usize> {
        self.closers.get(&opener).map(|closer| closer + 1)
    }
}

fn comment_length(language: Language, rest: &[u8]) -> Option<usize> {
    let line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    match (language, rest) {
        (Language::Python | Language::Ruby | Language::HashComments, _) => {
            rest.starts_with(b"#").then(line)
        }
        (_, [b'/', b'/', ..]) => Some(line()),
        (_, [b'/', b'*', inside @ ..]) => {
            Some(memchr::memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4))
        }
        _ => None,
    }
}

/// A quote that is never closed is no literal: it is a lifetime, or an apostrophe in markup.
fn literal_length(language: Language, rest: &[u8], previous: u8) -> Option<usize> {
    use Language::{Go, Jvm, Python, Ruby, Rust, Script};
    match (language, rest) {
        (Python | Jvm, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
            quoted(rest, 3, usize::MAX)
        }
        (Rust, [b'r', b'#' | b'"', ..]) => {
            let hashes = rest[1..].iter().take_while(|byte| **byte == b'#').count();
            let inside = rest[1 + hashes..].strip_prefix(b"\"")?;
            let end = memchr::memmem::find(inside, &[b"\"", &rest[1..=hashes]].concat())?;
            Some(end + 2 * hashes + 3)
        }
        (Rust, [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) => quoted(rest, 1, 0),
        (Rust, [b'\'', ..]) => None,
        (Rust, [b'"', ..]) | (Script, [b'`', ..]) => quoted(rest, 1, usize::MAX),
        (Go, [b'`', inside @ ..]) => memchr::memchr(b'`', inside).map(|end| end + 2),
        (Script | Ruby, [b'/', ..]) if b"(,=:[!&|?;~\n".contains(&previous) => quoted(rest, 1, 0),
        (_, [b'"' | b'\'', ..]) => quoted(rest, 1, 0),
        _ => None,
    }
}

/// Gives the length of a literal whose first `width` bytes also close it.
fn quoted(rest: &[u8], width: usize, mut line_breaks: usize) -> Option<usize> {
    let mut at = width;
    loop {
        match rest.get(at)? {
            b'\\' => at += 1,
            b'\n' => line_breaks = line_breaks.checked_sub(1)?,
            _ if rest[at..].starts_with(&rest[..width]) => return Some(at + width),
            _ => {}
        }
        at += 1;
    }
}
