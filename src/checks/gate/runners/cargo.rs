//! `cargo test`, and anything else that uses Rust's own test harness.

use super::{
    super::{names::Outcome, tally::total},
    Cue, Kind, Record, Runner, start,
    words::{Figures, number_of},
};

pub const KIND: Kind = Kind {
    name: "cargo test",
    markers: &["0 test", "0 pass", " ... ", "/deps/", "-tests ", "--- ", ") due to"],
    start: start::<Cargo>,
    cue: |line| {
        let ends = ["test result: ", "failures:", "successes:"].iter().any(|s| line.starts_with(s));
        Cue::of(is_capture(line), ends)
    },
};

const DEEPEST: usize = 32;

#[derive(Default)]
struct Cargo {
    /// The test binary that cargo has announced, and that has yet to start.
    announced: Option<String>,
    /// A test may run a suite of its own, or print one.
    runs: Vec<Run>,
    /// With `--nocapture`, a test's output comes between its name and its result.
    awaited: Option<String>,
}

struct Run {
    planned: u64,
    binary: Option<String>,
    quoted: bool,
    /// Other programs say "running 3 tests" too.
    certain: bool,
}

impl Runner for Cargo {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        if let Some(summary) = line.strip_prefix("test result: ") {
            self.summary(summary, record)?;
        } else if let Some(rest) = line.strip_prefix("running ") {
            let (planned, _) = number_of("test", rest).filter(|(_, rest)| rest.is_empty())?;
            let binary = self.announced.take();
            if self.runs.len() == DEEPEST {
                self.runs.pop();
            }
            let certain = binary.is_some();
            self.runs.push(Run { planned, binary, quoted: record.quoting, certain });
        } else if record.quoting {
            return None;
        } else if let Some(binary) = binary(line) {
            self.announced = Some(binary.to_owned());
        } else if is_broken_test_target(line) && !record.is_open() {
            record.broke("the tests did not compile");
        } else {
            self.progress(line, record)?;
        }
        if self.runs.iter().any(|run| run.certain) {
            record.begin();
        }
        Some(())
    }
}

impl Cargo {
    fn progress(&mut self, line: &str, record: &mut Record) -> Option<()> {
        let depth = self.runs.len();
        let run = self.runs.last_mut()?;
        let mut result = None;
        if let Some((name, rest)) = line.strip_prefix("test ").and_then(|it| it.split_once(" ..."))
        {
            self.awaited = Some(name.to_owned());
            result = outcome(rest.trim_start());
        } else if let Some(name) = line.strip_suffix(" --- FAILED") {
            self.awaited = Some(name.to_owned());
            result = Some(Outcome::Failed);
        } else if is_capture(line) {
            record.quoting = true;
        } else if matches!(line, "ok" | "FAILED") {
            result = outcome(line);
        } else if line.is_empty() || !line.bytes().all(|mark| b".iF".contains(&mark)) {
            return None;
        }
        run.certain = true;
        if let Some(outcome) = result
            && let Some(name) = self.awaited.take()
            && (depth == 1 || run.binary.is_some())
        {
            let parts: Vec<&str> =
                run.binary.as_deref().into_iter().chain([stable(&name)]).collect();
            record.name(outcome, &parts.join(" › "));
        }
        Some(())
    }

    fn summary(&mut self, summary: &str, record: &mut Record) -> Option<()> {
        let figures = summary.strip_prefix("ok. ").or(summary.strip_prefix("FAILED. "))?;
        let figures = Figures::leading(figures.split("; finished").next()?)?;
        let counts = figures.counts(&["passed", "measured"], &["failed"], &["ignored"]);
        let Some(at) = self.runs.iter().rposition(|run| run.planned == total(counts)) else {
            // A run that stops at its first failure falls short of its plan.
            if !record.quoting || counts.failed > 0 {
                record.offer(counts);
            }
            return Some(());
        };
        let run = self.runs.drain(at..).next()?;
        let is_a_tests_own = record.is_open() && at > 0 && run.binary.is_none();
        if !run.quoted && (!is_a_tests_own || counts.failed > 0) {
            record.filtered_out(figures.sum(&["filtered out"]));
            record.finish(counts);
        }
        Some(())
    }
}

fn outcome(result: &str) -> Option<Outcome> {
    match result.split([' ', ',', ':']).next()? {
        "ok" | "bench" => Some(Outcome::Passed),
        "FAILED" => Some(Outcome::Failed),
        "ignored" => Some(Outcome::Skipped),
        _ => None,
    }
}

/// Without the parts that change: a doc test's line, and a mode that an ignored test does not show.
fn stable(name: &str) -> &str {
    let name = name.trim_end().trim_end_matches(" - should panic");
    name.rsplit_once(" (line ").map_or(name, |(item, _)| item)
}

fn binary(line: &str) -> Option<&str> {
    let line = line.strip_prefix("   ")?;
    if let Some(package) = line.strip_prefix("Doc-tests ") {
        return Some(package);
    }
    let path = line.strip_prefix("  Running ")?.rsplit_once("/deps/")?.1;
    path.split_once('-').map(|(name, _)| name)
}

fn is_capture(line: &str) -> bool {
    line.starts_with("---- ") && line.ends_with(" stdout ----")
}

fn is_broken_test_target(line: &str) -> bool {
    line.starts_with("error: could not compile `")
        && (line.contains(" test) due to") || line.contains("` (test \""))
}
