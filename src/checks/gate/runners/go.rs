//! `go test`, which has no summary: with `-v` the results are counted, and without it there are none.

use std::collections::HashSet;

use super::prelude::*;

pub const NAME: &str = "go test";
pub const CACHE: Replay = Replay { cache: "Go", remedy: "add -count=1 to the go test command" };
pub const BROKEN_PACKAGE: &str = "a package failed to build or failed outside its tests";
/// Parallel tests all start before any of them ends.
pub const MOST_AT_ONCE: usize = 100_000;

pub const FORMAT: OutputFormat = OutputFormat {
    name: NAME,
    keywords: &[" RUN ", "PASS", "FAIL", "SKIP", "ok  ", "no test"],
    start: start::<Go>,
    marker: |line| {
        let text = line.trim_start();
        if text.starts_with("--- FAIL: ") {
            return Some(FailureMarker::ResultLine);
        }
        let is_heading = starts_with_any(line, &["# ", "panic: test timed out"]);
        let starts = ["=== ", "--- ", "FAIL", "PASS", "ok  ", "?   ", "goroutine "];
        heading_or_boundary(is_heading, starts_with_any(text, &starts))
    },
};

const LOUDER: &str = "plain `go test` prints no counts: use `go test -json` or `go test -v`";
const SILENT_PACKAGE: &str = "a Go package listed no test and is not counted: see whether its \
                              TestMain returned early, or it ran without -v";

/// This is the state of the package whose output is passing by.
#[derive(Default)]
struct Go {
    running: HashSet<String>,
    counts: Counts,
    /// The test binary has printed its last word, which is all there is when it is run directly.
    has_ended: bool,
}

impl OutputParser for Go {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        if let Some(name) = line.strip_prefix("=== RUN   ") {
            tracker.begin();
            self.has_ended = false;
            if self.running.len() < MOST_AT_ONCE && name.len() < 4096 {
                self.running.insert(name.to_owned());
            }
        } else if matches!(line, "PASS" | "FAIL") {
            tracker.is_open().then_some(())?;
            self.has_ended = self.running.is_empty();
        } else if let Some((package, note)) = package_result(line) {
            let outcome = if line.starts_with("FAIL") { Failed } else { Passed };
            self.package(outcome, package, note, tracker);
        } else {
            let (outcome, name) = test_result(line)?;
            if self.running.remove(name) {
                count(&mut self.counts, outcome);
            } else if tracker.is_open() || outcome != Failed {
                return None;
            }
            tracker.name(outcome, name);
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if self.has_ended {
            tracker.finish(self.counts);
        } else {
            // Their package was never printed, so they would match no other run's.
            tracker.forget_names();
        }
        // Beside packages that listed their tests, one that is `ok` without any had none to list.
        let parsed = &mut tracker.parsed;
        let is_verbose = parsed.counted.is_some_and(|counts| counts.executed() > 0);
        if is_verbose && parsed.breakage.is_none() && parsed.uncounted.take().is_some() {
            parsed.advice = Some(SILENT_PACKAGE);
        }
    }
}

impl Go {
    fn package(&mut self, outcome: TestOutcome, name: &str, note: &str, tracker: &mut RunTracker) {
        // Go never says "ok" while a test runs, so a test printed that.
        if outcome == Passed && (!self.running.is_empty() || tracker.inside_another_run) {
            return;
        }
        let Self { running, counts, .. } = std::mem::take(self);
        if note.starts_with("(cached)") && !note.contains("[no test") {
            tracker.parsed.replay = Some(CACHE);
        }
        if outcome == Failed && counts.failed == 0 {
            tracker.broke(if note.starts_with('[') { BROKEN_PACKAGE } else { "a package failed" });
        }
        tracker.qualify_names(name);
        if !running.is_empty() {
            tracker.abort();
        } else if total(counts) > 0 || note.contains("[no test") {
            tracker.finish(counts);
        } else if !note.starts_with('[') {
            tracker.finish_uncounted(LOUDER);
        }
    }
}

/// Reads `ok  \tpackage\t0.01s`, `FAIL\tpackage [build failed]` or `?   \tpackage\t[no test files]`.
fn package_result(line: &str) -> Option<(&str, &str)> {
    let rest = strip_any_prefix(line, &["ok  ", "FAIL\t", "FAIL  ", "?   "])?;
    let (package, note) = rest.trim_start().split_once([' ', '\t'])?;
    let note = note.trim_start();
    let time = note.split([' ', '\t']).next()?;
    let notes = ["(cached)", "[no test files]", "[build failed]", "[setup failed]"];
    let is_timed = is_duration(time) && time.rsplit_once('.').is_some_and(|it| it.1.len() == 4);
    (is_timed || starts_with_any(note, &notes)).then_some((package, note))
}

/// Reads `--- PASS: TestCart/empty (0.00s)`, which may follow output that had no line feed.
fn test_result(line: &str) -> Option<(TestOutcome, &str)> {
    let (text, _) = line.strip_suffix("s)")?.rsplit_once(" (")?;
    let (word, name) = text.rsplit_once(": ")?;
    Some((outcome_of(word.rsplit_once("--- ")?.1, &["PASS"], &["FAIL"], &["SKIP"])?, name))
}
