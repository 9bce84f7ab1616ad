//! Decides whether a gate passed, from how its commands ended and what they reported.

use super::{
    junit::Reports,
    names::Outcome,
    tally::{Replay, Tally},
};
use crate::{
    config::Gate,
    model::{Counts, Status, reason, text::plural},
    process::Ending,
};

const JUNIT_WAY_OUT: &str = "if the tests only print such lines, declare a report, which then \
                             gives the counts: junit = \"reports/*.xml\"";
const WATCH_MODE: &str = "it seems to be in watch mode: make it run once, as with `vitest run` or \
                          `jest --watchAll=false`";
const SIGPIPE_CODE: i32 = 128 + libc::SIGPIPE;

pub struct Facts<'a> {
    /// The last command that ran, and how it ended.
    pub command: &'a str,
    pub ending: Ending,
    pub console: Tally,
    /// The first command that started a test runner and ran no test, with what it left out.
    idle: Option<(&'a str, String)>,
    pub reports: Option<Reports>,
}

impl Default for Facts<'_> {
    fn default() -> Self {
        let (console, ending) = (Tally::default(), Ending::Exited(0));
        Self { command: "", ending, console, idle: None, reports: None }
    }
}

impl<'a> Facts<'a> {
    pub fn add(&mut self, command: &'a str, ending: Ending, tally: Tally) {
        if self.idle.is_none() && !tally.is_empty_cargo_run() {
            let what = left_out(&tally).or_else(|| filtered_to_files(command, &tally));
            self.idle = what.map(|what| (command, what));
        }
        (self.command, self.ending) = (command, ending);
        self.console.add(tally);
    }

    pub fn count_from(&mut self, mut reports: Reports) {
        reports.tally.complete_from(&self.console);
        (self.idle, self.reports) = (None, Some(reports));
    }

    pub fn exited_zero(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    fn tally(&self) -> &Tally {
        self.reports.as_ref().map_or(&self.console, |reports| &reports.tally)
    }
}

/// Its texts are not masked yet.
pub struct Rejection {
    pub status: Status,
    pub reason: &'static str,
    pub detail: String,
    pub hint: String,
}

impl Rejection {
    fn fail(reason: &'static str, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status: Status::Fail, reason, detail: detail.into(), hint: hint.into() }
    }

    pub fn error(reason: &'static str, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status: Status::Error, ..Self::fail(reason, detail, hint) }
    }
}

/// The first reason that applies. `last_words` gives the end of the log.
pub fn rejection(gate: &Gate, facts: &Facts, last_words: impl Fn() -> String) -> Option<Rejection> {
    let in_list = |mut rejection: Rejection| {
        if gate.run.len() > 1 {
            rejection.detail = format!("{}, in `{}`", rejection.detail, facts.command);
        }
        rejection
    };
    match facts.ending {
        Ending::Stopped => Some(in_list(timeout(gate, facts, &last_words()))),
        Ending::Exited(0) => bad_report(facts)
            .or_else(|| masked_failure(facts))
            .or_else(|| no_tests(gate, facts))
            .or_else(|| flaky(gate, facts.tally()))
            .or_else(|| facts.console.replay.map(replayed)),
        _ => Some(in_list(bad_exit(facts))),
    }
}

pub fn unmet_precondition(command: &str, ending: &Ending) -> Rejection {
    Rejection::error(
        "precondition",
        format!("its precondition {}: `{command}`", describe(ending)),
        "provide what the precondition checks for, then run: harness verify",
    )
}

fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Exited(code) => format!("exited {code}"),
        Ending::Killed(signal) => format!("was killed by signal {signal}"),
        Ending::Stopped => "ran past the timeout".to_owned(),
        Ending::NotStarted(cause) => format!("could not be started: {cause}"),
    }
}

fn timeout(gate: &Gate, facts: &Facts, last_words: &str) -> Rejection {
    let last_words = last_words.to_lowercase();
    let prompts = ["watch usage", "watch mode", "watching", "file changes", "press q", "press h"];
    let longer = format!("timeout = \"{}s\"", gate.timeout().0.as_secs().max(1) * 3);
    let is_watching =
        facts.command.contains("watch") || prompts.iter().any(|it| last_words.contains(it));
    let hint = if is_watching {
        WATCH_MODE.to_owned()
    } else if facts.console.counts().is_some() {
        format!(
            "it printed results and kept running: turn off watch mode, or close what the tests \
             left open; if it is only slow, set {longer}"
        )
    } else {
        format!("look for a hung test, a prompt or watch mode; if it is only slow, set {longer}")
    };
    Rejection::fail(reason::TIMEOUT, format!("ran past its timeout of {}", gate.timeout()), hint)
}

