//! `dotnet test`: VSTest's short and long summaries, the terminal logger's, and the testing platform's.

use super::{
    super::{names::Outcome, tally::sum},
    Cue, Kind, Record, Runner, start,
    words::{Figures, without_duration},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "dotnet test",
    markers: &["Test run ", "Test Run ", "Test summary", "Total", "Passed ", "Failed ", "No test"],
    start: start::<Dotnet>,
    cue: |line| {
        let failed = result(line).map(|(outcome, _)| outcome == Outcome::Failed);
        Cue::of(failed == Some(true), failed.is_some() || short_summary(line).is_some())
    },
};

#[derive(Default)]
struct Dotnet {
    /// Projects run at the same time, and each has its summary.
    projects: u64,
    /// The lines so far of a summary that has one per figure.
    long_summary: Option<Counts>,
    is_certain: bool,
}

impl Runner for Dotnet {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(so_far) = self.long_summary {
            // The testing platform lists each project's verdict, and a blank line, before its figures.
            let is_before_figures =
                so_far == Counts::default() && (line.is_empty() || line.starts_with("  "));
            let figures = Figures::trailing(line);
            if is_before_figures
                || figures.has(&["Passed", "Failed", "Skipped", "failed", "succeeded", "skipped"])
            {
                self.long_summary = Some(sum(so_far, counts(&figures)));
                return Some(());
            }
            self.end(record);
        }
        if let Some(figures) = short_summary(line) {
            self.finish(counts(&figures), record);
        } else if let Some(figures) = line.strip_prefix("Test summary: total") {
            // It sums up the projects, whose own summaries it replaces.
            self.projects = 0;
            self.finish(counts(&Figures::trailing(figures)), record);
        } else if line.starts_with("Total tests: ") && line.contains(". Passed: ") {
            self.finish(counts(&Figures::trailing(&line.replace('.', ","))), record);
        } else if line.starts_with("Total tests: ") || line.starts_with("Test run summary: ") {
            self.is_certain = line.starts_with("Test run");
            self.long_summary = Some(Counts::default());
        } else if line.starts_with("Test run for ") {
            self.projects += 1;
            record.begin();
        } else if line.starts_with("Test Run Successful") || line.starts_with("Test Run Failed") {
            if self.projects > 0 || record.runs() == 0 {
                record.begin();
            }
        } else if line.starts_with("Test Run Aborted") {
            record.abort();
        } else if line.starts_with("No test is available in ")
            || line.starts_with("No test matches the given ")
        {
            self.finish(Counts::default(), record);
        } else if line == "The following Tests are available:" {
            record.dismiss();
        } else {
            let (outcome, name) = record.is_open().then(|| result(line))??;
            record.name(outcome, name);
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        // Alone, "Total tests:" may be any program's line.
        let is_told =
            |counts: &Counts| record.is_open() || *counts != Counts::default() || self.is_certain;
        if let Some(counts) = self.long_summary.take().filter(is_told) {
            self.finish(counts, record);
        }
    }
}

impl Dotnet {
    fn finish(&mut self, counts: Counts, record: &mut Record) {
        record.finish(counts);
        self.projects = self.projects.saturating_sub(1);
        if self.projects > 0 {
            record.begin();
        }
    }
}

fn counts(figures: &Figures) -> Counts {
    figures.counts(&["Passed", "succeeded"], &["Failed", "failed"], &["Skipped", "skipped"])
}

/// `Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 5 ms`
fn short_summary(line: &str) -> Option<Figures<'_>> {
    let rest = ["Passed!", "Failed!", "Skipped!"].iter().find_map(|it| line.strip_prefix(it))?;
    Some(Figures::trailing(rest.trim_start().strip_prefix("- ")?)).filter(|it| it.has(&["Total"]))
}

/// `  Failed Shop.CartTests.Totals [12 ms]`
fn result(line: &str) -> Option<(Outcome, &str)> {
    let (word, text) = line.strip_prefix("  ")?.split_once(' ')?;
    let name = without_duration(text);
    match word {
        "Passed" => Some((Outcome::Passed, name)),
        "Failed" if name != text || !name.contains(' ') => Some((Outcome::Failed, name)),
        "Skipped" => Some((Outcome::Skipped, name)),
        _ => None,
    }
}
