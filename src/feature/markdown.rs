//! The little that harness reads from Markdown, and how it writes users' text into it.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::model::text;

/// A line that is wholly bold stands in for a heading, below every real one.
const BOLD_LEVEL: usize = 7;

pub struct Line<'a> {
    pub text: &'a str,
    /// Inside a code fence or an HTML comment.
    pub quoted: bool,
    pub heading_level: Option<usize>,
}

impl Line<'_> {
    /// A heading's letters in lower case, with nothing between them.
    pub fn title(&self) -> Option<String> {
        let letters = self.text.chars().filter(|c| c.is_alphabetic());
        self.heading_level.map(|_| letters.flat_map(char::to_lowercase).collect())
    }
}

/// Splits at LF, CRLF and a lone CR.
fn split(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    let mut closer: Option<&str> = None;
    for text in split(text) {
        let trimmed = text.trim();
        if let Some(end) = closer {
            if trimmed.starts_with(end) || (end == "-->" && trimmed.contains(end)) {
                closer = None;
            }
            lines.push(Line { text, quoted: true, heading_level: None });
            continue;
        }
        let fence = &trimmed[..trimmed.len() - trimmed.trim_start_matches(['`', '~']).len()];
        let comment = trimmed.starts_with("<!--");
        if fence.len() >= 3 && !trimmed[fence.len()..].contains('`') {
            closer = Some(fence);
        } else if comment && !trimmed.contains("-->") {
            closer = Some("-->");
        }
        let quoted = closer.is_some() || (comment && trimmed.ends_with("-->"));
        if let Some(level) = underline_level(trimmed)
            && let Some(above) = lines.last_mut()
            && !above.quoted
            && !above.text.trim().is_empty()
            && without_marker(above.text) == above.text.trim()
        {
            above.heading_level.get_or_insert(level);
        }
        lines.push(Line {
            text,
            quoted,
            heading_level: heading_level(trimmed).filter(|_| !quoted),
        });
    }
    lines
}

fn underline_level(line: &str) -> Option<usize> {
    let made_of = |mark| line.len() >= 2 && line.chars().all(|c| c == mark);
    made_of('=').then_some(1).or(made_of('-').then_some(2))
}

fn heading_level(line: &str) -> Option<usize> {
    let hashes = line.chars().take_while(|&c| c == '#').count();
    let inside = line.trim_end_matches([':', '：']).strip_prefix("**");
    let bold = inside.and_then(|rest| rest.strip_suffix("**")).is_some_and(|t| !t.contains("**"));
    (1..=6).contains(&hashes).then_some(hashes).or(bold.then_some(BOLD_LEVEL))
}

/// The first section whose title is wanted, from its heading to the next of its rank.
pub fn section(lines: &[Line], wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    let start = lines.iter().position(|line| line.title().is_some_and(|title| wanted(&title)))?;
    let ends = |line: &Line| {
        line.heading_level.is_some() && line.heading_level <= lines[start].heading_level
    };
    let length = lines[start + 1..].iter().position(ends);
    Some(start..length.map_or(lines.len(), |length| start + 1 + length))
}

/// The line without the marks that make it a heading, a quotation or a list item.
pub fn without_marker(line: &str) -> &str {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:#{1,6}|> |[-*+][ \t]+|[0-9]{1,9}[.)][ \t]+|\[[ xX]\] |[ \t]+)+").unwrap()
    });
    MARKER.find(line).map_or(line, |marker| &line[marker.end()..]).trim()
}

/// What each line says, free of all that a formatter or git may change. Empty lines are left out.
pub fn statements(text: &str) -> Vec<String> {
    let say = |line: &str| {
        let bare = without_marker(line).replace('\\', "").replace(['*', '_', '|'], " ");
        let is_rule = bare.chars().all(|c| c.is_whitespace() || "-=:`~".contains(c));
        (!is_rule).then(|| bare.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    split(text).filter_map(say).collect()
}

/// Stored in events, so its result for a text must never change.
pub fn fingerprint(text: &str) -> String {
    format!("blake3:{}", blake3::hash(statements(text).join(" ").as_bytes()))
}

/// Whether a file still says what harness wrote. After a merge, git may have left its lines in
/// another order than harness would.
pub fn says_the_same(found: &str, expected: &str, merged: bool) -> bool {
    let sorted = |text| statements(text).into_iter().collect::<std::collections::BTreeSet<_>>();
    fingerprint(found) == fingerprint(expected) || (merged && sorted(found) == sorted(expected))
}

/// One line that opens no link and no HTML.
pub fn inline(words: &str) -> String {
    let joined = split(words).map(str::trim).collect::<Vec<_>>().join(" ");
    text::one_line(&joined).replace('\\', "\\\\").replace('<', "\\<").replace('[', "\\[")
}

/// The text unchanged, in a fence that it can't close.
pub fn fenced(words: &str) -> String {
    let longest = words.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{words}\n{fence}\n")
}

/// The line end that a file already uses.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingerprint_survives_a_formatter_and_not_an_edit() {
        let written = "Title\n=====\n* a *b* c_d\n\n|x|y|\n|-|-|\n|1|2|\n";
        let formatted = "# Title\r\n\r\n- a _b_ c\\_d\r\n\r\n| x   | y   |\r\n| --- | --- |\r\n| 1   | 2   |\r\n";
        assert_eq!(fingerprint(written), fingerprint(formatted));
        assert_ne!(fingerprint("at most 1.5 s"), fingerprint("at most 15 s"));
        assert_ne!(fingerprint("below -5"), fingerprint("below 5"));
    }

    #[test]
    fn headings_in_code_and_comments_are_not_headings() {
        let text = "```sh\n# One\n```\n<!--\n# Two\n-->\nThree\n---\n**Four:**\n#五\n- six\n---\n";
        let titles: Vec<String> = lines(text).iter().filter_map(Line::title).collect();
        assert_eq!(titles, ["three", "four", "五"]);
    }
}
