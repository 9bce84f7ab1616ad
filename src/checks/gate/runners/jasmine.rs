//! Jasmine, with its own reporter or jasmine-spec-reporter.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "jasmine",
    keywords: &[
        "with seed 0",
        "Jasmine st",
        "0 spec",
        "No specs",
        "Failures:\n",
        "Failures:\r",
        "Pending:",
        "Suite error",
        "✓ ",
        "******\n",
    ],
    start: start::<Jasmine>,
    marker: |line| match listing(line) {
        Some(Listing::Pending) => Some(FailureMarker::Harmless),
        Some(_) => Some(FailureMarker::Boundary),
        None => {
            let is_heading = numbered(line).is_some() || line.starts_with(SUITE_ERROR);
            heading_or_boundary(is_heading, figures(line).is_some() || executed(line).is_some())
        }
    },
};

const SUITE_ERROR: &str = "Suite error: ";

#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Failures,
    Pending,
    /// The spec reporter lists failed suites among the failures, and again here.
    Errors,
}

#[derive(Default)]
struct Jasmine {
    is_below_seed: bool,
    /// Each reporter that has started gives a summary of the same run.
    awaits_own_summary: bool,
    awaits_spec_summary: bool,
    outline: Outline,
    listing: Option<Listing>,
    listed: u64,
    failed_specs: u64,
    has_suite_errors: bool,
    not_applicable: u64,
    filtered_out: u64,
    /// The figures, which count once the duration follows.
    summary: Option<Summary>,
}

struct Summary {
    specs: u64,
    failures: u64,
    pending: u64,
}

impl OutputParser for Jasmine {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let is_below_seed = std::mem::take(&mut self.is_below_seed);
        if line.starts_with("Ran in parallel with ") {
            return self.summary.as_ref().map(drop);
        }
        if let Some(summary) = self.summary.take()
            && line.starts_with("Finished in ")
        {
            self.conclude(&summary, tracker);
        } else if let Some(seed) = line.strip_prefix("Randomized with seed ") {
            self.is_below_seed = number(seed)?.1.is_empty();
        } else if line == "Started" {
            *self = Self { awaits_spec_summary: self.awaits_spec_summary, ..Self::default() };
            self.awaits_own_summary = true;
            // Without the seed above, the word may be any program's.
            (is_below_seed && !tracker.inside_another_run).then(|| tracker.begin())?;
        } else if line == "Jasmine started" && !tracker.inside_another_run {
            self.awaits_spec_summary = true;
            tracker.begin();
        } else if let Some(summary) = figures(line) {
            self.summary = Some(summary);
        } else if let Some(executed) = executed(line).filter(|_| self.awaits_spec_summary) {
            self.awaits_spec_summary = false;
            self.report(executed, tracker);
        } else if line.starts_with("Incomplete: fit() or fdescribe()") && tracker.runs() > 0 {
            tracker.broke("`fit` or `fdescribe` leaves the other specs out");
        } else {
            self.detail(line, tracker)?;
        }
        Some(())
    }

    fn another_run_ended(&mut self) {
        *self = Self::default();
    }
}

impl Jasmine {
    fn detail(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(listing) = listing(line) {
            (self.listing, self.listed) = (Some(listing), 0);
        } else if line.starts_with(SUITE_ERROR) {
            self.has_suite_errors = true;
        } else if let Some(rest) = line.strip_prefix("Ran ") {
            let (ran, rest) = number(rest)?;
            let (all, _) = number_of("spec", rest.strip_prefix(" of ")?)?;
            self.filtered_out = all.saturating_sub(ran);
        } else if let Some((specs, rest)) = number_of("spec", line) {
            rest.starts_with(" not applicable because").then_some(())?;
            self.not_applicable = self.not_applicable.saturating_add(specs);
        } else if let Some(listing) = self.listing {
            // A message may have numbered lines of its own.
            let name = numbered(line)
                .filter(|_| number(line).is_some_and(|it| it.0 == self.listed + 1))?;
            self.listed += 1;
            match listing {
                Listing::Pending if tracker.has_offer() => {}
                Listing::Failures => {
                    self.failed_specs = self.listed;
                    tracker.name(Failed, name);
                }
                Listing::Pending => tracker.name(Skipped, name),
                Listing::Errors => tracker.unname(Failed, name),
            }
        } else {
            self.awaits_spec_summary.then(|| self.tree(line, tracker))??;
        }
        Some(())
    }

