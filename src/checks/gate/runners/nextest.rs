//! `cargo nextest run`.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner, start,
    words::{Figures, number, number_of, out_of},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "nextest",
    markers: &["0 test", "PASS", "FAIL", "SKIP"],
    start: start::<Nextest>,
    cue: |line| {
        let failed = status(line).map(|(status, _)| outcome(status) == Some(Outcome::Failed));
        let ends = ["    Starting ", "error: test run"].iter().any(|start| line.starts_with(start));
        Cue::of_verdict(failed, ends)
    },
};

#[derive(Default)]
struct Nextest {
    planned: u64,
}

impl Runner for Nextest {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(rest) = line.strip_prefix("    Starting ") {
            (self.planned, _) =
                number_of("test", rest).filter(|it| it.1.starts_with(" across "))?;
            record.end();
            record.begin();
            // Every test prints a summary of Rust's own harness.
            record.quoting = true;
        } else if record.quoting && !record.is_open() && line.starts_with("error: ") {
            record.quoting = false;
        } else {
            match status(line)? {
                ("Summary", figures) => self.summary(figures, record)?,
                (status, name) => note(status, name, record)?,
            }
        }
        Some(())
    }
}

impl Nextest {
    fn summary(&self, text: &str, record: &mut Record) -> Option<()> {
        let (run, figures) = text.split_once(" run: ")?;
        // A cancelled run says "3/9 tests run".
        let (ran, rest) = number(run)?;
        let planned = rest.strip_prefix('/').and_then(number).map_or(ran, |(all, _)| all);
        let figures = Figures::leading(figures.split(" due to ").next()?)?;
        let failed = ran.saturating_sub(figures.sum(&["passed"]));
        let (skipped, flaky) = (figures.sum(&["skipped"]), figures.sum(&["flaky"]));
        let was_open = record.is_open();
        let counts = Counts { flaky, ..out_of(ran + skipped, failed, skipped) };
        record.report(counts, was_open && planned == self.planned);
        // The failing tests' output may follow the summary.
        record.quoting |= was_open && failed > 0;
        Some(())
    }
}

fn note(status: &str, name: &str, record: &mut Record) -> Option<()> {
    let outcome = outcome(status)?;
    let name = &name.replacen(' ', " › ", 1);
    let is_retried = status.starts_with("TRY ");
    match (record.is_open(), outcome) {
        // Only the list after the summary says which attempt was the last.
        (true, Outcome::Failed) if is_retried => {}
        (true, _) => record.name(outcome, name),
        (false, Outcome::Failed | Outcome::Flaky) if record.runs() > 0 => {
            record.name_afterwards(outcome, name);
        }
        (false, _) => return None,
    }
    Some(())
}

/// `        PASS [   0.021s] (1/3) crate test`, with the status right-aligned.
fn status(line: &str) -> Option<(&str, &str)> {
    let (status, rest) = line.split_at_checked(12)?;
    let (time, rest) = rest.strip_prefix(" [")?.split_once("] ")?;
    let name = rest.strip_prefix('(').and_then(|it| it.split_once(") ")).map_or(rest, |it| it.1);
    (time.ends_with('s') || time.trim().is_empty()).then(|| (status.trim_start(), name))
}

fn outcome(status: &str) -> Option<Outcome> {
    match status.rsplit(' ').next()? {
        _ if status.starts_with("FLAKY") => Some(Outcome::Flaky),
        _ if status.contains("FAIL") => Some(Outcome::Failed),
        "PASS" | "LEAK" => Some(Outcome::Passed),
        "SKIP" => Some(Outcome::Skipped),
        "TIMEOUT" | "TMT" | "ABORT" => Some(Outcome::Failed),
        signal => signal.starts_with("SIG").then_some(Outcome::Failed),
    }
}
