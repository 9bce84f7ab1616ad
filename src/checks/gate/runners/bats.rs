//! Bats with `--pretty`. When piped, its default is TAP.

use super::{
    Cue, Kind, Record, Runner, start,
    words::{Figures, number_of, out_of},
};

pub const KIND: Kind = Kind {
    name: "bats",
    markers: &["0 test", ".bats"],
    start: start::<Bats>,
    cue: |line| Cue::of(line.contains(" ✗ "), line.contains(" ✓ ") || line.contains(" (skipped")),
};

/// Other runners word their summaries the same way, so a file's name must have come first.
#[derive(Default)]
struct Bats {
    saw_a_file: bool,
}

impl Runner for Bats {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if line.ends_with(".bats") && !line.contains(' ') {
            self.saw_a_file = true;
        } else {
            let (tests, rest) = number_of("test", line).filter(|_| self.saw_a_file)?;
            let figures = Figures::leading(rest.split(" in ").next()?)?;
            figures.has(&["failure", "failures"]).then_some(())?;
            let failed = figures.sum(&["failure", "failures", "timed out"]);
            record.finish(out_of(tests, failed, figures.sum(&["skipped", "not run"])));
            self.saw_a_file = false;
        }
        Some(())
    }
}
