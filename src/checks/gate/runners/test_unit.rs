//! Ruby's test-unit.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "test-unit",
    keywords: &["Loaded suite", "0 assertion", ".: (0", "====\n", "====\r"],
    start: start::<TestUnit>,
    marker: |line| {
        let is_heading = starts_with_any(line, &["Failure: ", "Error: "]);
        heading_or_boundary(is_heading, is_rule(line))
    },
};

#[derive(Default)]
struct TestUnit {
    is_loaded: bool,
    /// Runs in several processes may overlap, and each owes a summary.
    unfinished: u64,
    is_below_rule: bool,
    /// The summary counts faults, and one test may have several.
    last_faulty: String,
    further_faults: u64,
    /// These are faults of a class's `startup` or `shutdown`.
    outside: u64,
    /// With `-v`, each test is named below its classes before it runs.
    outline: Outline,
    running: Option<String>,
    /// The latest line is a command that stays silent when it finds nothing.
    may_stay_silent: bool,
}

/// test-unit prints nothing at all for a suite without tests.
pub fn is_silent_when_empty(command: &str) -> bool {
    let is_test_file = |word: &str| {
        let name = word.rsplit('/').next().and_then(|name| name.strip_suffix(".rb"));
        name.is_some_and(|name| name.starts_with("test_") || name.ends_with("_test"))
    };
    let command = command.strip_prefix("bundle exec ").unwrap_or(command);
    let runs_a_file = command.starts_with("ruby ") && command.split(' ').any(is_test_file);
    (runs_a_file || command == "rake test") && !command.contains(['>', '|', ';', '&'])
}

impl OutputParser for TestUnit {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        self.may_stay_silent = line.strip_prefix("$ ").is_some_and(is_silent_when_empty);
        let is_loaded = std::mem::replace(&mut self.is_loaded, line.starts_with("Loaded suite "));
        let is_below_rule = std::mem::replace(&mut self.is_below_rule, is_rule(line));
        if is_loaded && line == "Started" {
            self.unfinished += 1;
            tracker.begin();
        } else if let Some((tests, figures)) = summary(line) {
            self.conclude(tests, &figures, tracker);
        } else if !self.is_loaded {
            tracker.is_open().then_some(())?;
            let is_fault = is_below_rule && self.fault(line, tracker).is_some();
            if !is_fault && !self.is_below_rule {
                self.verbose_result(line, tracker)?;
            }
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if self.may_stay_silent {
            tracker.found_no_tests();
        }
    }
}

impl TestUnit {
    fn conclude(&mut self, tests: u64, figures: &Figures, tracker: &mut RunTracker) {
        let failed = figures.sum(&["failures", "errors"]).saturating_sub(self.further_faults);
        let counts = out_of(tests + self.outside, failed, figures.sum(&["pendings", "omissions"]));
        tracker.outside_tests(self.outside);
        tracker.report(counts, tracker.is_open());
        *self = Self { unfinished: self.unfinished.saturating_sub(1), ..Self::default() };
        if self.unfinished > 0 {
            tracker.begin();
        }
    }

    fn fault(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (kind, rest) = line.split_once(": ")?;
        match (kind, leading_name(rest)) {
            ("Failure" | "Error", Some(name)) if name == self.last_faulty => {
                self.further_faults += 1
            }
            ("Failure" | "Error", Some(name)) => {
                name.clone_into(&mut self.last_faulty);
                tracker.name(Failed, name);
            }
            ("Failure" | "Error", None) => self.outside += 1,
            ("Pending", name) => tracker.name(Skipped, name?),
            ("Omission", _) => tracker.name(Skipped, rest.strip_suffix(']')?.rsplit_once(" [")?.1),
            _ => return None,
        }
        Some(())
    }

    /// Reads `  test_adds:<tabs>.: (0.000390)`, which a test's output or its fault may cut in two.
    fn verbose_result(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        if let Some((test, _)) = text.split_once(":\t").filter(|_| indent >= 2) {
            let classes = self.outline.joined(indent, "", "::");
            self.running = Some(format!("{test}({})", classes.strip_suffix("::")?));
        } else if self.running.is_none() {
            self.outline.enter(indent, text.strip_suffix(':')?);
        }
        let (before, time) = text.strip_suffix(')')?.rsplit_once(": (")?;
        is_made_of(time, b"0123456789.").then_some(())?;
        let name = self.running.take()?;
        if before.ends_with('.') {
            tracker.name(Passed, &name);
        }
        Some(())
    }
}

/// Gives `test: adds (twice)(CartTest)`, which a colon and a message may follow.
fn leading_name(text: &str) -> Option<&str> {
    let opens_class = |(at, _): &(usize, &str)| {
        text[at + 1..].starts_with(char::is_uppercase) && !text[..*at].ends_with(' ')
    };
    let (class, _) = text.match_indices('(').find(opens_class)?;
    let closes = |end: &usize| text[*end..].is_empty() || text[*end..].starts_with(':');
    let end = text[class..].match_indices(')').map(|(at, _)| class + at + 1).find(closes)?;
    // A fault outside the tests starts with a class, and its message may hold anything.
    text.starts_with(|c: char| !c.is_uppercase()).then(|| &text[..end])
}

fn is_rule(line: &str) -> bool {
    line.len() >= 20 && is_made_of(line, b"=")
}

/// Reads `3 tests, 3 assertions, 0 failures, 0 errors, 0 pendings, 0 omissions, 0 notifications`.
fn summary(line: &str) -> Option<(u64, Figures<'_>)> {
    let (tests, rest) = number_of("test", line)?;
    let figures = Figures::leading(rest)?;
    let labels = ["assertions", "failures", "errors", "pendings", "omissions"];
    labels.iter().all(|label| figures.has(&[label])).then_some((tests, figures))
}
