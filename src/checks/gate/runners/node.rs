//! `node --test` with its spec reporter, and the summary that its TAP reporter prints too.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner,
    outline::Outline,
    start,
    words::{indented, is_script, number},
};
use crate::model::Counts;

pub const NAME: &str = "node:test";

pub const KIND: Kind = Kind {
    name: NAME,
    markers: &["ℹ ", "✔ ", "✖ ", "▶ ", "SKIP"],
    start: start::<Spec>,
    cue: |line| {
        let text = line.trim_start();
        let is_result =
            text.starts_with(['✔', '✖', '▶', '﹣', 'ℹ']) || line.starts_with("test at ");
        Cue::of(text.starts_with('✖') && text.ends_with("ms)"), is_result)
    },
};

/// The lines from `tests 3` to `duration_ms 12`. Only all of them, in order, are a summary.
#[derive(Default)]
pub struct Summary(Vec<u64>);

impl Summary {
    const LABELS: [&str; 8] =
        ["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo", "duration_ms"];

    /// `Some` for a line of a summary, with the counts at its last.
    pub fn read(&mut self, text: &str) -> Option<Option<Counts>> {
        let (label, value) = text.split_once(' ')?;
        let (value, _) = number(value)?;
        let position = Self::LABELS.iter().position(|known| *known == label)?;
        match (position, self.0.len()) {
            (0, _) => self.0 = vec![value],
            // Node.js before 18.16 has no line for suites.
            (2, 1) => self.0.extend([0, value]),
            (_, next) if next == position => self.0.push(value),
            _ => self.0.clear(),
        }
        let [_, _, passed, failed, cancelled, skipped, todo, _] = self.0[..] else {
            return Some(None);
        };
        self.0.clear();
        Some(Some(Counts { passed, failed: failed + cancelled, skipped: skipped + todo, flaky: 0 }))
    }
}

/// A file stands in as a test when it has none, or fails outside them.
pub fn note(outcome: Outcome, name: &str, record: &mut Record) {
    let is_file = is_script(name) && (name.starts_with('/') || !name.contains(' '));
    match outcome {
        Outcome::Failed if is_file => record.outside_tests(1),
        Outcome::Passed if is_file => {
            record.tally.empty_files += 1;
            record.tally.advice = Some("node:test counted a file with no tests as a passing test");
        }
        _ => record.name(outcome, name),
    }
}

#[derive(Default)]
struct Spec {
    outline: Outline,
    summary: Summary,
    saw_failure: bool,
    /// Below the summary, each failure is shown again, under a line that says where it is.
    is_repeating: bool,
    is_repeat: bool,
}

impl Runner for Spec {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        let (indent, text) = indented(line);
        if self.is_repeating && line.starts_with("test at ") {
            self.is_repeat = true;
            return Some(());
        }
        text.starts_with(|mark: char| !mark.is_ascii()).then_some(())?;
        match text.split_once(' ')? {
            ("ℹ", figure) if indent == 0 => {
                if let Some(counts) = self.summary.read(figure)? {
                    if self.saw_failure && counts.failed == 0 {
                        record.broke("a suite or a hook failed");
                    }
                    record.finish(counts);
                    *self = Self::default();
                }
            }
            ("✖", "failing tests:") => self.is_repeating = true,
            ("▶", title) if timed(title).is_none() => self.outline.enter(indent, title),
            (mark @ ("✔" | "✖" | "﹣" | "⚠" | "▶"), rest) => {
                self.result(mark, indent, rest, record)?;
            }
            _ => return None,
        }
        Some(())
    }
}

impl Spec {
    fn result(&mut self, mark: &str, indent: usize, text: &str, record: &mut Record) -> Option<()> {
        let (title, directive) = timed(text)?;
        if std::mem::take(&mut self.is_repeat) || (self.is_repeating && mark == "✖" && indent == 0)
        {
            return Some(());
        }
        self.is_repeating = false;
        if !record.inside_another_run {
            record.begin();
        }
        let outcome = match mark {
            _ if !directive.is_empty() => Outcome::Skipped,
            "✖" => Outcome::Failed,
            _ => Outcome::Passed,
        };
        self.saw_failure |= outcome == Outcome::Failed && indent == 0;
        if !self.outline.closes(indent, title) {
            note(outcome, &self.outline.name(indent, title), record);
        }
        Some(())
    }
}

/// `title (0.895557ms) # SKIP`. No other runner gives so many decimals.
fn timed(text: &str) -> Option<(&str, &str)> {
    let (timed, directive) = text.rsplit_once("ms)")?;
    let (title, time) = timed.rsplit_once(" (")?;
    let decimals = number(time)?.1.strip_prefix('.')?;
    let is_nodes = decimals.len() >= 3 && (directive.is_empty() || directive.starts_with(" # "));
    is_nodes.then_some((title, directive))
}
