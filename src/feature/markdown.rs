//! The little that harness reads from Markdown, and how it writes users' text into it.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind::Fenced, Event, Parser, Tag};
use regex::Regex;

use crate::model::{Digest, text};

/// A line that is wholly bold stands in for a heading, below every real one.
const BOLD_LEVEL: usize = 7;

pub struct MarkdownLine<'a> {
    pub text: &'a str,
    /// Whether it is inside a code fence or an HTML comment.
    pub is_quoted: bool,
    pub heading_level: Option<usize>,
}

impl MarkdownLine<'_> {
    /// Gives a heading's letters in lower case, with nothing between them.
    pub fn title(&self) -> Option<String> {
        let letters = self.text.chars().filter(|c| c.is_alphabetic());
        self.heading_level.map(|_| letters.flat_map(char::to_lowercase).collect())
    }
}

/// Splits at LF, CRLF and a lone CR.
fn split(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

pub fn lines(text: &str) -> Vec<MarkdownLine<'_>> {
    let line = |text| MarkdownLine { text, is_quoted: false, heading_level: heading_level(text) };
    let mut lines: Vec<MarkdownLine> = split(text).map(line).collect();
    let source = split(text).map(for_parser).join("\n");
    let line_ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset| line_ends.partition_point(|&end| end < offset);
    let events = Parser::new(&source).into_offset_iter();
    for (event, span) in
        events.filter(|(_, at)| at.start == 0 || source[..at.start].ends_with('\n'))
    {
        let (first, last) = (line_at(span.start), line_at(span.end.saturating_sub(1)));
        let block = source[span].trim_end();
        let is_comment = block.starts_with("<!--") && (first < last || block.ends_with("-->"));
        match event {
            Event::Start(Tag::CodeBlock(Fenced(_))) => quote(&mut lines[first..=last]),
            Event::Start(Tag::HtmlBlock) if is_comment => quote(&mut lines[first..=last]),
            // The last line of such a heading is its underline.
            Event::Start(Tag::Heading { level, .. }) if first < last => {
                lines[last - 1].heading_level.get_or_insert(level as usize);
            }
            _ => {}
        }
    }
    lines
}

/// A fence or a comment counts at any depth and after any HTML tag, so the parser sees no
/// indentation, and sees tags as plain text.
fn for_parser(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with('<') && !line.contains("<!--") && !line.contains("-->") {
        "tag"
    } else {
        line
    }
}

fn quote(lines: &mut [MarkdownLine]) {
    lines.iter_mut().for_each(|line| (line.is_quoted, line.heading_level) = (true, None));
}

/// This takes more than CommonMark does: Chinese headings often have no space after the `#`.
fn heading_level(line: &str) -> Option<usize> {
    let line = line.trim();
    let hashes = line.chars().take_while(|&c| c == '#').count();
    let inside = line.trim_end_matches([':', '：']).strip_prefix("**");
    let bold = inside.and_then(|rest| rest.strip_suffix("**")).is_some_and(|t| !t.contains("**"));
    (1..=6).contains(&hashes).then_some(hashes).or(bold.then_some(BOLD_LEVEL))
}

/// Finds the first section whose title is wanted, from its heading to the next of its rank.
pub fn section(lines: &[MarkdownLine], wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    let start = lines.iter().position(|line| line.title().is_some_and(|title| wanted(&title)))?;
    let ends = |line: &MarkdownLine| {
        line.heading_level.is_some() && line.heading_level <= lines[start].heading_level
    };
    let length = lines[start + 1..].iter().position(ends);
    Some(start..length.map_or(lines.len(), |length| start + 1 + length))
}

/// Strips the marks that make a line a heading, a quotation or a list item.
pub fn without_marker(line: &str) -> &str {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:#{1,6}|> |[-*+][ \t]+|[0-9]{1,9}[.)][ \t]+|\[[ xX]\] |[ \t]+)+").unwrap()
    });
    MARKER.find(line).map_or(line, |marker| &line[marker.end()..]).trim()
}

/// Gives what each line says, free of all that a formatter or git may change.
fn all_statements(text: &str) -> Vec<String> {
    let say = |line: &str| {
        let bare = without_marker(line).replace('\\', "").replace(['*', '_', '|'], " ");
        let is_rule = bare.chars().all(|c| c.is_whitespace() || "-=:`~".contains(c));
        (!is_rule).then(|| bare.split_whitespace().join(" "))
    };
    split(text).filter_map(say).collect()
}

/// Leaves out the marks of [`kept_whole`], which an earlier release did not write.
pub fn statements(text: &str) -> Vec<String> {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("^<!-- /?[0-9a-f]{16} -->$").unwrap());
    all_statements(text).into_iter().filter(|line| !MARK.is_match(line)).collect()
}

/// Git keeps only once the first and last lines that two branches' additions share, which mixes
/// the two. Between marks of its own, each stays in one piece.
pub fn kept_whole(id: &str, block: &str) -> String {
    if block.is_empty() {
        String::new()
    } else {
        format!("\n<!-- {id} -->\n{block}\n<!-- /{id} -->\n")
    }
}

/// Events store this, so its result for a text must never change.
pub fn fingerprint(text: &str) -> String {
    format!("blake3:{}", Digest::of(all_statements(text).join(" ").as_bytes()))
}

/// Whether two texts differ only as a formatter or git would make them.
pub fn is_same(a: &str, b: &str) -> bool {
    a == b || statements(a).join(" ") == statements(b).join(" ")
}

pub fn has_same_lines(a: &str, b: &str) -> bool {
    BTreeSet::from_iter(statements(a)) == BTreeSet::from_iter(statements(b))
}

/// Makes one line that opens no link and no HTML.
pub fn inline(words: &str) -> String {
    let joined = split(words).map(str::trim).join(" ");
    text::one_line(&joined).replace('\\', "\\\\").replace('<', "\\<").replace('[', "\\[")
}

/// Puts the text, unchanged, in a fence that it can't close.
pub fn fenced(words: &str) -> String {
    let fence = "`".repeat(text::longest_backticks(words).max(2) + 1);
    format!("{fence}text\n{words}\n{fence}\n")
}

/// Finds the line end that a file already uses.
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
    fn a_fence_counts_at_any_depth_and_after_a_tag() {
        let text = "- a\n\n      ```\n      b\n      ```\n<details>\n~~~\nc\n~~~\n<!-- d --> e\n";
        let prose = lines(text).into_iter().filter(|line| !line.is_quoted).map(|line| line.text);
        assert_eq!(Vec::from_iter(prose), ["- a", "", "<details>", "<!-- d --> e"]);
    }

    #[test]
    fn headings_in_code_and_comments_are_not_headings() {
        let text = "```sh\n# One\n```\n<!--\n# Two\n-->\nThree\n---\n**Four:**\n#五\n- six\n---\n";
        let titles: Vec<String> = lines(text).iter().filter_map(MarkdownLine::title).collect();
        assert_eq!(titles, ["three", "four", "五"]);
    }
}
