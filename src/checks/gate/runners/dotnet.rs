//! `dotnet test`: VSTest's short and long summaries, the terminal logger's, and the testing platform's.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "dotnet test",
    keywords: &[
        "Test run ",
        "Test Run ",
        "Test summary",
        "Total tests",
        "  Passed ",
        "Passed! ",
        "  Failed ",
        "Failed! ",
        "Skipped! ",
        "No test",
    ],
    start: start::<Dotnet>,
    marker: |line| {
        let failed = result(line).map(|(outcome, _)| outcome == Failed);
        heading_or_boundary(failed == Some(true), failed.is_some() || short_summary(line).is_some())
    },
};

const NO_TESTS: [&str; 2] = ["No test is available in ", "No test matches the given "];

#[derive(Default)]
struct Dotnet {
    /// Projects run at the same time, and each has its summary.
    projects: u64,
    /// The lines so far of a summary that has one per figure.
    long_summary: Option<Counts>,
    is_certain: bool,
}

impl OutputParser for Dotnet {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(so_far) = self.long_summary {
            // The testing platform lists each project's verdict, and a blank line, before its figures.
            let is_preamble = line.is_empty() || line.starts_with("  ");
            let labels = ["Passed", "Failed", "Skipped", "failed", "succeeded", "skipped"];
            let figures = Figures::trailing(line);
            if (is_preamble && so_far == Counts::default()) || figures.has(&labels) {
                self.long_summary = Some(sum(so_far, counts(&figures)));
                return Some(());
            }
            self.end(tracker);
        }
        if let Some(figures) = short_summary(line) {
            self.finish(counts(&figures), tracker);
        } else if let Some(figures) = line.strip_prefix("Test summary: total") {
            // It sums up the projects, whose own summaries it replaces.
            self.projects = 0;
            self.finish(counts(&Figures::trailing(figures)), tracker);
        } else if line.starts_with("Total tests: ") && line.contains(". Passed: ") {
            self.finish(counts(&Figures::trailing(&line.replace('.', ","))), tracker);
        } else if starts_with_any(line, &["Total tests: ", "Test run summary: "]) {
            self.is_certain = line.starts_with("Test run");
            self.long_summary = Some(Counts::default());
        } else if line.starts_with("Test run for ") {
            self.projects += 1;
            tracker.begin();
        } else if starts_with_any(line, &["Test Run Successful", "Test Run Failed"]) {
            if self.projects > 0 || tracker.runs() == 0 {
                tracker.begin();
            }
        } else if line.starts_with("Test Run Aborted") {
            tracker.abort();
        } else if starts_with_any(line, &NO_TESTS) {
            self.finish(Counts::default(), tracker);
        } else if line == "The following Tests are available:" {
            tracker.dismiss();
        } else {
            let (outcome, name) = tracker.is_open().then(|| result(line))??;
            tracker.name(outcome, name);
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        let Some(counts) = self.long_summary.take() else { return };
        // Alone, "Total tests:" may be any program's line.
        if tracker.is_open() || counts != Counts::default() || self.is_certain {
            self.finish(counts, tracker);
        }
    }
}

impl Dotnet {
    fn finish(&mut self, counts: Counts, tracker: &mut RunTracker) {
        tracker.finish(counts);
        self.projects = self.projects.saturating_sub(1);
        if self.projects > 0 {
            tracker.begin();
        }
    }
}

fn counts(figures: &Figures) -> Counts {
    figures.counts(&["Passed", "succeeded"], &["Failed", "failed"], &["Skipped", "skipped"])
}

/// Reads `Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 5 ms`.
fn short_summary(line: &str) -> Option<Figures<'_>> {
    let rest = strip_any_prefix(line, &["Passed!", "Failed!", "Skipped!"])?;
    Some(Figures::trailing(rest.trim_start().strip_prefix("- ")?)).filter(|it| it.has(&["Total"]))
}

/// Reads `  Failed Shop.CartTests.Totals [12 ms]`.
fn result(line: &str) -> Option<(TestOutcome, &str)> {
    let (word, text) = line.strip_prefix("  ")?.split_once(' ')?;
    let name = without_duration(text);
    let outcome = outcome_of(word, &["Passed"], &["Failed"], &["Skipped"])?;
    (outcome != Failed || name != text || !name.contains(' ')).then_some((outcome, name))
}
