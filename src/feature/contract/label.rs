//! Reads a requirement's number, however it is typed, and finds those that can't be read.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::feature::markdown;

const REQ: &str = "[RrＲｒ][EeＥｅ][QqＱｑ]";
/// These may stand between the letters and the number, Markdown's emphasis and escapes among them.
const GAP: &str = r"[\p{Pd}\p{Zs}\p{Cf}\t−_＿.．:：#＃*`\\]";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub fn label(number: u32) -> String {
    format!("REQ-{number}")
}

/// Finds every `REQ-n` in a line, with its place.
pub fn labels(line: &str) -> Vec<(u32, Range<usize>)> {
    static LABEL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("({REQ})({GAP}{{0,5}})([0-9０-９]+)")));
    static HYPHEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\\?[-‐‑–－_]$"));
    let first_word = line.find(char::is_alphabetic);
    let found = LABEL.captures_iter(line).filter_map(|found| {
        let whole = found.get(0)?.range();
        let inside_word = line[..whole.start].ends_with(|c: char| c.is_ascii_alphanumeric());
        // In the middle of a sentence, "a req 3 times" is no label.
        let is_meant = HYPHEN.is_match(&found[2])
            || !found[1].contains(char::is_lowercase)
            || first_word == Some(whole.start);
        // Digits of either width have their value in the last four bits.
        let digits = found[3].chars().map(|digit| u32::from(digit) & 0xf);
        let is_label = is_meant && !inside_word && digits.clone().count() <= 6;
        is_label.then(|| (digits.fold(0, |number, digit| number * 10 + digit), whole))
    });
    found.collect()
}

/// A line defines the number that has no word before it.
pub fn leading_label(line: &str) -> Option<u32> {
    let bare = markdown::without_marker(line);
    let (number, place) = labels(bare).into_iter().next()?;
    (!bare[..place.start].contains(char::is_alphabetic)).then_some(number)
}

/// What looks like a requirement's number, and is not read as one.
pub struct Lookalike<'a> {
    pub written: &'a str,
    /// Whether it can hardly be anything else: it starts its line, with the right letters.
    pub is_certain: bool,
}

/// A line that defines a readable number has none, so that inserting one settles it.
pub fn lookalike(line: &str) -> Option<Lookalike<'_>> {
    static OURS: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"[\p{N}一二三四五六七八九十]+";
        pattern(&format!(r"{REQ}(?:[\p{{Pd}}_＿\\]+\p{{L}}{{0,12}}?){{1,4}}{number}"))
    });
    static OTHERS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r"^(?:(?i:requirement)|需求|N?FR|RE?Q|R){GAP}{{0,3}}\p{{N}}+"))
    });
    if leading_label(line).is_some() {
        return None;
    }
    let words = markdown::without_marker(line).trim_start_matches(|c: char| !c.is_alphabetic());
    let is_unread = |found: &regex::Match| {
        !words[..found.start()].ends_with(|c: char| c.is_ascii_alphanumeric())
            && labels(found.as_str()).is_empty()
    };
    match OURS.find_iter(words).find(is_unread) {
        Some(found) => Some(Lookalike { written: found.as_str(), is_certain: found.start() == 0 }),
        None => {
            let found = OTHERS.find(words).filter(|_| labels(line).is_empty())?;
            Some(Lookalike { written: found.as_str(), is_certain: false })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_or_named_however_it_is_typed() {
        for line in [
            "REQ-13",
            "- REQ 13 c",
            "REQ13",
            "ＲＥＱ－１３",
            "Req. 13: c",
            "REQ #13",
            "REQ — 13",
            "**REQ**-13",
            "REQ\u{a0}13",
            "REQ-\u{200b}013",
            "as REQ 13 says",
            "见req_13。",
        ] {
            assert_eq!(Vec::from_iter(labels(line).into_iter().map(|it| it.0)), [13], "{line}");
            assert!(lookalike(line).is_none(), "{line}");
        }
        for (line, written, is_certain) in [
            ("- **REQ-AUTH-5** e", "REQ-AUTH-5", true),
            ("| REQ-F01 | after REQ-2 |", "REQ-F01", true),
            ("REQ-20270101 e", "REQ-20270101", true),
            ("REQ-三 导出", "REQ-三", true),
            ("Log in (REQ_UI_2)", "REQ_UI_2", false),
            ("## Requirement 4", "Requirement 4", false),
            ("1. 需求3：导出", "需求3", false),
            ("NFR-2 It is quick", "NFR-2", false),
        ] {
            let found = lookalike(line).map(|it| (it.written, it.is_certain));
            assert_eq!(found, Some((written, is_certain)), "{line}");
        }
        for line in ["Send the req 3 times", "| REQ-ID | 5 |", "PREREQ-A-6", "Required: 2", "REQ-n"]
        {
            assert!(labels(line).is_empty() && lookalike(line).is_none(), "{line}");
        }
        assert!(lookalike("REQ-5 REQ-AUTH-5 e").is_none());
    }
}
