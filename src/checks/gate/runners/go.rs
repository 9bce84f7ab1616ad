//! `go test`, which has no summary: with `-v` the results are counted, and without it there are none.

use std::collections::HashSet;

use super::{
    super::{
        names::Outcome,
        tally::{Replay, total},
    },
    Cue, Kind, Record, Runner, start,
    words::{count, is_duration},
};
use crate::model::Counts;

pub const NAME: &str = "go test";
pub const CACHE: Replay = Replay { cache: "Go", remedy: "add -count=1 to the go test command" };
pub const BROKEN_PACKAGE: &str = "a package failed to build or failed outside its tests";
/// Parallel tests all start before any of them ends.
pub const MOST_AT_ONCE: usize = 100_000;

pub const KIND: Kind = Kind {
    name: NAME,
    markers: &[" RUN ", "PASS", "FAIL", "SKIP", "ok  ", "no test"],
    start: start::<Go>,
    cue: |line| {
        let text = line.trim_start();
        if text.starts_with("--- FAIL: ") {
            return Some(Cue::Verdict);
        }
        let is_heading = line.starts_with("# ") || line.starts_with("panic: test timed out");
        let starts = ["=== ", "--- ", "FAIL", "PASS", "ok  ", "?   ", "goroutine "];
        Cue::of(is_heading, starts.iter().any(|start| text.starts_with(start)))
    },
};

const LOUDER: &str = "plain `go test` prints no counts: use `go test -json` or `go test -v`";

/// The package whose output is passing by.
#[derive(Default)]
struct Go {
    running: HashSet<String>,
    counts: Counts,
    /// The test binary has printed its last word, which is all there is when it is run directly.
    has_ended: bool,
}

impl Runner for Go {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(name) = line.strip_prefix("=== RUN   ") {
            record.begin();
            self.has_ended = false;
            if self.running.len() < MOST_AT_ONCE && name.len() < 4096 {
                self.running.insert(name.to_owned());
            }
        } else if matches!(line, "PASS" | "FAIL") {
            record.is_open().then_some(())?;
            self.has_ended = self.running.is_empty();
        } else if let Some((package, note)) = package_result(line) {
            self.package(line.starts_with("FAIL"), package, note, record);
        } else {
            let (outcome, name) = test_result(line)?;
            if self.running.remove(name) {
                count(&mut self.counts, outcome);
            } else if record.is_open() || outcome != Outcome::Failed {
                return None;
            }
            record.name(outcome, name);
        }
        Some(())
    }

    fn end(&mut self, record: &mut Record) {
        if self.has_ended {
            record.finish(self.counts);
        } else {
            // Their package was never printed, so they would match no other run's.
            record.forget_names();
        }
    }
}

impl Go {
    fn package(&mut self, failed: bool, package: &str, note: &str, record: &mut Record) {
        // Go never says "ok" while a test runs, so a test printed that.
        if !failed && (!self.running.is_empty() || record.inside_another_run) {
            return;
        }
        let Self { running, counts, .. } = std::mem::take(self);
        if note.starts_with("(cached)") && !note.contains("[no test") {
            record.tally.replay = Some(CACHE);
        }
        if failed && counts.failed == 0 {
            record.broke(if note.starts_with('[') { BROKEN_PACKAGE } else { "a package failed" });
        }
        record.qualify_names(package);
        if !running.is_empty() {
            record.abort();
        } else if total(counts) > 0 || note.contains("[no test") {
            record.finish(counts);
        } else if !note.starts_with('[') {
            record.finish_uncounted(LOUDER);
        }
    }
}

/// `ok  \tpackage\t0.01s`, `FAIL\tpackage [build failed]` or `?   \tpackage\t[no test files]`.
fn package_result(line: &str) -> Option<(&str, &str)> {
    let rest = ["ok  ", "FAIL\t", "FAIL  ", "?   "].iter().find_map(|it| line.strip_prefix(it))?;
    let (package, note) = rest.trim_start().split_once([' ', '\t'])?;
    let note = note.trim_start();
    let time = note.split([' ', '\t']).next()?;
    let notes = ["(cached)", "[no test files]", "[build failed]", "[setup failed]"];
    let is_timed = is_duration(time) && time.rsplit_once('.').is_some_and(|it| it.1.len() == 4);
    (is_timed || notes.iter().any(|known| note.starts_with(known))).then_some((package, note))
}

/// `--- PASS: TestCart/empty (0.00s)`, which may follow output that had no line feed.
fn test_result(line: &str) -> Option<(Outcome, &str)> {
    let (text, _) = line.strip_suffix("s)")?.rsplit_once(" (")?;
    let (word, name) = text.rsplit_once(": ")?;
    let outcome = match word.rsplit_once("--- ")?.1 {
        "PASS" => Outcome::Passed,
        "FAIL" => Outcome::Failed,
        "SKIP" => Outcome::Skipped,
        _ => return None,
    };
    Some((outcome, name))
}
