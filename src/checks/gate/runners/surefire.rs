//! Maven's Surefire and Failsafe.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "surefire",
    keywords: &["Tests run: ", "T E S T", "Results", "No test", "Tests are", "--- "],
    start: start::<Surefire>,
    marker: |line| {
        let is_heading = line.contains("<<< ") && !line.contains("Tests run: ");
        let is_compile_error = line.starts_with("[ERROR] COMPILATION ERROR");
        let ends = line.starts_with("[INFO] ") && !line.starts_with("[INFO] ---");
        heading_or_boundary(is_heading || is_compile_error, ends || line.contains("Tests run: "))
    },
};

#[derive(Default)]
struct Surefire {
    in_results: bool,
    listing: Option<TestOutcome>,
    ran_nothing: bool,
    /// A build that packages may leave out the tests on purpose.
    packaged: bool,
}

impl OutputParser for Surefire {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let levels = ["[INFO]", "[WARNING]", "[WARN]", "[ERROR]"];
        let logged = strip_any_prefix(line, &levels);
        let has_level = logged.is_some();
        let has_begun = tracker.is_open() || tracker.runs() > 0;
        match logged.unwrap_or(line).trim() {
            "T E S T S" => tracker.begin(),
            "Results:" | "Results :" if has_level || tracker.is_open() => self.in_results = true,
            "No tests to run." | "Tests are skipped." if has_level => self.ran_nothing = true,
            "BUILD FAILURE" if has_begun && tracker.parsed.failed() == 0 => {
                tracker.broke("the build failed")
            }
            text if text.starts_with("Tests run: ") => self.summary(text, tracker)?,
            // `-q` leaves out the "Results:" above them.
            text @ ("Failures:" | "Errors:") if has_level => {
                self.in_results = true;
                self.result(text, tracker);
            }
            text if self.in_results => self.result(text, tracker),
            text => {
                let (plugin, rest) = logged.and(text.strip_prefix("--- "))?.split_once(':')?;
                match plugin.trim_start_matches("maven-").trim_end_matches("-plugin") {
                    "surefire" => tracker.set_version(rest),
                    "jar" | "war" | "install" => self.packaged = true,
                    _ => {}
                }
            }
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if self.ran_nothing && !self.packaged && !tracker.is_open() && tracker.runs() == 0 {
            tracker.finish(Counts::default());
        }
    }
}

impl Surefire {
    fn summary(&mut self, text: &str, tracker: &mut RunTracker) -> Option<()> {
        let figures = Figures::trailing(text);
        figures.has(&["Errors"]).then_some(())?;
        // Each class has such a line too, with its time.
        if !text.contains("Time elapsed") {
            let failed = figures.sum(&["Failures", "Errors"]);
            let counts = out_of(figures.sum(&["Tests run"]), failed, figures.sum(&["Skipped"]));
            tracker.report(Counts { flaky: figures.sum(&["Flakes"]), ..counts }, self.in_results);
            (self.in_results, self.listing) = (false, None);
        }
        Some(())
    }

    /// Reads `CartTest.totals:12 expected:<3>`, or the same after the package when a test was rerun.
    fn result(&mut self, text: &str, tracker: &mut RunTracker) {
        if matches!(text, "Failures:" | "Errors:" | "Failed tests:" | "Tests in error:") {
            self.listing = Some(Failed);
        } else if matches!(text, "Flakes:" | "Flaked tests:") {
            self.listing = Some(Flaky);
        } else if let Some(outcome) = self.listing {
            let path = text.split([' ', ':', '(']).next().unwrap_or_default();
            let class = path.find(|c: char| c.is_ascii_uppercase()).unwrap_or(path.len());
            if path[class..].contains('.') {
                tracker.name(outcome, path[class..].trim_end_matches("->"));
            }
        }
    }
}
