//! RSpec.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner, start,
    words::{Figures, number_of, numbered, out_of},
};

pub const KIND: Kind = Kind {
    name: "rspec",
    markers: &["0 example", "(files took", "Pending: "],
    start: start::<Rspec>,
    cue: |line| {
        let is_failure = line.strip_prefix("  ").and_then(numbered).is_some();
        match line {
            _ if line.starts_with("Pending: ") => Some(Cue::Harmless),
            "Failures:" => Some(Cue::Boundary),
            _ => Cue::of(
                is_failure || line.starts_with("An error occurred "),
                line.starts_with("Finished in "),
            ),
        }
    },
};

#[derive(Default)]
struct Rspec {
    lists_pending: bool,
    is_timed: bool,
}

impl Runner for Rspec {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if line.starts_with("Pending: (Failures listed here") || line == "Failures:" {
            self.lists_pending = line != "Failures:";
        } else if line.starts_with("Finished in ") && line.contains(" (files took ") {
            (self.is_timed, self.lists_pending) = (true, false);
        } else if let Some(rerun) = line.strip_prefix("rspec ") {
            record.name_afterwards(Outcome::Failed, rerun.split_once(" # ")?.1);
        } else if self.lists_pending {
            record.name(Outcome::Skipped, numbered(line.strip_prefix("  ")?)?);
        } else {
            let (examples, rest) = number_of("example", line)?;
            let figures = Figures::leading(rest).filter(|it| it.has(&["failure", "failures"]))?;
            let outside = figures.sum(&[
                "error occurred outside of examples",
                "errors occurred outside of examples",
            ]);
            let failed = figures.sum(&["failure", "failures", "error", "errors"]) + outside;
            record.outside_tests(outside);
            let counts = out_of(examples + outside, failed, figures.sum(&["pending"]));
            record.report(counts, std::mem::take(&mut self.is_timed));
        }
        Some(())
    }
}
