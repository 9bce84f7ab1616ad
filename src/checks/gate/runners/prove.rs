//! Perl's `prove`, and the `make test` of a Perl module.

use super::{
    super::{names::Outcome, tally::total},
    Cue, Kind, Record, Runner, start,
    tap::Point,
    words::{Figures, count},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "prove",
    markers: &[".t ..", "ok 0", "Tests=0"],
    start: start::<Prove>,
    cue: |line| {
        let is_heading = line.starts_with("#   Failed test") || line == "Test Summary Report";
        Cue::of(
            is_heading,
            file(line).is_some() || Point::of(line).is_some() || line.starts_with("Files="),
        )
    },
};

#[derive(Default)]
struct Prove {
    file: String,
    counts: Counts,
}

impl Runner for Prove {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(file) = file(line) {
            self.file = file.to_owned();
            record.begin();
            // The TAP that follows is this run's.
            record.quoting = true;
        } else if line.starts_with("Files=") && line.contains(" wallclock secs") {
            let counts = std::mem::take(&mut self.counts);
            if Figures::trailing(line).sum(&["Tests"]) == total(counts) {
                record.finish(counts);
            } else {
                record
                    .finish_uncounted("prove shows skipped tests only with -v: add it for counts");
            }
        } else if line == "Result: FAIL" && record.runs() > 0 {
            record.broke("prove's result is FAIL");
        } else {
            let point = record.is_open().then(|| Point::of(line))??;
            count(&mut self.counts, point.outcome);
            // A skip gives its reason in place of its title.
            if !point.title.is_empty() || point.outcome == Outcome::Failed {
                record.name(point.outcome, &format!("{} › {}", self.file, point.title));
            }
        }
        Some(())
    }
}

/// `t/cart.t .... ok`, after the time of day with `--timer`.
fn file(line: &str) -> Option<&str> {
    let line = line.strip_prefix('[').and_then(|it| it.split_once("] ")).map_or(line, |it| it.1);
    let (file, rest) = line.split_once(' ')?;
    (file.ends_with(".t") && rest.starts_with("..")).then_some(file)
}
