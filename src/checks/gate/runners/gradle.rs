//! Gradle, which gives counts only after a failure, unless `testLogging` lists each test.

use std::collections::BTreeMap;

use super::prelude::*;

pub const FORMAT: OutputFormat = OutputFormat {
    name: "gradle",
    keywords: &["> Task ", "PASS", "FAIL", "SKIP", "0 test", "BUILD "],
    start: start::<Gradle>,
    marker: |line| {
        let failed = event(line).map(|(outcome, _)| outcome == Failed);
        let is_heading = failed == Some(true) || line == "* What went wrong:";
        let ends = failed.is_some() || starts_with_any(line, &["> Task ", "* Try:"]);
        heading_or_boundary(is_heading, ends || summary(line).is_some())
    },
};

const CACHE: Replay = Replay {
    cache: "Gradle",
    remedy: "run `gradle cleanTest test --no-build-cache`, or `gradle test --rerun`",
};
const LOUDER: &str =
    "Gradle prints no counts: declare junit = \"**/build/test-results/**/TEST-*.xml\"";
const MOST_TASKS: usize = 10_000;
/// A task whose name starts with one of these words, and ends in `Test`, runs tests.
const SUITES: &str = "test unit int functional acceptance e2e component jvm js connected";

#[derive(Default)]
struct Gradle {
    /// The test tasks that ran. A task's heading is printed again whenever its output resumes.
    tasks: BTreeMap<String, TestTask>,
    current: Option<String>,
    ran_nothing: bool,
    /// A build that packages may have no tests on purpose.
    packaged: bool,
}

#[derive(Default)]
struct TestTask {
    events: Counts,
    summary: Option<Counts>,
}

impl OutputParser for Gradle {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(heading) = line.strip_prefix("> Task ") {
            self.task(heading, tracker);
        } else if starts_with_any(line, &["BUILD SUCCESSFUL in ", "BUILD FAILED in "]) {
            let has_failed = line.starts_with("BUILD FAILED") && !self.tasks.is_empty();
            self.settle(tracker);
            if has_failed && tracker.parsed.failed() == 0 {
                tracker.broke("the build failed");
            }
        } else if let Some(counts) = summary(line) {
            let task = self.current.clone().unwrap_or_default();
            self.tasks.entry(task).or_default().summary = Some(counts);
        } else {
            let task = self.tasks.get_mut(self.current.as_ref()?)?;
            let (outcome, name) = event(line)?;
            count(&mut task.events, outcome);
            if name.ends_with(" > initializationError") || name.ends_with(" > classMethod") {
                tracker.outside_tests(1);
            } else {
                tracker.name(outcome, name);
            }
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        self.settle(tracker);
    }
}

impl Gradle {
    fn task(&mut self, heading: &str, tracker: &mut RunTracker) {
        let (path, state) = heading.split_once(' ').unwrap_or((heading, ""));
        let name = path.rsplit(':').next().unwrap_or(path);
        self.packaged |= ["assemble", "build"].contains(&name);
        let is_suite = SUITES.split(' ').any(|suite| name.starts_with(suite));
        let runs_tests = name == "test" || (is_suite && name.ends_with("Test"));
        self.current = None;
        match state {
            _ if !runs_tests || self.tasks.len() >= MOST_TASKS => {}
            "UP-TO-DATE" | "FROM-CACHE" => tracker.parsed.replay = Some(CACHE),
            "NO-SOURCE" | "SKIPPED" => self.ran_nothing = true,
            _ => {
                self.tasks.entry(path.to_owned()).or_default();
                self.current = Some(path.to_owned());
            }
        }
    }

    fn settle(&mut self, tracker: &mut RunTracker) {
        let build = std::mem::take(self);
        if build.ran_nothing && !build.packaged && tracker.parsed.replay.is_none() {
            tracker.finish(Counts::default());
        }
        for task in build.tasks.into_values() {
            match task.summary.or(Some(task.events).filter(|events| events.passed > 0)) {
                Some(counts) => tracker.finish(counts),
                None => tracker.finish_uncounted(LOUDER),
            }
        }
    }
}

/// Reads `5 tests completed, 1 failed, 1 skipped`.
fn summary(line: &str) -> Option<Counts> {
    let (all, rest) = number_of("test", line)?;
    let figures = Figures::leading(rest.strip_prefix(" completed")?)?;
    Some(out_of(all, figures.sum(&["failed"]), figures.sum(&["skipped"])))
}

/// Reads `CartTest > totals() FAILED`.
fn event(line: &str) -> Option<(TestOutcome, &str)> {
    let (name, word) = line.rsplit_once(' ')?;
    let outcome = outcome_of(word, &["PASSED"], &["FAILED"], &["SKIPPED"])?;
    (name.contains(" > ") && !name.starts_with(' ')).then_some((outcome, name))
}
