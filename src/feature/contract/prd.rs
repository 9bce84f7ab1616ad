//! Finds the requirements and the "Overview delta" section in a contract's Markdown.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    rc::Rc,
};

use itertools::Itertools;

use super::label::lookalike;
pub use super::label::{label, labels, leading_label};
use crate::feature::{
    files::PRD,
    json::NameList,
    markdown::{self, MarkdownLine},
};

const MAX_GAPS_LISTED: usize = 100;
const MAX_UNREAD_LISTED: usize = 10;
const MAX_PASSAGE_LINES: usize = 200;

/// Reads a name such as `REQ-3`, `req-03`, `3` or `REQ-3, REQ-4`.
pub fn numbers_named(name: &str) -> Vec<u32> {
    name.parse().into_iter().chain(labels(name).into_iter().map(|(number, _)| number)).collect()
}

pub fn numbers_in(names: &NameList) -> impl Iterator<Item = u32> {
    names.0.iter().flat_map(|name| numbers_named(name))
}

/// Finds every number that the PRD mentions outside code and comments, with its passage.
pub fn requirements(prd: &str) -> BTreeMap<u32, Rc<str>> {
    let lines = markdown::lines(prd);
    let prose = || lines.iter().enumerate().filter(|(_, line)| !line.is_quoted);
    let defined = prose().filter_map(|(index, line)| Some((leading_label(line.text)?, index)));
    let mentioned = prose().flat_map(|(index, line)| {
        labels(line.text).into_iter().map(move |(number, _)| (number, index))
    });
    // The numbers of one line share its passage, however many they are.
    let (mut found, mut passages) = (BTreeMap::new(), HashMap::<usize, Rc<str>>::new());
    for (number, index) in defined.chain(mentioned) {
        let read = || passage(&lines[index..]).into();
        found.entry(number).or_insert_with(|| passages.entry(index).or_insert_with(read).clone());
    }
    found
}

/// A passage is the line that defines a requirement, and those that continue it.
fn passage(lines: &[MarkdownLine]) -> String {
    let rest = lines[1..].iter().take(MAX_PASSAGE_LINES);
    let rest = rest.take_while(|l| l.heading_level.is_none() && leading_label(l.text).is_none());
    let mut texts = lines[..1].iter().chain(rest).map(|line| markdown::without_marker(line.text));
    texts.join("\n").trim().to_owned()
}

pub fn overview_delta(lines: &[MarkdownLine]) -> Option<Range<usize>> {
    let subjects = ["overview", "概览", "概覽", "总览", "總覽", "概述"];
    let changes = ["delta", "增量", "变化", "變化", "变更", "變更"];
    let titles = subjects.iter().cartesian_product(changes).map(|(a, b)| format!("{a}{b}"));
    markdown::section(lines, |found| titles.clone().any(|title| found.contains(&title)))
}

/// Sentences about lines that seem to hold a requirement which [`requirements`] does not find.
#[derive(Default)]
pub struct Unread {
    pub certain: Vec<String>,
    pub possible: Vec<String>,
}

pub fn unread(prd: &str) -> Unread {
    let (known, mut unread) = (requirements(prd), Unread::default());
    for (place, line) in (1..).zip(markdown::lines(prd)) {
        let tell = |written: &str, why: &str| {
            format!("{PRD}, line {place}: {written} counts as no requirement{why}")
        };
        if line.is_quoted {
            let hidden = leading_label(line.text).filter(|number| !known.contains_key(number));
            let why = ", since it is in a code block or a comment; if it is one, move it out";
            unread.possible.extend(hidden.map(|number| tell(&label(number), why)));
        } else if let Some(found) = lookalike(line.text) {
            let list = if found.is_certain { &mut unread.certain } else { &mut unread.possible };
            list.push(tell(found.written, "; to make it one, start the line with a new REQ-n"));
        }
    }
    for list in [&mut unread.certain, &mut unread.possible] {
        if list.len() > MAX_UNREAD_LISTED {
            let more = list.drain(MAX_UNREAD_LISTED - 1..).count();
            list.push(format!("{PRD} has {more} more such lines"));
        }
    }
    unread
}

/// What is amiss with a PRD's numbers.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Numbering {
    pub requirements: usize,
    /// These numbers are skipped.
    pub gaps: Vec<String>,
    /// These numbers start more than one line.
    pub duplicates: Vec<String>,
}

pub fn numbering(prd: &str) -> Numbering {
    let found = requirements(prd);
    let skipped = (1..*found.keys().last().unwrap_or(&0)).filter(|n| !found.contains_key(n));
    let prose = markdown::lines(prd).into_iter().filter(|line| !line.is_quoted);
    let repeated = prose.filter_map(|line| leading_label(line.text)).duplicates().sorted();
    Numbering {
        requirements: found.len(),
        gaps: skipped.take(MAX_GAPS_LISTED).map(label).collect(),
        duplicates: repeated.map(label).collect(),
    }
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
