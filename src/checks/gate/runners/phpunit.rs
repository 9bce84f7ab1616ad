//! PHPUnit.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner, start,
    words::{Figures, number, number_of, numbered, out_of},
};

pub const KIND: Kind = Kind {
    name: "phpunit",
    markers: &["PHPUnit ", "0 test", "Assertions: ", "No test", ", Memory: "],
    start: start::<Phpunit>,
    cue: |line| match listing(line) {
        Some(Some(Outcome::Failed)) => Some(Cue::Boundary),
        Some(_) => Some(Cue::Harmless),
        None => {
            let ends = matches!(line, "--" | "FAILURES!" | "ERRORS!");
            // `--testdox`
            let is_result = [" ✔ ", " ↩ ", "Time: "].iter().any(|start| line.starts_with(start));
            Cue::of(numbered(line).is_some() || line.starts_with(" ✘ "), ends || is_result)
        }
    },
};

#[derive(Default)]
struct Phpunit {
    /// `--version` and `--list-tests` print the banner too, so a run begins with its progress.
    saw_banner: bool,
    is_timed: bool,
    listing: Option<Outcome>,
}

impl Runner for Phpunit {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(version) =
            line.strip_prefix("PHPUnit ").filter(|it| it.contains(" by Sebastian"))
        {
            record.set_version(version);
            self.saw_banner = true;
        } else if line == "No tests executed!" {
            record.found_no_tests();
            *self = Self::default();
        } else if let Some((tests, figures)) = summary(line) {
            let failed = figures.sum(&["Errors", "Failures"]);
            let counts = out_of(tests, failed, figures.sum(&["Skipped", "Incomplete"]));
            record.report(counts, self.is_timed);
            if self.is_timed {
                *self = Self::default();
            }
        } else if !self.saw_banner {
            return None;
        } else if line.starts_with("Time: ") && line.contains(", Memory: ") {
            self.is_timed = true;
        } else if let Some(outcome) = listing(line) {
            self.listing = outcome;
        } else if let Some(outcome) = self.listing {
            let name = numbered(line).filter(|name| name.contains("::"))?;
            // A data set's values follow its name.
            record.name(outcome, name.split(" (").next()?);
        } else {
            let marks = line.split(' ').next().filter(|marks| !marks.is_empty())?;
            marks.bytes().all(|mark| b".FESIRWDN".contains(&mark)).then(|| record.begin())?;
        }
        Some(())
    }
}

/// `OK (3 tests, 3 assertions)` or `Tests: 3, Assertions: 3, Failures: 1.`
fn summary(line: &str) -> Option<(u64, Figures<'_>)> {
    if let Some(rest) = line.strip_prefix("OK (") {
        let (tests, rest) = number_of("test", rest)?;
        return rest.contains(" assertion").then(|| (tests, Figures::trailing("")));
    }
    let (tests, rest) = number(line.strip_prefix("Tests: ")?)?;
    rest.starts_with(", Assertions: ").then(|| (tests, Figures::trailing(rest)))
}

/// `There were 2 failures:`, and what that makes of the tests below.
fn listing(line: &str) -> Option<Option<Outcome>> {
    let rest = line.strip_prefix("There was ").or(line.strip_prefix("There were "))?;
    Some(match number(rest)?.1.strip_suffix(':')?.trim_end_matches('s') {
        " error" | " failure" => Some(Outcome::Failed),
        " skipped test" | " incomplete test" => Some(Outcome::Skipped),
        _ => None,
    })
}
