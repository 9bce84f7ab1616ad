//! Finds the requirements and the "Overview delta" section in a contract's Markdown.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use regex::Regex;

use crate::feature::markdown::{self, Line};

pub fn label(number: u32) -> String {
    format!("REQ-{number}")
}

/// Every `REQ-n` in a line, with its place.
pub(super) fn labels(line: &str) -> Vec<(u32, Range<usize>)> {
    static LABEL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[Rr][Ee][Qq]\\?[-‐‑–－_]([0-9]{1,6})").unwrap());
    let found = LABEL.captures_iter(line).filter_map(|found| {
        let whole = found.get(0)?.range();
        let inside_word = line[..whole.start].ends_with(|c: char| c.is_ascii_alphanumeric());
        Some((found[1].parse().ok().filter(|_| !inside_word)?, whole))
    });
    found.collect()
}

/// The number that a line defines: one with no word before it.
pub(super) fn leading_label(line: &str) -> Option<u32> {
    let bare = markdown::without_marker(line);
    let (number, place) = labels(bare).into_iter().next()?;
    (!bare[..place.start].contains(char::is_alphabetic)).then_some(number)
}

pub fn defines_requirement(line: &str) -> bool {
    leading_label(line).is_some()
}

/// What `REQ-3`, `req-03`, `3` or `REQ-3, REQ-4` names.
pub(super) fn numbers_named(name: &str) -> Vec<u32> {
    name.parse().into_iter().chain(labels(name).into_iter().map(|(number, _)| number)).collect()
}

/// Every number that the PRD mentions outside code and comments, with its passage.
pub fn requirements(prd: &str) -> BTreeMap<u32, String> {
    let lines = markdown::lines(prd);
    let prose = || lines.iter().enumerate().filter(|(_, line)| !line.quoted);
    let defined = prose().filter_map(|(index, line)| Some((leading_label(line.text)?, index)));
    let mentioned = prose().flat_map(|(index, line)| {
        labels(line.text).into_iter().map(move |(number, _)| (number, index))
    });
    let mut found = BTreeMap::new();
    for (number, index) in defined.chain(mentioned) {
        found.entry(number).or_insert_with(|| passage(&lines[index..]));
    }
    found
}

/// The line that defines a requirement, and those that continue it.
fn passage(lines: &[Line]) -> String {
    const MAX_LINES: usize = 200;
    let continues =
        |line: &&Line| line.heading_level.is_none() && leading_label(line.text).is_none();
    let whole = lines[..1].iter().chain(lines[1..].iter().take(MAX_LINES).take_while(continues));
    let texts: Vec<&str> = whole.map(|line| markdown::without_marker(line.text)).collect();
    texts.join("\n").trim().to_owned()
}

pub fn overview_delta(lines: &[Line]) -> Option<Range<usize>> {
    let subjects = ["overview", "概览", "概覽", "总览", "總覽", "概述"];
    let changes = ["delta", "增量", "变化", "變化", "变更", "變更"];
    markdown::section(lines, |title| {
        subjects
            .iter()
            .any(|subject| changes.iter().any(|c| title.contains(&format!("{subject}{c}"))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requirements_are_found_however_they_are_laid_out() {
        let prd = "### REQ-1 A\n- **REQ-2**: b\n| REQ-03 | c |\n导出req-4。\n_REQ-5_\nPREREQ-6\n```\nREQ-7\n```\n";
        assert_eq!(requirements(prd).into_keys().collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    }
}
