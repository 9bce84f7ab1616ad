//! `bun test`.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner, start,
    words::{is_script, number, number_of, without_duration},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "bun test",
    markers: &["bun test", "0 pass", "0 test", "(pass)", "(fail)", "(skip)", "No test", "✓ "],
    start: start::<Bun>,
    cue: |line| match result(line) {
        Some((Outcome::Failed, _)) => Some(Cue::Epilogue),
        result => {
            let is_file = line.strip_suffix(':').is_some_and(is_script);
            let ends = result.is_some() || is_file || figure(line).is_some() || is_recap(line);
            Cue::of(line == "# Unhandled error between tests", ends)
        }
    },
};

#[derive(Default)]
struct Bun {
    counts: Counts,
    load_errors: u64,
    listed_passes: u64,
    retried: u64,
    /// A long run lists its skips and failures again.
    is_repeating: bool,
}

impl Runner for Bun {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(version) = line.strip_prefix("bun test v") {
            record.end();
            record.set_version(version);
            record.begin();
        } else if let Some((count, label)) = figure(line) {
            match label {
                " pass" => self.counts = Counts { passed: count, ..Counts::default() },
                " fail" => self.counts.failed = count,
                " skip" | " todo" => {
                    self.counts.skipped = self.counts.skipped.saturating_add(count)
                }
                " filtered out" => record.filtered_out(count),
                _ => self.load_errors = count,
            }
        } else if let Some(rest) = line.strip_prefix("Ran ") {
            let (ran, _) = number_of("test", rest).filter(|it| it.1.starts_with(" across "))?;
            // For an agent, Bun lists only the failures, so an empty list says nothing.
            let is_inflated = (1..self.counts.passed).contains(&self.listed_passes);
            if self.counts.passed > ran {
                return None;
            } else if is_inflated {
                record.offer(self.counts);
                return Some(());
            }
            let counts = Counts { flaky: self.retried, ..self.counts };
            if self.load_errors > 0 && counts.failed == 0 {
                record.broke("Bun caught an error between the tests");
            }
            record.outside_tests(self.load_errors.min(counts.failed));
            record.report(counts, record.is_open());
            *self = Self::default();
        } else if !record.is_open() {
            return None;
        } else if found_nothing(line) {
            record.found_no_tests();
        } else if is_recap(line) {
            self.is_repeating = true;
        } else {
            let (outcome, name) = result(line).filter(|_| !self.is_repeating)?;
            let retried = name.rsplit_once(" (attempt ").filter(|_| name.ends_with(')'));
            let name = retried.map_or(name, |(name, _)| name);
            self.listed_passes += u64::from(outcome == Outcome::Passed);
            record.name(outcome, name);
            if retried.is_some() && outcome == Outcome::Passed {
                self.retried += 1;
                record.name(Outcome::Flaky, name);
            }
        }
        Some(())
    }
}

fn result(line: &str) -> Option<(Outcome, &str)> {
    let (mark, name) = line.split_once(' ')?;
    let outcome = match mark {
        "(pass)" | "✓" => Outcome::Passed,
        "(fail)" | "✗" => Outcome::Failed,
        "(skip)" | "(todo)" | "»" | "✎" => Outcome::Skipped,
        _ => return None,
    };
    Some((outcome, without_duration(name)))
}

fn figure(line: &str) -> Option<(u64, &str)> {
    let labels = [" pass", " fail", " skip", " todo", " error", " errors", " filtered out"];
    number(line.trim_start()).filter(|(_, label)| labels.contains(label))
}

fn is_recap(line: &str) -> bool {
    number_of("test", line).is_some_and(|it| [" skipped:", " todo:", " failed:"].contains(&it.1))
}

fn found_nothing(line: &str) -> bool {
    line.starts_with("No tests found")
        || line.starts_with("The following filters did not match")
        || (line.starts_with("error: ") && line.contains(" 0 test"))
}
