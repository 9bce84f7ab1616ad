//! pytest, with xdist and rerunfailures.

mod lines;

use lines::{Progress, Summary, banner, is_heading};

use super::{super::names::Outcome, Cue, Kind, Record, Runner, start, words::Figures};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "pytest",
    markers: &[
        "= test s", "= short", "0%]\n", "0%]\r", "0 pass", "0 fail", "0 skip", "0 desel",
        "no test", "PASS", "FAIL", "SKIP", "--- ",
    ],
    start: start::<Pytest>,
    cue: |line| Cue::of(is_heading(line), banner(line).is_some() || Summary::of(line).is_some()),
};

const LOUDER: &str = "pytest printed no summary: drop one -q, or declare a `junit` report";

#[derive(Default)]
struct Pytest {
    session: Session,
}

#[derive(Default)]
struct Session {
    has_header: bool,
    collected: Option<u64>,
    /// The results in the progress lines, which is all that `-q` gives before its summary.
    results: u64,
    reached_the_end: bool,
    saw_failure: bool,
    /// In the short summary, after which no test's output is shown.
    is_closing: bool,
    is_verbose: bool,
    /// Sessions that a test started, as `pytester` does.
    nested: u32,
    uses_pytester: bool,
    rerun_mark: bool,
    rerun_names: Vec<String>,
    flaky: u64,
    load_errors: u64,
    second_errors: u64,
}

impl Runner for Pytest {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(summary) = Summary::of(line) {
            self.summary(&summary, record);
        } else if let Some(title) = banner(line) {
            self.section(title, record)?;
        } else if record.is_open()
            && line.ends_with('=')
            && line.contains("= test session starts =")
        {
            // With `-s`, it follows the outer session's progress on one line.
            self.session.nested += 1;
        } else if self.session.nested > 0 {
            self.session.uses_pytester |=
                line.starts_with("rootdir: ") && line.contains("/pytest-of-");
            return None;
        } else if record.is_open() && line.starts_with("-") && line.contains("- Captured ") {
            record.quoting = true;
        } else if record.is_open() && is_heading(line) {
            self.session.second_errors += u64::from(line.contains(" ERROR at teardown of "));
        } else if record.quoting {
            return None;
        } else if let Some((word, name)) = lines::result(line) {
            self.result(word, name, record)?;
        } else if let Some(progress) = Progress::of(line) {
            self.progress(&progress, record)?;
        } else if record.is_open() {
            self.notice(line, record)?;
        } else {
            return None;
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        if record.is_open() && self.session.saw_failure && !record.has_offer() {
            record.broke("pytest showed a failing test");
        }
        if record.is_open() && !record.has_offer() && self.is_silent() {
            record.finish_uncounted(LOUDER);
        }
        record.end();
        self.session = Session::default();
    }
}

impl Pytest {
    /// `-qq` leaves out the summary.
    fn is_silent(&self) -> bool {
        !self.session.has_header && self.session.reached_the_end
    }

    fn section(&mut self, title: &str, record: &mut Record) -> Option<()> {
        match title {
            "test session starts"
                if record.quoting
                    || (record.is_open() && !record.has_offer() && !self.is_silent()) =>
            {
                self.session.nested += 1;
            }
            "test session starts" => {
                self.end(record);
                record.begin();
                self.session.has_header = true;
            }
            _ if self.session.nested > 0 => {}
            "short test summary info" => {
                record.begin();
                (record.quoting, self.session.is_closing) = (false, true);
            }
            "FAILURES" | "ERRORS" if record.is_open() => self.session.saw_failure = true,
            // The classic style has no percentages to know its progress by.
            "FAILURES" if !record.inside_another_run => {
                record.begin();
                self.session.saw_failure = true;
            }
            _ => return None,
        }
        Some(())
    }

