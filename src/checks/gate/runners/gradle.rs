//! Gradle, which gives counts only after a failure, unless `testLogging` lists each test.

use std::collections::BTreeMap;

use super::{
    super::{names::Outcome, tally::Replay},
    Cue, Kind, Record, Runner, start,
    words::{Figures, count, number_of, out_of},
};
use crate::model::Counts;

pub const KIND: Kind = Kind {
    name: "gradle",
    markers: &["> Task ", "PASS", "FAIL", "SKIP", "0 test", "BUILD "],
    start: start::<Gradle>,
    cue: |line| {
        let failed = event(line).map(|(outcome, _)| outcome == Outcome::Failed);
        let ends = failed.is_some() || line.starts_with("> Task ") || line.starts_with("* Try:");
        Cue::of(
            failed == Some(true) || line == "* What went wrong:",
            ends || summary(line).is_some(),
        )
    },
};

const CACHE: Replay = Replay {
    cache: "Gradle",
    remedy: "run `gradle cleanTest test --no-build-cache`, or `gradle test --rerun`",
};
const LOUDER: &str =
    "Gradle prints no counts: declare junit = \"**/build/test-results/**/TEST-*.xml\"";
const MOST_TASKS: usize = 10_000;
const SUITES: [&str; 10] = [
    "test",
    "unit",
    "int",
    "functional",
    "acceptance",
    "e2e",
    "component",
    "jvm",
    "js",
    "connected",
];

#[derive(Default)]
struct Gradle {
    /// The test tasks that ran. A task's heading is printed again whenever its output resumes.
    tasks: BTreeMap<String, Task>,
    current: Option<String>,
    ran_nothing: bool,
    /// A build that packages may have no tests on purpose.
    packaged: bool,
}

#[derive(Default)]
struct Task {
    events: Counts,
    summary: Option<Counts>,
}

impl Runner for Gradle {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(heading) = line.strip_prefix("> Task ") {
            self.task(heading, record);
        } else if line.starts_with("BUILD SUCCESSFUL in ") || line.starts_with("BUILD FAILED in ") {
            if line.starts_with("BUILD FAILED") && !self.tasks.is_empty() {
                record.broke("the build failed");
            }
            self.settle(record);
        } else if let Some(counts) = summary(line) {
            let task = self.current.clone().unwrap_or_default();
            self.tasks.entry(task).or_default().summary = Some(counts);
        } else {
            let task = self.tasks.get_mut(self.current.as_ref()?)?;
            let (outcome, name) = event(line)?;
            count(&mut task.events, outcome);
            if name.ends_with(" > initializationError") || name.ends_with(" > classMethod") {
                record.outside_tests(1);
            } else {
                record.name(outcome, name);
            }
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        self.settle(record);
    }
}

impl Gradle {
    fn task(&mut self, heading: &str, record: &mut Record) {
        let (path, state) = heading.split_once(' ').unwrap_or((heading, ""));
        let name = path.rsplit(':').next().unwrap_or(path);
        self.packaged |= ["assemble", "build"].contains(&name);
        let runs_tests = name == "test"
            || (name.ends_with("Test") && SUITES.iter().any(|suite| name.starts_with(suite)));
        self.current = None;
        match state {
            _ if !runs_tests || self.tasks.len() >= MOST_TASKS => {}
            "UP-TO-DATE" | "FROM-CACHE" => record.tally.replay = Some(CACHE),
            "NO-SOURCE" | "SKIPPED" => self.ran_nothing = true,
            _ => {
                self.tasks.entry(path.to_owned()).or_default();
                self.current = Some(path.to_owned());
            }
        }
    }

    fn settle(&mut self, record: &mut Record) {
        let build = std::mem::take(self);
        if build.ran_nothing && !build.packaged && record.tally.replay.is_none() {
            record.finish(Counts::default());
        }
        for task in build.tasks.into_values() {
            match task.summary.or(Some(task.events).filter(|events| events.passed > 0)) {
                Some(counts) => record.finish(counts),
                None => record.finish_uncounted(LOUDER),
            }
        }
    }
}

/// `5 tests completed, 1 failed, 1 skipped`
fn summary(line: &str) -> Option<Counts> {
    let (all, rest) = number_of("test", line)?;
    let figures = Figures::leading(rest.strip_prefix(" completed")?)?;
    Some(out_of(all, figures.sum(&["failed"]), figures.sum(&["skipped"])))
}

/// `CartTest > totals() FAILED`
fn event(line: &str) -> Option<(Outcome, &str)> {
    let (name, word) = line.rsplit_once(' ')?;
    let outcome = match word {
        "PASSED" => Outcome::Passed,
        "FAILED" => Outcome::Failed,
        "SKIPPED" => Outcome::Skipped,
        _ => return None,
    };
    (name.contains(" > ") && !name.starts_with(' ')).then_some((outcome, name))
}
