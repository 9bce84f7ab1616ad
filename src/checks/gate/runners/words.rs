//! Reading the numbers and names in a runner's lines.

use super::super::names::TestOutcome::{self, Failed, Passed, Skipped};
use crate::model::Counts;

/// No run has this many tests, and sums of such numbers can't overflow.
const MOST_DIGITS: usize = 12;

type Words<'a> = &'a [&'a str];

/// Splits off the number that the text starts with.
pub fn number(text: &str) -> Option<(u64, &str)> {
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    if !(1..=MOST_DIGITS).contains(&length) {
        return None;
    }
    Some((text[..length].parse().ok()?, &text[length..]))
}

/// Splits off `3 tests` or `1 test`.
pub fn number_of<'a>(noun: &str, text: &'a str) -> Option<(u64, &'a str)> {
    let (count, rest) = number(text)?;
    let rest = rest.strip_prefix(' ')?.strip_prefix(noun)?;
    Some((count, rest.strip_prefix('s').unwrap_or(rest)))
}

/// The labelled numbers of a summary.
pub struct Figures<'a>(Vec<(&'a str, u64)>);

impl<'a> Figures<'a> {
    /// Reads `2 failed, 5 passed (1 flaky) | 1 todo`. Every part must start with a number.
    pub fn leading(text: &'a str) -> Option<Self> {
        let parts = text.split([',', ';', '|', '(', ')']).map(str::trim);
        let figure = |part| number(part).map(|(count, label)| (label.trim(), count));
        let figures: Option<Vec<_>> = parts.filter(|part| !part.is_empty()).map(figure).collect();
        figures.filter(|figures| !figures.is_empty()).map(Self)
    }

    /// Reads `Failures: 2, skipped=1`. Parts of another form are passed over.
    pub fn trailing(text: &'a str) -> Self {
        let figure = |part: &'a str| {
            let (label, value) = part.split_once([':', '='])?;
            Some((label.trim(), number(value.trim())?.0))
        };
        Self(text.split(',').filter_map(figure).collect())
    }

    pub fn has(&self, labels: Words) -> bool {
        self.0.iter().any(|(label, _)| labels.contains(label))
    }

    pub fn sum(&self, labels: Words) -> u64 {
        self.0.iter().filter(|(label, _)| labels.contains(label)).map(|(_, count)| count).sum()
    }

    pub fn counts(&self, passed: Words, failed: Words, skipped: Words) -> Counts {
        let [passed, failed, skipped] = [passed, failed, skipped].map(|labels| self.sum(labels));
        Counts { passed, failed, skipped, flaky: 0 }
    }
}

/// Some summaries give the total instead of the passes.
pub fn out_of(total: u64, failed: u64, skipped: u64) -> Counts {
    Counts { passed: total.saturating_sub(failed + skipped), failed, skipped, flaky: 0 }
}

/// Reads a runner's word for a result, given its words for each outcome.
pub fn outcome_of(word: &str, passed: Words, failed: Words, skipped: Words) -> Option<TestOutcome> {
    let outcomes = [(passed, Passed), (failed, Failed), (skipped, Skipped)];
    outcomes.into_iter().find(|(words, _)| words.contains(&word)).map(|(_, outcome)| outcome)
}

/// Says whether the text is one or more of these progress marks.
pub fn is_made_of(text: &str, marks: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|mark| marks.contains(&mark))
}

pub fn starts_with_any(text: &str, starts: Words) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub fn strip_any_prefix<'a>(text: &'a str, starts: Words) -> Option<&'a str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

/// Splits off the depth of the indentation.
pub fn indented(line: &str) -> (usize, &str) {
    let text = line.trim_start_matches(' ');
    (line.len() - text.len(), text)
}

/// Matches `12ms`, `0.5 s`, `1m30s` and the like.
pub fn is_duration(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '<')
        && text.ends_with(['s', 'm', 'h'])
        && text.chars().all(|c| c.is_ascii_digit() || "<.,  hmsµnu".contains(c))
}

/// Drops a duration in round or square brackets from the end.
pub fn without_duration(text: &str) -> &str {
    let inside = text.strip_suffix([')', ']']).and_then(|text| text.rsplit_once(['(', '[']));
    inside.filter(|(_, time)| is_duration(time)).map_or(text, |(name, _)| name.trim_end())
}

/// Gives what follows `3) `.
pub fn numbered(text: &str) -> Option<&str> {
    number(text)?.1.strip_prefix(") ")
}

pub fn is_script(path: &str) -> bool {
    let suffixes = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
    path.rsplit_once('.').is_some_and(|(_, suffix)| suffixes.contains(&suffix))
}

/// Mocha reports a failure around the tests as if it were one of them.
pub fn is_hook(title: &str) -> bool {
    let hooks = ["\"before all", "\"before each", "\"after all", "\"after each"];
    let is_named = |(end, _)| hooks.iter().any(|hook| title[..end].ends_with(hook));
    title.contains('"') && title.match_indices("\" hook").any(is_named)
        || title.contains("Uncaught error outside test suite")
}
