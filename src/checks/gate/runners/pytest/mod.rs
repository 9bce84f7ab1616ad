//! pytest, with xdist and rerunfailures.

mod files;
mod lines;

use files::FileProgress;
use lines::{ProgressLine, SummaryLine, banner, is_heading};

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "pytest",
    keywords: &[
        "= test s", "= short", "0%]\n", "0%]\r", "0 pass", "0 fail", "0 skip", "0 desel",
        "no test", "PASS", "FAIL", "SKIP", "--- ",
    ],
    start: start::<Pytest>,
    marker: |line| {
        let ends = banner(line).is_some() || SummaryLine::of(line).is_some();
        heading_or_boundary(is_heading(line), ends)
    },
};

const SESSION_START: &str = "= test session starts =";
const REPLACED: &str = "a plugin replaced pytest's summary: declare a `junit` report";
const LOUDER: &str = "pytest printed no summary: drop one -q, or declare a `junit` report";

/// This is the state of one session.
#[derive(Default)]
struct Pytest {
    has_header: bool,
    collected: Option<u64>,
    /// The results in the progress lines, which is all that `-q` gives before its summary.
    results: u64,
    files: FileProgress,
    reached_the_end: bool,
    saw_failure: bool,
    /// The short summary has begun, after which no test's output is shown.
    is_closing: bool,
    is_verbose: bool,
    /// These are sessions that a test started, as `pytester` does.
    nested: u32,
    uses_pytester: bool,
    rerun_mark: bool,
    rerun_names: Vec<String>,
    flaky: u64,
    load_errors: u64,
    second_errors: u64,
}

impl OutputParser for Pytest {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(summary) = SummaryLine::of(line) {
            self.summary(&summary, tracker);
        } else if let Some(title) = banner(line) {
            self.section(title, tracker)?;
        } else if tracker.is_open() && line.ends_with('=') && line.contains(SESSION_START) {
            // With `-s`, it follows the outer session's progress on one line.
            self.nested += 1;
        } else if self.nested > 0 {
            self.uses_pytester |= line.starts_with("rootdir: ") && line.contains("/pytest-of-");
            return None;
        } else if tracker.is_open() && line.starts_with("-") && line.contains("- Captured ") {
            tracker.quoting = true;
        } else if tracker.is_open() && is_heading(line) {
            self.second_errors += u64::from(line.contains(" ERROR at teardown of "));
        } else if tracker.quoting {
            return None;
        } else if let Some((word, name)) = lines::result(line) {
            self.result(word, name, tracker)?;
        } else if let Some(progress) = ProgressLine::of(line) {
            self.progress(&progress, tracker)?;
        } else {
            tracker.is_open().then(|| self.notice(line, tracker))??;
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if tracker.is_open() && self.saw_failure && !tracker.has_offer() {
            tracker.broke("pytest showed a failing test");
        }
        if tracker.is_open() && !tracker.has_offer() && self.is_silent() {
            tracker.finish_uncounted(LOUDER);
        }
        tracker.end();
        *self = Self::default();
    }
}

impl Pytest {
    /// `-qq` leaves out the summary.
    fn is_silent(&self) -> bool {
        !self.has_header && self.reached_the_end
    }

    fn section(&mut self, title: &str, tracker: &mut RunTracker) -> Option<()> {
        let is_under_way = tracker.is_open() && !tracker.has_offer() && !self.is_silent();
        match title {
            "test session starts" if tracker.quoting || is_under_way => self.nested += 1,
            "test session starts" => {
                self.end(tracker);
                tracker.begin();
                self.has_header = true;
            }
            _ if self.nested > 0 => {}
            "short test summary info" => {
                tracker.begin();
                (tracker.quoting, self.is_closing) = (false, true);
            }
            "FAILURES" | "ERRORS" if tracker.is_open() => self.saw_failure = true,
            // The classic style has no percentages to know its progress by.
            "FAILURES" if !tracker.inside_another_run => {
                tracker.begin();
                self.saw_failure = true;
            }
            _ => return None,
        }
        Some(())
    }

