//! `node --test` with its spec reporter, and the summary that its TAP reporter prints too.

use super::prelude::*;

pub const NAME: &str = "node:test";

pub const FORMAT: OutputFormat = OutputFormat {
    name: NAME,
    keywords: &["ℹ ", "✔ ", "✖ ", "▶ ", "SKIP"],
    start: start::<Spec>,
    marker: |line| {
        let text = line.trim_start();
        let ends = text.starts_with(['✔', '✖', '▶', '﹣', 'ℹ']) || line.starts_with("test at ");
        heading_or_boundary(text.starts_with('✖') && text.ends_with("ms)"), ends)
    },
};

/// The lines from `tests 3` to `duration_ms 12`. Only all of them, in order, are a summary.
#[derive(Default)]
pub struct NodeSummary(Vec<u64>);

impl NodeSummary {
    const LABELS: [&str; 8] =
        ["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo", "duration_ms"];

    /// Gives `Some` for a line of a summary, with the counts at its last.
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
pub fn note(outcome: TestOutcome, name: &str, tracker: &mut RunTracker) {
    let is_file = is_script(name) && (name.starts_with('/') || !name.contains(' '));
    match outcome {
        Failed if is_file => tracker.outside_tests(1),
        Passed if is_file => tracker.parsed.add_empty_file(name),
        _ => tracker.name(outcome, name),
    }
}

#[derive(Default)]
struct Spec {
    outline: Outline,
    summary: NodeSummary,
    saw_failure: bool,
    /// The indents of the failures in the suites that are open.
    failed_indents: Vec<usize>,
    has_suite_failed_alone: bool,
    /// Below the summary, each failure is shown again, under a line that says where it is.
    is_repeating: bool,
    is_repeat: bool,
}

impl OutputParser for Spec {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        if self.is_repeating && line.starts_with("test at ") {
            self.is_repeat = true;
            return Some(());
        }
        text.starts_with(|mark: char| !mark.is_ascii()).then_some(())?;
        match text.split_once(' ')? {
            ("ℹ", figure) if indent == 0 => {
                if let Some(counts) = self.summary.read(figure)? {
                    if self.saw_failure && (counts.failed == 0 || self.has_suite_failed_alone) {
                        tracker.broke("a suite or a hook failed");
                    }
                    tracker.finish(counts);
                    *self = Self::default();
                }
            }
            ("✖", "failing tests:") => self.is_repeating = true,
            ("▶", title) if timed(title).is_none() => self.outline.enter(indent, title),
            ("✔" | "✖" | "﹣" | "⚠" | "▶", _) => self.result(indent, text, tracker)?,
            _ => return None,
        }
        Some(())
    }
}

impl Spec {
    fn result(&mut self, indent: usize, text: &str, tracker: &mut RunTracker) -> Option<()> {
        let (mark, rest) = text.split_once(' ')?;
        let (title, directive) = timed(rest)?;
        let is_listed_again = self.is_repeating && mark == "✖" && indent == 0;
        if std::mem::take(&mut self.is_repeat) || is_listed_again {
            return Some(());
        }
        self.is_repeating = false;
        if !tracker.inside_another_run {
            tracker.begin();
        }
        let outcome = match mark {
            _ if !directive.is_empty() => Skipped,
            "✖" => Failed,
            _ => Passed,
        };
        self.saw_failure |= outcome == Failed && indent == 0;
        let has_failure_inside = self.failed_indents.last().is_some_and(|last| *last > indent);
        self.failed_indents.retain(|earlier| *earlier <= indent);
        if outcome == Failed && self.failed_indents.last() != Some(&indent) {
            self.failed_indents.push(indent);
        }
        if self.outline.closes(indent, title) {
            self.has_suite_failed_alone |= outcome == Failed && !has_failure_inside;
        } else {
            note(outcome, &self.outline.name(indent, title), tracker);
        }
        Some(())
    }
}

/// Reads `title (0.895557ms) # SKIP`. No other runner gives so many decimals.
fn timed(text: &str) -> Option<(&str, &str)> {
    let (timed, directive) = text.rsplit_once("ms)")?;
    let (title, time) = timed.rsplit_once(" (")?;
    let decimals = number(time)?.1.strip_prefix('.')?;
    let is_nodes = decimals.len() >= 3 && (directive.is_empty() || directive.starts_with(" # "));
    is_nodes.then_some((title, directive))
}