fn bad_exit(facts: &Facts) -> Rejection {
    let (tally, ended) = (facts.tally(), describe(&facts.ending));
    let fail = |detail: String, hint: &str| Rejection::fail(reason::EXIT_CODE, detail, hint);
    let error = |what: &str, hint: &str| {
        Rejection::error(reason::EXIT_CODE, format!("{ended}: {what}"), hint)
    };
    match facts.ending {
        Ending::NotStarted(_) => Rejection::error("spawn", ended, "check `shell`, `cwd` and `env`"),
        // Before the codes: Mocha exits with the number of its failures.
        _ if tally.failed() > 0 => fail(
            format!("{ended} with {}", plural(tally.failed(), "failing test")),
            "fix the failing tests, then run: harness verify",
        ),
        Ending::Exited(126) => {
            error("a command can't be executed", "make it executable (chmod +x), or correct `run`")
        }
        Ending::Exited(127) => error(
            "a command was not found",
            "install it or the project's dependencies, or correct `run`",
        ),
        Ending::Exited(SIGPIPE_CODE) | Ending::Killed(libc::SIGPIPE) => fail(
            format!("{ended}: a pipe was closed early (SIGPIPE)"),
            "with pipefail, `| head` or `| grep -q` fails the command before it: drop that part, \
             since harness shortens the output itself",
        ),
        Ending::Exited(137) | Ending::Killed(libc::SIGKILL) => {
            fail(ended, "something killed it, as the system does when memory runs out: see the log")
        }
        _ => {
            let cause = match (tally.breakage, tally.counts(), left_out(tally)) {
                (Some(what), ..) => format!(": {what}"),
                (_, _, Some(what)) => format!(", and no test ran ({what})"),
                (_, Some(_), _) => ", although no test failed".to_owned(),
                _ => String::new(),
            };
            fail(ended + &cause, "fix what the log shows, then run: harness verify")
        }
    }
}

fn bad_report(facts: &Facts) -> Option<Rejection> {
    let fault = facts.reports.as_ref()?.fault.as_ref()?;
    let hint = facts.console.replay.map_or(fault.hint, |replay| replay.remedy);
    Some(Rejection::fail(reason::REPORT, format!("exited 0, but {}", fault.detail), hint))
}

fn masked_failure(facts: &Facts) -> Option<Rejection> {
    let tally = facts.tally();
    let hidden = "fix that, and remove what hides the exit code, such as `|| true`";
    let (what, remedy) = match (tally.failed(), tally.breakage, tally.unfinished) {
        (0, None, None) => return None,
        (0, _, Some(runner)) => (
            format!("{runner} never reached its summary"),
            "look for a test that ends the process, or a filter that cuts the output",
        ),
        (0, Some(what), _) => (what.to_owned(), hidden),
        (failed, ..) => (format!("{} failed", plural(failed, "test")), hidden),
    };
    let hint =
        if facts.reports.is_some() { remedy.into() } else { format!("{remedy}; {JUNIT_WAY_OUT}") };
    Some(Rejection::fail(reason::MASKED_FAILURE, format!("exited 0, but {what}"), hint))
}

/// Why no test ran, if none did.
fn left_out(tally: &Tally) -> Option<String> {
    let counts = tally.counts().filter(|counts| counts.executed() == 0)?;
    Some(match (counts.skipped, tally.filtered_out) {
        (0, 0) => "none found".to_owned(),
        (0, filtered) => format!("{filtered} filtered out"),
        (skipped, 0) => format!("{skipped} skipped"),
        (skipped, filtered) => format!("{skipped} skipped, {filtered} filtered out"),
    })
}

/// In newer Node.js, a file whose tests were all filtered out is a passing test. So is a script of
/// bare assertions, which is why this takes a filter in the command.
fn filtered_to_files(command: &str, tally: &Tally) -> Option<String> {
    let filters = ["--test-name-pattern", "--test-skip-pattern", "--test-only"];
    let only_files = tally.counts()?.executed() == tally.empty_files;
    (only_files && filters.iter().any(|filter| command.contains(filter)))
        .then(|| "all filtered out; node:test counted their files".to_owned())
}

fn no_tests(gate: &Gate, facts: &Facts) -> Option<Rejection> {
    let fail = |detail: String, hint: String| Some(Rejection::fail(reason::NO_TESTS, detail, hint));
    let tally = facts.tally();
    if gate.min_tests == Some(0) {
        return None;
    }
    if let Some((command, what)) =
        facts.idle.clone().or_else(|| Some((facts.command, left_out(tally)?)))
    {
        return fail(
            format!("exited 0, but no test ran ({what})"),
            format!(
                "check the filter, the paths and the skips of `{command}`; if it may run no test, \
                 set min_tests = 0"
            ),
        );
    }
    let least = gate.min_tests?;
    match tally.counts().as_ref().map(Counts::executed) {
        Some(executed) if executed >= least => None,
        Some(executed) => fail(
            format!(
                "exited 0, but only {} ran, and min_tests is {least}",
                plural(executed, "test")
            ),
            "bring back the missing tests, or lower min_tests".to_owned(),
        ),
        None => fail(
            format!("exited 0, but its counts are unknown, and min_tests is {least}"),
            tally
                .uncounted
                .unwrap_or("no test runner was recognised: declare a `junit` report")
                .into(),
        ),
    }
}

fn flaky(gate: &Gate, tally: &Tally) -> Option<Rejection> {
    let flaky = tally.counted.map(|it| it.flaky).filter(|it| *it > 0 && !gate.allow_retries)?;
    let names = match tally.names.of(Outcome::Flaky) {
        [] => String::new(),
        names => format!(": {}", names[..names.len().min(5)].join(", ")),
    };
    Some(Rejection::fail(
        reason::FLAKY,
        format!("{} passed only on a retry{names}", plural(flaky, "test")),
        "make such tests pass the first time, or accept retries with allow_retries = true",
    ))
}

fn replayed(Replay { cache, remedy }: Replay) -> Rejection {
    let detail =
        format!("exited 0, but {cache}'s cache replayed the tests instead of running them");
    Rejection::fail(reason::REPLAYED, detail, remedy)
}