    fn progress(&mut self, progress: &ProgressLine, tracker: &mut RunTracker) -> Option<()> {
        if self.is_silent() || tracker.has_offer() {
            self.end(tracker);
        }
        if !tracker.is_open() && (progress.file.is_some() || tracker.inside_another_run) {
            return None;
        }
        tracker.begin();
        self.files.add(progress);
        for mark in progress.marks.bytes() {
            self.results += u64::from(b".FEsxX".contains(&mark));
            self.saw_failure |= b"FE".contains(&mark);
            self.flaky += u64::from(self.rerun_mark && mark == b'.');
            self.rerun_mark = mark == b'R';
        }
        self.reached_the_end = progress.is_complete;
        Some(())
    }

    fn result(&mut self, word: &str, name: &str, tracker: &mut RunTracker) -> Option<()> {
        tracker.is_open().then_some(())?;
        if !name.contains("::") {
            self.load_errors += u64::from(word == "ERROR" && self.is_closing);
            return Some(());
        }
        self.is_verbose |= !self.is_closing;
        let outcome = match word {
            "FAILED" | "ERROR" => Failed,
            // `-rA` lists again what `-v` has shown.
            _ if self.is_closing && self.is_verbose => return Some(()),
            "PASSED" | "XPASS" => Passed,
            "RERUN" if self.rerun_names.len() < 1000 => {
                self.rerun_names.push(name.to_owned());
                return Some(());
            }
            "SKIPPED" | "XFAIL" => Skipped,
            _ => return Some(()),
        };
        let was_rerun = self.rerun_names.extract_if(.., |rerun| rerun == name).count() > 0;
        if was_rerun && outcome == Passed {
            self.flaky += u64::from(!self.is_closing);
            tracker.name(Flaky, name);
        }
        tracker.name(outcome, name);
        Some(())
    }

    fn notice(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let platform = line.strip_prefix("platform ").and_then(|it| it.split_once("pytest-"));
        if let Some((_, version)) = platform {
            tracker.set_version(version);
        } else if line.starts_with("!!") && line.contains("outcomes.Exit") && !self.uses_pytester {
            tracker.broke("a test ended the session early with pytest.exit");
        } else if line.starts_with("SUBFAIL") && self.is_closing {
            self.second_errors += 1;
        } else if line.starts_with("Results (") && line.ends_with("s):") {
            tracker.finish_uncounted(REPLACED);
            *self = Self::default();
        } else {
            self.collected = Some(lines::collected(line)?);
        }
        Some(())
    }

    fn summary(&mut self, summary: &SummaryLine, tracker: &mut RunTracker) {
        let is_nested = self.nested > 0;
        self.nested = self.nested.saturating_sub(1);
        let figures = match summary {
            SummaryLine::Listing if is_nested => return,
            SummaryLine::Listing => return tracker.dismiss(),
            SummaryLine::Run(figures) => figures,
        };
        let mut counts = counts(figures);
        if is_nested {
            // Outside captured output, this may be a second session that runs at the same time.
            if !tracker.quoting && !self.uses_pytester && counts.failed > 0 {
                tracker.parsed.count(counts);
            }
            return;
        }
        if tracker.is_open() && self.saw_failure && counts.failed == 0 && !self.is_closing {
            return;
        }
        // Linters end with lines such as "2 warnings in 0.05s".
        let outcomes = ["passed", "failed", "skipped", "xfailed", "deselected", "tests ran"];
        if !tracker.is_open() && !figures.has(&outcomes) {
            return;
        }
        if figures.sum(&["rerun"]) > 0 {
            counts.flaky = self.flaky.max(u64::from(counts.failed == 0)).min(counts.passed);
        }
        let is_real = tracker.is_open() && (self.is_closing || self.bears_out(counts));
        if is_real {
            self.files.passed(counts.passed).for_each(|path| tracker.passed_file(path));
        }
        tracker.report(counts, is_real);
        if !tracker.is_open() {
            tracker.filtered_out(figures.sum(&["deselected"]));
            tracker.outside_tests((self.load_errors + self.second_errors).min(counts.failed));
            *self = Self::default();
        }
    }

    fn bears_out(&self, counts: Counts) -> bool {
        let expected = self.collected.unwrap_or(self.results);
        counts.passed <= expected
            && counts.executed() + counts.skipped >= expected
            && (counts.failed > 0 || !self.saw_failure)
    }
}

fn counts(figures: &Figures) -> Counts {
    let failed = ["failed", "error", "errors", "subtests failed"];
    figures.counts(&["passed", "xpassed"], &failed, &["skipped", "xfailed"])
}
