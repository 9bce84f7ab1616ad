//! Minitest, also as Rails and minitest-reporters show it.

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "minitest",
    keywords: &[
        "--seed 0",
        "0 assertion",
        "0 s = ",
        "Failure:\n",
        "Error:\n",
        " runs/s",
        "PASS",
        "FAIL",
    ],
    start: start::<Minitest>,
    marker: |line| match (fault(line), reported(line)) {
        (Some(Failed), _) => Some(FailureMarker::Preface),
        (_, Some((Failed, _))) => Some(FailureMarker::Heading),
        (Some(_), _) | (_, Some(_)) => Some(FailureMarker::Boundary),
        _ => {
            let ends = is_timing(line) || summary(line).is_some() || line.contains("rails test ");
            ends.then_some(FailureMarker::Boundary)
        }
    },
};

#[derive(Default)]
struct Minitest {
    has_options: bool,
    /// Runs in several processes may overlap, and each owes a summary.
    unfinished: u64,
    is_timed: bool,
    /// The line above announced a test with this outcome.
    announced: Option<TestOutcome>,
    /// With `-v`, a test's own output comes between its name and its result.
    running: Option<String>,
    /// The spec reporter puts the class above its tests, below a blank line.
    class: String,
    is_below_blank: bool,
}

impl OutputParser for Minitest {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if line.starts_with("Run options: ") && line.contains("--seed ") {
            self.has_options = true;
        } else if self.starts_a_run(line) {
            self.has_options = false;
            self.unfinished += 1;
            tracker.begin();
        } else if let Some(counts) = summary(line) {
            let is_real = std::mem::take(&mut self.is_timed);
            self.unfinished = self.unfinished.saturating_sub(is_real.into());
            tracker.report(counts, is_real);
            if self.unfinished > 0 {
                tracker.begin();
            }
        } else if !tracker.is_open() {
            return None;
        } else if is_timing(line) {
            self.is_timed = true;
        } else if line == "Interrupted. Exiting..." {
            tracker.broke("Minitest stopped before its last test");
        } else {
            self.result(line, tracker)?;
        }
        Some(())
    }
}

impl Minitest {
    fn starts_a_run(&self, line: &str) -> bool {
        let reporters = ["Started with run options ", "# Running tests with run options "];
        (self.has_options && matches!(line, "# Running:" | "# Running tests:"))
            || (starts_with_any(line, &reporters) && line.contains("--seed "))
    }

    fn result(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let is_below_blank = std::mem::replace(&mut self.is_below_blank, line.is_empty());
        if let Some(outcome) = std::mem::replace(&mut self.announced, fault(line)) {
            tracker.name(outcome, &stable(without_place(line))?);
        } else if let Some((outcome, test)) = reported(line) {
            let is_bare = line.starts_with("  ");
            let name = if is_bare { &format!("{}#{test}", self.class) } else { test };
            tracker.name(outcome, &stable(name)?);
        } else if self.announced.is_none() {
            if is_below_blank && line.starts_with(|c: char| !c.is_whitespace()) {
                line.clone_into(&mut self.class);
            }
            self.verbose_result(line, tracker)?;
        }
        Some(())
    }

    /// Reads `CartTest#test_adds = 0.00 s = .`
    fn verbose_result(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let ending = line.rsplit_once(" s = ");
        let before = ending.map_or(line, |(before, _)| before);
        if self.running.is_none() {
            let named =
                if ending.is_some() { before.rsplit_once(" =") } else { before.split_once(" =") };
            self.running = stable(named?.0);
        }
        let mark = ending?.1;
        let name = self.running.take()?;
        // The other outcomes are listed below.
        if mark == "." {
            tracker.name(Passed, &name);
        }
        Some(())
    }
}

/// Reads `  1) Failure:`, which Rails gives without the number.
fn fault(line: &str) -> Option<TestOutcome> {
    let word = numbered(line.trim_start()).unwrap_or(line);
    outcome_of(word, &[], &["Failure:", "Error:"], &["Skipped:"])
}

/// Reads `  test_adds   PASS (0.00s)` and ` FAIL CartTest#test_adds (0.01s)` of minitest-reporters.
fn reported(line: &str) -> Option<(TestOutcome, &str)> {
    let text = Some(without_duration(line)).filter(|text| text.len() < line.len())?;
    let outcome = |word| outcome_of(word, &["PASS"], &["FAIL", "ERROR"], &["SKIP"]);
    if let Some(text) = text.strip_prefix("  ") {
        let (test, word) = text.rsplit_once(' ')?;
        return Some((outcome(word)?, test.trim_end()));
    }
    let (word, test) = text.trim_start().split_once(' ')?;
    Some((outcome(word)?, test))
}

/// Drops ` [cart_test.rb:6]:` from the end.
fn without_place(line: &str) -> &str {
    let line = line.strip_suffix(':').unwrap_or(line);
    let is_place =
        |place: &str| place.rsplit_once(':').is_some_and(|it| it.1.parse::<u32>().is_ok());
    let placed = line.strip_suffix(']').and_then(|line| line.rsplit_once(" ["));
    placed.filter(|(_, place)| is_place(place)).map_or(line, |(name, _)| name)
}

/// A spec's name holds its position, as in `Cart#test_0002_adds`, which a new spec above changes.
fn stable(name: &str) -> Option<String> {
    let (class, test) = name.split_once("#test_").or_else(|| name.split_once('#'))?;
    let is_numbered =
        |(position, _): &(&str, &str)| position.len() == 4 && is_made_of(position, b"0123456789");
    Some(
        test.split_once('_')
            .filter(is_numbered)
            .map_or(name.to_owned(), |(_, title)| format!("{class}#{title}")),
    )
}

fn is_timing(line: &str) -> bool {
    let rest = strip_any_prefix(line, &["Finished in ", "Finished tests in ", "Fabulous run in "]);
    rest.and_then(|rest| rest.split(',').next()).is_some_and(is_duration)
}

/// Reads `6 runs, 5 assertions, 2 failures, 0 errors, 1 skips`.
fn summary(line: &str) -> Option<Counts> {
    let (runs, rest) = number_of("run", line).or_else(|| number_of("test", line))?;
    let figures = Figures::leading(rest)?;
    ["assertions", "failures", "errors", "skips"]
        .iter()
        .all(|label| figures.has(&[label]))
        .then_some(())?;
    Some(out_of(runs, figures.sum(&["failures", "errors"]), figures.sum(&["skips"])))
}
