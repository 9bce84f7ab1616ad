//! The kinds of line that pytest prints.

use super::super::words::{Figures, is_made_of, number, number_of};

const RESULTS: [&str; 7] = ["PASSED", "FAILED", "ERROR", "SKIPPED", "XFAIL", "XPASS", "RERUN"];

pub enum SummaryLine<'a> {
    Run(Figures<'a>),
    /// `--collect-only` prints this.
    Listing,
}

impl<'a> SummaryLine<'a> {
    /// Reads `2 failed, 5 passed in 0.07s`, in a banner or bare.
    pub fn of(line: &'a str) -> Option<Self> {
        line.starts_with(|c: char| c.is_ascii_digit() || c == '=' || c == 'n').then_some(())?;
        let (text, time) = banner(line).unwrap_or(line).rsplit_once(" in ")?;
        let time = time.split(" (").next()?;
        let seconds = time.strip_suffix(" seconds").or(time.strip_suffix('s'))?;
        seconds.parse::<f64>().ok()?;
        if text.contains(" collected") {
            return Some(Self::Listing);
        }
        Figures::leading(if text == "no tests ran" { "0 tests ran" } else { text }).map(Self::Run)
    }
}

/// A progress line looks like `test_cart.py ..F.   [ 40%]`
pub struct ProgressLine<'a> {
    pub marks: &'a str,
    /// A line without one goes on with the file before it.
    pub file: Option<&'a str>,
    pub is_complete: bool,
}

impl<'a> ProgressLine<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let (text, share) = line.strip_suffix(']')?.rsplit_once(" [")?;
        let (done, rest) = number(share.trim_start())?;
        let all = if rest == "%" { 100 } else { number(rest.strip_prefix('/')?)?.0 };
        let marks = text.trim_end().rsplit(' ').next()?;
        let file = text.trim_end().rsplit_once(' ').map(|(file, _)| file);
        let are_marks = is_made_of(marks, b".FEsxXRuy,-");
        are_marks.then_some(Self { marks, file, is_complete: done == all })
    }
}

pub fn banner(line: &str) -> Option<&str> {
    let title = line.strip_prefix('=')?.strip_suffix('=')?.trim_matches('=');
    title.strip_prefix(' ')?.strip_suffix(' ')
}

/// Matches `____ test_totals ____`, but not the `_ _ _` between a traceback's frames.
pub fn is_heading(line: &str) -> bool {
    line.starts_with('_')
        && line.ends_with('_')
        && line.trim_matches(['_', ' ']).len() > 1
        && line.trim_start_matches('_').starts_with(' ')
}

/// Reads the number of tests that will run.
pub fn collected(line: &str) -> Option<u64> {
    if let Some((_, items)) = line.split_once(" workers [").or(line.split_once(" worker [")) {
        return Some(number_of("item", items)?.0);
    }
    let items = line.trim_start_matches("collecting ... ").strip_prefix("collected ")?;
    let (all, rest) = number_of("item", items)?;
    let selected = rest.strip_suffix(" selected").and_then(|rest| number(rest.rsplit(' ').next()?));
    Some(selected.map_or(all, |(selected, _)| selected))
}

/// Reads the word and the test in `id PASSED`, in xdist's `[gw0] [ 10%] PASSED id`, and in the short
/// summary's `FAILED id - message`.
pub fn result(line: &str) -> Option<(&str, &str)> {
    let mut line = line;
    if line.starts_with("[gw") {
        while let Some((_, rest)) = line.strip_prefix('[').and_then(|it| it.split_once("] ")) {
            line = rest;
        }
    }
    let (first, rest) = line.split_once(' ')?;
    if RESULTS.contains(&first) {
        return Some((first, &rest[..id_length(rest)]));
    }
    first.contains("::").then_some(())?;
    let (id, rest) = line.split_at(id_length(line));
    // `-vv` says where an inherited test is defined.
    Some((rest.split(' ').take(4).find(|word| RESULTS.contains(word))?, id))
}

/// Only an id's parameters may hold spaces.
fn id_length(text: &str) -> usize {
    let word = text.find(' ').unwrap_or(text.len());
    if !text[..word].contains('[') {
        return word;
    }
    let follows = |rest: &str| {
        let word = rest.strip_prefix(' ').and_then(|rest| rest.split(' ').next());
        rest.is_empty() || word.is_some_and(|it| RESULTS.contains(&it) || it == "-" || it == "<-")
    };
    let mut ends = text.match_indices(']').map(|(at, _)| at + 1);
    ends.find(|end| follows(&text[*end..])).unwrap_or(word)
}