    fn progress(&mut self, progress: &Progress, record: &mut Record) -> Option<()> {
        if self.is_silent() || record.has_offer() {
            self.end(record);
        }
        if !record.is_open() && (progress.has_file || record.inside_another_run) {
            return None;
        }
        record.begin();
        let session = &mut self.session;
        for mark in progress.marks.bytes() {
            session.results += u64::from(b".FEsxX".contains(&mark));
            session.saw_failure |= b"FE".contains(&mark);
            session.flaky += u64::from(session.rerun_mark && mark == b'.');
            session.rerun_mark = mark == b'R';
        }
        session.reached_the_end = progress.is_complete;
        Some(())
    }

    fn result(&mut self, word: &str, name: &str, record: &mut Record) -> Option<()> {
        record.is_open().then_some(())?;
        let session = &mut self.session;
        if !name.contains("::") {
            session.load_errors += u64::from(word == "ERROR" && session.is_closing);
            return Some(());
        }
        session.is_verbose |= !session.is_closing;
        let outcome = match word {
            "FAILED" | "ERROR" => Outcome::Failed,
            // `-rA` lists again what `-v` has shown.
            _ if session.is_closing && session.is_verbose => return Some(()),
            "PASSED" | "XPASS" => Outcome::Passed,
            "RERUN" if session.rerun_names.len() < 1000 => {
                session.rerun_names.push(name.to_owned());
                return Some(());
            }
            "SKIPPED" | "XFAIL" => Outcome::Skipped,
            _ => return Some(()),
        };
        let was_rerun = session.rerun_names.extract_if(.., |rerun| rerun == name).count() > 0;
        if was_rerun && outcome == Outcome::Passed {
            session.flaky += u64::from(!session.is_closing);
            record.name(Outcome::Flaky, name);
        }
        record.name(outcome, name);
        Some(())
    }

    fn notice(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some((_, version)) =
            line.strip_prefix("platform ").and_then(|it| it.split_once("pytest-"))
        {
            record.set_version(version);
        } else if line.starts_with("!!")
            && line.contains("outcomes.Exit")
            && !self.session.uses_pytester
        {
            record.broke("a test ended the session early with pytest.exit");
        } else if line.starts_with("SUBFAIL") && self.session.is_closing {
            self.session.second_errors += 1;
        } else if line.starts_with("Results (") && line.ends_with("s):") {
            record.finish_uncounted("a plugin replaced pytest's summary: declare a `junit` report");
            self.session = Session::default();
        } else {
            self.session.collected = Some(lines::collected(line)?);
        }
        Some(())
    }

    fn summary(&mut self, summary: &Summary, record: &mut Record) {
        let session = &mut self.session;
        let is_nested = session.nested > 0;
        session.nested = session.nested.saturating_sub(1);
        let figures = match summary {
            Summary::Listing if is_nested => return,
            Summary::Listing => return record.dismiss(),
            Summary::Run(figures) => figures,
        };
        let mut counts = counts(figures);
        if is_nested {
            // Outside captured output, this may be a second session that runs at the same time.
            if !record.quoting && !session.uses_pytester && counts.failed > 0 {
                record.tally.count(counts);
            }
            return;
        }
        if record.is_open() && session.saw_failure && counts.failed == 0 && !session.is_closing {
            return;
        }
        // Linters end with lines such as "2 warnings in 0.05s".
        let outcomes = ["passed", "failed", "skipped", "xfailed", "deselected", "tests ran"];
        if !record.is_open() && !figures.has(&outcomes) {
            return;
        }
        if figures.sum(&["rerun"]) > 0 {
            counts.flaky = session.flaky.max(u64::from(counts.failed == 0)).min(counts.passed);
        }
        let is_real = record.is_open() && (session.is_closing || session.bears_out(counts));
        record.report(counts, is_real);
        if !record.is_open() {
            record.filtered_out(figures.sum(&["deselected"]));
            record.outside_tests((session.load_errors + session.second_errors).min(counts.failed));
            self.session = Session::default();
        }
    }
}

impl Session {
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
