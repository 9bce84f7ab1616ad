//! Reading the text that people save, and quoting it back safely.

use std::{borrow::Cow, fmt::Display};

/// This stands in the place of a secret.
pub const MASK: &str = "[masked]";
/// Text that was copied from a web page or typed in Chinese has these where a space seems to be.
pub const INVISIBLE: [char; 4] = ['\u{a0}', '\u{3000}', '\u{200b}', '\u{feff}'];

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("line {0} is not {1}")]
    Malformed(usize, &'static str),
    #[error("line {0} holds a zero byte, so it is not UTF-8 text")]
    ZeroByte(usize),
    #[error("it is {0}, not plain text")]
    OtherFormat(&'static str),
}

impl DecodeError {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Malformed(..) => "save it as UTF-8",
            Self::ZeroByte(_) => "save it as UTF-8, without such bytes",
            Self::OtherFormat(_) => "export or copy its text into a plain UTF-8 file",
        }
    }
}

/// Names the format of a file that is no plain text, by its first bytes. Some of these are valid UTF-8.
pub fn other_format(bytes: &[u8]) -> Option<&'static str> {
    let has = |part: &str| memchr::memmem::find(bytes, part.as_bytes()).is_some();
    Some(match bytes {
        [b'%', b'P', b'D', b'F', b'-', ..] => "a PDF",
        [b'{', b'\\', b'r', b't', b'f', ..] => "a rich text (RTF) document",
        [b'P', b'K', 3, 4, ..] if has("word/document") => "a Word document",
        [b'P', b'K', 3, 4, ..] if has("xl/workbook") => "an Excel workbook",
        [b'P', b'K', 3, 4, ..] if has("ppt/presentation") => "a PowerPoint presentation",
        [b'P', b'K', 3, 4, ..] if has("vnd.oasis.opendocument") => "an OpenDocument file",
        [b'P', b'K', 3, 4, ..] => "a ZIP archive",
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "a Word or other Office document",
        [0x1f, 0x8b, ..] => "a gzip archive",
        [0x89, b'P', b'N', b'G', ..] => "a PNG picture",
        [0xff, 0xd8, 0xff, ..] => "a JPEG picture",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "a GIF picture",
        // UTF-16 has such bytes too, but never so many zeros in a row.
        _ if bytes[..bytes.len().min(1024)].windows(4).any(|run| run == [0; 4]) => "binary data",
        _ => return None,
    })
}

/// Decodes UTF-8, or what a byte order mark names. Line ends are kept.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    if let Some(format) = other_format(bytes) {
        return Err(DecodeError::OtherFormat(format));
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let line_at = |at: usize| text[..at].matches('\n').count() + 1;
    // No text holds a zero byte, but UTF-16 without its mark is full of them.
    match text.find(|c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) if text[at..].starts_with('\0') => Err(DecodeError::ZeroByte(line_at(at))),
        Some(at) => Err(DecodeError::Malformed(line_at(at), encoding.name())),
        // Some editors add a second mark to a file that has one.
        None => Ok(text.trim_start_matches('\u{feff}').to_owned()),
    }
}

/// Spells out control characters, line breaks included, so that the text stays one inert line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_active)
}

/// Like [`one_line`], but keeps line feeds and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_active(c) && c != '\n' && c != '\t')
}

/// Characters that steer a terminal or reorder the text around them.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needs_it: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&needs_it) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_it(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// Cuts the text to `limit` characters, marking the cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    // A text with no more bytes than the limit needs no counting.
    match (text.len() > limit).then(|| text.char_indices().nth(limit)).flatten() {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// Gives "a, b, c and 4 more", on one line.
pub fn join_truncated(items: &[impl Display], limit: usize) -> String {
    let line = |item| one_line(&format!("{item}")).into_owned();
    let shown: Vec<_> = items.iter().take(limit).map(line).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Gives "1 test" or "2 tests".
pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a hash, without its algorithm prefix.
pub fn abbreviate(hash: &str, length: usize) -> &str {
    let digits = hash.rsplit(':').next().unwrap_or(hash);
    digits.get(..length).unwrap_or(digits)
}

/// Words as a command line that a POSIX shell reads back as the same words.
pub fn command_line(words: &[impl AsRef<str>]) -> String {
    let quote =
        |word: &str| shlex::try_quote(&one_line(word)).map(Cow::into_owned).unwrap_or_default();
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Whether the whole text has the pattern's form, in which `*` stands for any text.
pub fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let parts = Vec::from_iter(pattern.split('*').map(regex::escape));
    regex::Regex::new(&format!("(?s)^{}$", parts.join(".*"))).is_ok_and(|form| form.is_match(text))
}

/// The candidate that is the fewest edits away.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Full-width letters lie at a fixed distance from the plain ones.
    let narrow =
        |c| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
    let word = String::from_iter(word.chars().map(narrow)).to_lowercase();
    let likeness = |candidate: &str| {
        strsim::normalized_damerau_levenshtein(&word, candidate)
            + strsim::jaro_winkler(&word, candidate)
    };
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// A user's name for something as a portable file name. Different names may give the same one.
pub fn file_stem(name: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || c == '-' || c == '_' { c } else { '_' };
    name.chars().take(48).map(safe).collect()
}

/// The length of the longest run of backticks. A Markdown fence or code span must be longer.
pub fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Whether this is a Chinese character or Japanese kana. Both are written without spaces.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether the text holds the phrase, and not as a part of longer words.
pub fn has_words(text: &str, phrase: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |(at, _): (usize, &str)| {
        !text[..at].ends_with(is_word) && !text[at + phrase.len()..].starts_with(is_word)
    };
    !phrase.is_empty() && text.match_indices(phrase).any(is_whole)
}
