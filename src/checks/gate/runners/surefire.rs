//! Maven's Surefire and Failsafe.

use super::{
    super::names::Outcome,
    Cue, Kind, Record, Runner, start,
    words::{Figures, out_of},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "surefire",
    markers: &["Tests run: ", "T E S T", "Results", "No test", "Tests are", "--- "],
    start: start::<Surefire>,
    cue: |line| {
        let is_heading = line.contains("<<< ") && !line.contains("Tests run: ");
        let is_compile_error = line.starts_with("[ERROR] COMPILATION ERROR");
        let ends = line.starts_with("[INFO] ") && !line.starts_with("[INFO] ---");
        Cue::of(is_heading || is_compile_error, ends || line.contains("Tests run: "))
    },
};

#[derive(Default)]
struct Surefire {
    in_results: bool,
    listing: Option<Outcome>,
    ran_nothing: bool,
    /// A build that packages may leave out the tests on purpose.
    packaged: bool,
}

impl Runner for Surefire {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        let levels = ["[INFO]", "[WARNING]", "[WARN]", "[ERROR]"];
        let logged = levels.iter().find_map(|level| line.strip_prefix(level));
        match logged.unwrap_or(line).trim() {
            "T E S T S" => record.begin(),
            "Results:" | "Results :" if logged.is_some() || record.is_open() => {
                self.in_results = true
            }
            "No tests to run." | "Tests are skipped." if logged.is_some() => {
                self.ran_nothing = true
            }
            "BUILD FAILURE" if record.is_open() || record.runs() > 0 => {
                record.broke("the build failed")
            }
            text if text.starts_with("Tests run: ") => self.summary(text, record)?,
            // `-q` leaves out the "Results:" above them.
            text @ ("Failures:" | "Errors:") if logged.is_some() => {
                self.in_results = true;
                self.result(text, record);
            }
            text if self.in_results => self.result(text, record),
            text => {
                let (plugin, rest) = logged.and(text.strip_prefix("--- "))?.split_once(':')?;
                match plugin.trim_start_matches("maven-").trim_end_matches("-plugin") {
                    "surefire" => record.set_version(rest),
                    "jar" | "war" | "install" => self.packaged = true,
                    _ => {}
                }
            }
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        if self.ran_nothing && !self.packaged && !record.is_open() && record.runs() == 0 {
            record.finish(Counts::default());
        }
    }
}

impl Surefire {
    fn summary(&mut self, text: &str, record: &mut Record) -> Option<()> {
        let figures = Figures::trailing(text);
        figures.has(&["Errors"]).then_some(())?;
        // Each class has such a line too, with its time.
        if !text.contains("Time elapsed") {
            let failed = figures.sum(&["Failures", "Errors"]);
            let counts = out_of(figures.sum(&["Tests run"]), failed, figures.sum(&["Skipped"]));
            record.report(Counts { flaky: figures.sum(&["Flakes"]), ..counts }, self.in_results);
            (self.in_results, self.listing) = (false, None);
        }
        Some(())
    }

    /// `CartTest.totals:12 expected:<3>`, or the same after the package when a test was rerun.
    fn result(&mut self, text: &str, record: &mut Record) {
        match text {
            "Failures:" | "Errors:" | "Failed tests:" | "Tests in error:" => {
                self.listing = Some(Outcome::Failed);
            }
            "Flakes:" | "Flaked tests:" => self.listing = Some(Outcome::Flaky),
            _ => {
                let path = text.split([' ', ':', '(']).next().unwrap_or_default();
                let class = path.find(|c: char| c.is_ascii_uppercase()).unwrap_or(path.len());
                let name = path[class..].trim_end_matches("->");
                if let Some(outcome) = self.listing.filter(|_| name.contains('.')) {
                    record.name(outcome, name);
                }
            }
        }
    }
}
