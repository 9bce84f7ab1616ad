//! `deno test`.

use super::{
    super::{names::Outcome, tally::total},
    Cue, Kind, Record, Runner, start,
    words::{Figures, number_of, without_duration},
};

pub const KIND: Kind = Kind {
    name: "deno test",
    markers: &["0 test", "0 pass", " ... ", "No test", "--- "],
    start: start::<Deno>,
    cue: |line| {
        let is_heading = line.contains(" => ") && line.ends_with(|c: char| c.is_ascii_digit());
        let is_heading = is_heading || line.ends_with("(uncaught error)");
        Cue::of(is_heading, line == " FAILURES" || figures(line).is_some())
    },
};

#[derive(Default)]
struct Deno {
    file: String,
    planned: u64,
}

impl Runner for Deno {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if line.ends_with(" output end -----") {
            record.quoting = false;
        } else if line.starts_with("------- ") && line.ends_with("output -------") {
            record.quoting = true;
        } else if let Some(figures) = figures(line).filter(|_| !record.quoting) {
            let counts = figures.counts(&["passed"], &["failed"], &["ignored"]);
            record.filtered_out(figures.sum(&["filtered out"]));
            let is_real = record.is_open() && (total(counts) == self.planned || counts.failed > 0);
            record.report(counts, is_real || total(counts) == 0);
            if is_real {
                self.planned = 0;
            }
        } else if let Some(rest) = line.strip_prefix("running ") {
            let (planned, rest) = number_of("test", rest)?;
            self.file = rest.strip_prefix(" from ")?.trim_start_matches("./").to_owned();
            self.planned = self.planned.saturating_add(planned);
            record.begin();
        } else if line.starts_with("error: No test modules found") {
            record.found_no_tests();
        } else {
            // Steps are indented, and are not tests.
            let is_parallel = line.starts_with("./") && line.contains(" => ");
            ((record.is_open() || is_parallel) && !record.quoting && !line.starts_with(' '))
                .then_some(())?;
            let (name, result) = line.rsplit_once(" ... ")?;
            let outcome = match result.split(' ').next()? {
                "ok" => Outcome::Passed,
                "FAILED" | "cancelled" => Outcome::Failed,
                "ignored" => Outcome::Skipped,
                _ => return None,
            };
            // `--parallel` puts the file before each name.
            let (file, name) = name.split_once(" => ").unwrap_or((&self.file, name));
            if name.starts_with("Uncaught error from ") {
                record.outside_tests(1);
            } else if !name.contains(" ... ") {
                record.name(outcome, &format!("{} › {name}", file.trim_start_matches("./")));
            }
        }
        Some(())
    }
}

fn figures(line: &str) -> Option<Figures<'_>> {
    let figures = line.strip_prefix("ok | ").or(line.strip_prefix("FAILED | "))?;
    Figures::leading(without_duration(figures)).filter(|figures| figures.has(&["passed"]))
}
