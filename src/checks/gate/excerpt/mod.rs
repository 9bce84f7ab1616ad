//! The part of a failed gate's output that says what went wrong.

mod line_kinds;
mod passage;
mod sections;

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use bstr::ByteSlice;
use line_kinds::{is_noise, panicking_thread, tells_a_cause};
use passage::Passage;
use sections::Sections;

use super::{
    console::{Lines, visible},
    junit::FailedCase,
    names::TestOutcome,
    parsed::ParsedTests,
    runners::printed_by_go,
};
use crate::{
    model::text,
    redact::{Redactor, strip_escapes},
    rules::test_name::is_spelled_in,
};

const GAP: &str = "…";
const MOST_LINES: usize = 42;
/// Below this, a failure's lines say too little, so fewer failures are shown instead.
const FEWEST_EACH: usize = 4;
const LONGEST_LINE: usize = 240;
/// How much of the log's end is searched when no runner has marked its failures.
const SEARCHED_END: u64 = 256 * 1024;

/// Gives `None` when the log is empty. The failures of quarantined tests are left out.
pub fn of_log(log: &Path, parsed: &ParsedTests, quarantined: &[String]) -> Option<String> {
    let mut sections = Sections::new(parsed);
    if sections.has_markers() {
        read_lines(log, u64::MAX, |line| sections.read(line));
    }
    let (mut passages, failed) = (sections.finish(), parsed.names.of(TestOutcome::Failed));
    let is_about = |passage: &Passage, name: &String| is_spelled_in(name, &passage.heading);
    passages.retain(|passage| {
        let mut tests = failed.iter().filter(|name| is_about(passage, name)).peekable();
        quarantined.is_empty()
            || tests.peek().is_none()
            || tests.any(|it| !quarantined.contains(it))
    });
    let mut lines = share(passages);
    let mut end = Vec::new();
    read_lines(log, SEARCHED_END, |line| end.extend((!is_noise(line)).then(|| line.to_owned())));
    if lines.is_empty() {
        // With `--nocapture`, only its panic tells of a Rust test's failure.
        let is_failing = |thread| failed.iter().any(|name| name.rsplit(' ').next() == Some(thread));
        let panic = end.iter().position(|line| panicking_thread(line).is_some_and(is_failing));
        return render(causes_and_end(&end[panic.unwrap_or(0)..]));
    }
    // The gate may have failed for something after the tests.
    let last = if parsed.counts().is_some() { 3 } else { 6 };
    let last = end.drain(end.len().saturating_sub(last)..);
    let is_shown = |line: &String| lines.iter().any(|shown| shown.ends_with(line.trim()));
    let news: Vec<String> = last.filter(|line| !is_shown(line)).collect();
    if !news.is_empty() {
        lines.push(GAP.to_owned());
    }
    lines.extend(news);
    render(lines)
}

pub fn of_reports(
    failures: &[FailedCase],
    redactor: &Redactor,
    quarantined: &[String],
) -> Option<String> {
    let passage = |failure: &FailedCase| {
        let mut passage = Passage::new(&redactor.text(&format!("FAILED {}", failure.name)));
        let explanation = redactor.text(&failure.explanation);
        let mut seen = std::collections::HashSet::new();
        // The text usually repeats the message.
        for line in strip_escapes(explanation.as_bytes()).to_str_lossy().lines() {
            if seen.insert(line.trim()) {
                passage.add(&format!("  {}", line.trim_end()));
            }
        }
        passage
    };
    // Without messages in the report, the log says more.
    let own = failures.iter().filter(|failure| !quarantined.contains(&failure.name));
    own.clone().find(|failure| !failure.explanation.trim().is_empty())?;
    render(share(own.map(passage).collect()))
}

pub fn log_tail(log: &Path) -> String {
    let mut words = String::new();
    read_lines(log, 1024, |line| words.extend([line, "\n"]));
    words
}

/// Gives each failure an equal part of the lines, and the longer ones what the shorter leave over.
fn share(mut passages: Vec<Passage>) -> Vec<String> {
    let more = passages.len() > MOST_LINES / FEWEST_EACH;
    passages.truncate(MOST_LINES / FEWEST_EACH);
    let fits =
        |each: &usize| passages.iter().map(|it| it.len().min(*each)).sum::<usize>() <= MOST_LINES;
    let each = (FEWEST_EACH..=MOST_LINES).rev().find(fits).unwrap_or(FEWEST_EACH);
    let mut lines: Vec<String> = passages.into_iter().flat_map(|it| it.best(each)).collect();
    lines.extend(more.then(|| format!("{GAP} more failures are in the log")));
    lines
}

/// Compilers and scripts mark no failures, so this shows lines that sound like one, and the end.
fn causes_and_end(lines: &[String]) -> Vec<String> {
    let (earlier, end) = lines.split_at(lines.len().saturating_sub(MOST_LINES / 2));
    if earlier.len() <= MOST_LINES / 2 {
        return lines.to_vec();
    }
    let mut shown = Vec::new();
    let mut context = 0;
    for line in earlier {
        match context {
            _ if shown.len() == MOST_LINES / 2 => break,
            _ if tells_a_cause(line) => context = 4,
            0 => continue,
            _ => context -= 1,
        }
        shown.push(line.clone());
    }
    shown.push(GAP.to_owned());
    shown.extend_from_slice(end);
    shown
}

fn render(lines: Vec<String>) -> Option<String> {
    let shown = |line: &String| text::printable(&text::shorten(line, LONGEST_LINE)).into_owned();
    Some(lines.iter().map(shown).collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// Reads the lines in the last `length` bytes, as a terminal would show them. An excerpt is a
/// courtesy, so a log that can't be read only makes it shorter.
fn read_lines(log: &Path, length: u64, mut take: impl FnMut(&str)) {
    let Ok(mut file) = File::open(log) else { return };
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let _ = file.seek(SeekFrom::Start(size.saturating_sub(length)));
    let mut take_block = |block: &[u8]| {
        for line in block.to_str_lossy().lines() {
            let printed = printed_by_go(line);
            take(printed.as_deref().map_or_else(|| visible(line.trim_end()), str::trim_end));
        }
    };
    let (mut lines, mut buffer) = (Lines::default(), vec![0; 64 * 1024]);
    while let Ok(length @ 1..) = file.read(&mut buffer) {
        lines.push(&buffer[..length], &mut take_block);
    }
    lines.finish(&mut take_block);
}