    /// The spec reporter's tree names the passes. Jasmine joins a spec's titles with spaces.
    fn tree(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        (indent >= 2 && !starts_with_any(text, &["✗ ", "* ", "- ", "at "])).then_some(())?;
        let Some(title) = text.strip_prefix("✓ ") else {
            self.outline.enter(indent, text);
            return None;
        };
        let name = self.outline.joined(indent, title, " ");
        tracker.name(Passed, name.strip_prefix("Top level suite ").unwrap_or(&name));
        Some(())
    }

    fn conclude(&mut self, summary: &Summary, tracker: &mut RunTracker) {
        let failed_specs = if self.has_suite_errors { self.failed_specs } else { summary.failures };
        let counts = out_of(summary.specs, failed_specs, summary.pending + self.not_applicable);
        let outside = summary.failures.saturating_sub(failed_specs);
        self.awaits_own_summary = false;
        self.report(Outcome { counts, outside, filtered_out: self.filtered_out }, tracker);
    }

    fn report(&mut self, outcome: Outcome, tracker: &mut RunTracker) {
        let counts = Counts { failed: outcome.counts.failed + outcome.outside, ..outcome.counts };
        if self.awaits_own_summary || self.awaits_spec_summary {
            return tracker.offer(counts);
        }
        tracker.outside_tests(outcome.outside);
        tracker.filtered_out(outcome.filtered_out);
        tracker.report(counts, tracker.is_open() || !tracker.inside_another_run);
        *self = Self::default();
    }
}

struct Outcome {
    /// These are of the specs alone.
    counts: Counts,
    outside: u64,
    filtered_out: u64,
}

fn listing(line: &str) -> Option<Listing> {
    let boxed = || Some(line.strip_prefix("*   ")?.strip_suffix("   *")?.trim());
    match line.strip_suffix(':').or_else(boxed)? {
        "Failures" => Some(Listing::Failures),
        "Pending" => Some(Listing::Pending),
        "Errors" if line.starts_with('*') => Some(Listing::Errors),
        _ => None,
    }
}

/// Reads `6 specs, 2 failures, 1 pending spec`.
fn figures(line: &str) -> Option<Summary> {
    if line == "No specs found" {
        return Some(Summary { specs: 0, failures: 0, pending: 0 });
    }
    let (specs, rest) = number_of("spec", line)?;
    let (failures, rest) = number_of("failure", rest.strip_prefix(", ")?)?;
    let pending = rest.strip_prefix(", ").and_then(|rest| number_of("pending spec", rest));
    Some(Summary { specs, failures, pending: pending.map_or(0, |(pending, _)| pending) })
}

/// Reads `Executed 4 of 5 specs (1 FAILED) (1 PENDING) in 0.02 sec.`
fn executed(line: &str) -> Option<Outcome> {
    let (ran, rest) = number(line.strip_prefix("Executed ")?)?;
    let (_, rest) = number_of("spec", rest.strip_prefix(" of ")?)?;
    let (notes, _) = rest.rsplit_once(" in ")?;
    let notes = notes.find('(').and_then(|start| Figures::leading(&notes[start..]));
    let sum = |labels| notes.as_ref().map_or(0, |notes| notes.sum(labels));
    let counts = Counts { skipped: sum(&["PENDING"]), ..out_of(ran, sum(&["FAILED"]), 0) };
    Some(Outcome { counts, outside: sum(&["ERROR", "ERRORS"]), filtered_out: sum(&["SKIPPED"]) })
}
