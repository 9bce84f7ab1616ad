//! `meson test`, which `ninja test` runs too.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "meson",
    keywords: &[
        " OK  ",
        "FAIL",
        "SKIP",
        "PASS",
        "TIMEOUT  ",
        " RUNNING",
        " ERROR     ",
        "Ok:  ",
        "No test",
        "No suitable",
    ],
    start: start::<Meson>,
    marker: |line| match result(line) {
        _ if line == REPEATS => Some(FailureMarker::Harmless),
        Some(result) => heading_or_boundary(result.outcome == Failed, true),
        None => figure(line).map(|_| FailureMarker::Boundary),
    },
};

const REPEATS: &str = "Summary of Failures:";
const VERDICT_WIDTH: usize = "UNEXPECTEDPASS".len();

#[derive(Default)]
struct Meson {
    planned: u64,
    /// With `-v`, a test's command and output follow the line that says it has started.
    is_below_start: bool,
    /// The figures so far. Newer versions leave out most of those that are zero.
    summary: Option<Counts>,
    has_failure_figure: bool,
}

struct ResultLine<'a> {
    planned: u64,
    name: &'a str,
    outcome: TestOutcome,
}

impl OutputParser for Meson {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let is_below_start = std::mem::replace(&mut self.is_below_start, is_start(line));
        if is_below_start && line.starts_with(">>> ") && !tracker.inside_another_run {
            tracker.begin();
            tracker.quoting = true;
        } else if self.is_below_start {
            return Some(());
        } else if let Some(result) = result(line) {
            (tracker.is_open() || !tracker.inside_another_run).then_some(())?;
            self.planned = result.planned;
            tracker.begin();
            // `--print-errorlogs` and `-v` show the summaries of the programs that the tests ran.
            tracker.quoting = true;
            tracker.name(result.outcome, result.name);
        } else if let Some((label, tests)) = figure(line) {
            self.figure(label, tests)?;
        } else if line.starts_with("Full log written to ") {
            self.conclude(tracker)?;
        } else {
            let is_empty = matches!(line, "No tests defined." | "No suitable tests defined.");
            (is_empty && !tracker.is_open()).then(|| tracker.found_no_tests())?;
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if tracker.is_open() {
            self.conclude(tracker);
        }
    }
}

impl Meson {
    fn figure(&mut self, label: &str, tests: u64) -> Option<()> {
        if label == "Ok" {
            (self.summary, self.has_failure_figure) = (Some(Counts::default()), false);
        }
        self.has_failure_figure |= label == "Fail";
        let counts = self.summary.as_mut()?;
        let count = match label {
            "Ok" => &mut counts.passed,
            "Fail" | "Unexpected Pass" | "Timeout" => &mut counts.failed,
            _ => &mut counts.skipped,
        };
        *count = count.saturating_add(tests);
        Some(())
    }

    fn conclude(&mut self, tracker: &mut RunTracker) -> Option<()> {
        let counts = self.summary.filter(|_| self.has_failure_figure)?;
        if counts.failed > 0 && total(counts) < self.planned {
            tracker.broke("Meson stopped before its last test");
        }
        tracker.report(counts, tracker.is_open() || !tracker.inside_another_run);
        *self = Self::default();
        Some(())
    }
}

/// Reads ` 3/10 shop:cart / adds   FAIL   0.09s   exit status 1`.
fn result(line: &str) -> Option<ResultLine<'_>> {
    let (planned, rest) = number(number(line.trim_start())?.1.strip_prefix('/')?)?;
    let rest = rest.strip_prefix(' ')?;
    let is_time = |word: &str| word.contains('.') && is_duration(word);
    let verdict_before = |(at, gap): (usize, &str)| {
        rest[at + gap.len()..].split(' ').next().filter(|word| is_time(word))?;
        let (name, word) = rest[..at].trim_end().rsplit_once(' ')?;
        let failed = ["FAIL", "ERROR", "TIMEOUT", "INTERRUPT", "UNEXPECTEDPASS"];
        let outcome = outcome_of(word, &["OK"], &failed, &["SKIP", "EXPECTEDFAIL", "IGNORED"])?;
        // Each verdict is padded to the width of the longest.
        let width = at - name.len() - 1;
        (width >= VERDICT_WIDTH).then(|| ResultLine { planned, name: name.trim_end(), outcome })
    };
    rest.match_indices(' ').find_map(verdict_before)
}

fn is_start(line: &str) -> bool {
    line.ends_with(" RUNNING") && number(line.trim_start()).is_some_and(|it| it.1.starts_with('/'))
}

/// Reads `Expected Fail:      0`.
fn figure(line: &str) -> Option<(&str, u64)> {
    let labels =
        ["Ok", "Expected Fail", "Fail", "Unexpected Pass", "Skipped", "Ignored", "Timeout"];
    let label = labels.into_iter().find(|label| line.starts_with(label))?;
    let (tests, rest) = number(line[label.len()..].strip_prefix(":  ")?.trim_start())?;
    rest.is_empty().then_some((label, tests))
}
