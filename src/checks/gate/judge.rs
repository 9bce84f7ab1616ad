//! Decides whether a gate passed, from how its commands ended and what they reported.

use super::{
    facts::{Excusal, GateFacts, SILENCED, Unreported, left_out},
    junit::OldReport,
    names::TestOutcome,
    parsed::{ParsedTests, Replay},
    shell::Silence,
};
use crate::{
    checks::{failure::Failure, output::describe},
    config::Gate,
    model::{Invocation, QuarantineEntry, Reason, text::plural},
    sys::process::{Ending, SIGKILL, SIGPIPE},
};

const JUNIT_WAY_OUT: &str = "if the tests only print such lines, declare a report, which then \
                             gives the counts: junit = \"reports/*.xml\"";
const WATCH_MODE: &str = "it seems to be in watch mode: make it run once, as with `vitest run` or \
                          `jest --watchAll=false`";
const LEFT_OPEN: &str =
    "it printed results and kept running: turn off watch mode, or close what the tests left open";
const HUNG: &str = "look for a hung test, a prompt or watch mode";
const HIDDEN: &str = "fix that, and remove what hides the exit code, such as `|| true`";
const CUT_OFF: &str = "look for a test that ends the process, or a filter that cuts the output";
const FIX_TESTS: &str = "fix the failing tests, then run: harness verify";
const NOT_STARTED: &str = "check `shell`, `cwd` and `env`";
const UNSEEN: &str =
    "look for what ends other processes, such as `pkill harness`, then run: harness verify";
const NOT_EXECUTABLE: &str = "make it executable (chmod +x), or correct `run`";
const NOT_FOUND: &str = "install it or the project's dependencies, or correct `run`";
const CLOSED_PIPE: &str = "`| head` or `| grep -q` cut off a program that could still fail: \
                           drop that part, since harness shortens the output itself";
const KILLED: &str = "something killed it, as the system does when memory runs out: see the log";
const SIGPIPE_CODE: i32 = 128 + SIGPIPE;
const SIGKILL_CODE: i32 = 128 + SIGKILL;

/// Fails for the first reason that applies. Only a timeout needs the end of the log.
pub fn decide(gate: &Gate, facts: &GateFacts, log_tail: &str) -> Result<(), Failure> {
    let mut failure = match facts.ending {
        Ending::Exited(code) if facts.has_ended_well() => {
            let despite = |mut failure: Failure| {
                let excused = if code == 0 { "" } else { " for its quarantined tests" };
                failure.detail = format!("exited {code}{excused}, but {}", failure.detail);
                failure
            };
            let failure = bad_report(facts)
                .or_else(|| masked_failure(facts))
                .or_else(|| unreported(facts))
                .or_else(|| beside_the_report(facts))
                .or_else(|| silenced(facts))
                .or_else(|| no_tests(gate, facts))
                .or_else(|| unrun_file(facts))
                .map(despite)
                .or_else(|| flaky(gate, facts.parsed()))
                .or_else(|| replayed(facts.console.replay?).map(despite))
                .or_else(|| copied(facts.reports.as_ref()?.old.as_ref()?).map(despite));
            return failure.map_or(Ok(()), Err);
        }
        Ending::Stopped => timeout(gate, facts, &log_tail.to_lowercase()),
        _ => bad_exit(gate, facts),
    };
    if gate.run.len() > 1 {
        failure.detail += &format!(", in `{}`", facts.command);
    }
    Err(failure)
}

pub fn unmet_precondition(command: &str, ending: &Ending) -> Failure {
    let detail = format!("its precondition {}: `{command}`", describe(ending));
    let hint = "provide what the precondition checks for, then run: harness verify";
    Failure::error(Reason::Precondition, detail, hint)
}

fn timeout(gate: &Gate, facts: &GateFacts, log_tail: &str) -> Failure {
    let prompts = ["watch usage", "watch mode", "watching", "file changes", "press q", "press h"];
    let longer = format!("timeout = \"{}s\"", gate.timeout().0.as_secs().max(1) * 3);
    let is_prompting = prompts.iter().any(|prompt| log_tail.contains(prompt));
    let hint = if facts.command.contains("watch") || is_prompting {
        WATCH_MODE.to_owned()
    } else {
        let cause = if facts.console.counts().is_some() { LEFT_OPEN } else { HUNG };
        format!("{cause}; if it is only slow, set {longer}")
    };
    Failure::fail(Reason::Timeout, format!("ran past its timeout of {}", gate.timeout()), hint)
}

fn bad_exit(gate: &Gate, facts: &GateFacts) -> Failure {
    let (parsed, ended) = (facts.parsed(), describe(&facts.ending));
    let failed = parsed.failed().saturating_sub(facts.excusal.failures);
    let fail = |what: &str, hint| Failure::fail(Reason::ExitCode, format!("{ended}{what}"), hint);
    let error = |what, hint| Failure::error(Reason::ExitCode, format!("{ended}: {what}"), hint);
    match facts.ending {
        Ending::NotStarted(_) => Failure::error(Reason::Spawn, ended, NOT_STARTED),
        Ending::Unseen => Failure::error(Reason::Spawn, ended, UNSEEN),
        // This comes before the codes, since Mocha exits with the number of its failures.
        _ if failed > 0 || facts.excusal.obstacle.is_some() => {
            let (what, hint) = failing_tests(gate, facts, failed);
            Failure::fail(Reason::ExitCode, format!("{ended}{what}"), hint)
        }
        Ending::Exited(126) => error("a command can't be executed", NOT_EXECUTABLE),
        Ending::Exited(127) => error("a command was not found", NOT_FOUND),
        Ending::Exited(SIGPIPE_CODE) | Ending::Killed(SIGPIPE) => {
            fail(": a pipe was closed early (SIGPIPE)", CLOSED_PIPE)
        }
        Ending::Exited(SIGKILL_CODE) | Ending::Killed(SIGKILL) => fail("", KILLED),
        _ => {
            let cause = match (parsed.breakage, parsed.counts(), left_out(parsed)) {
                (Some(what), ..) => &format!(": {what}"),
                (_, _, Some(what)) => &format!(", and no test ran ({what})"),
                (_, Some(_), _) => ", although no test failed",
                _ => "",
            };
            fail(cause, "fix what the log shows, then run: harness verify")
        }
    }
}

/// Gives the end of the cause, and the next step.
fn failing_tests(gate: &Gate, facts: &GateFacts, failed: u64) -> (String, String) {
    let Excusal { tests, obstacle, ended, .. } = &facts.excusal;
    if let Some((cause, hint)) = obstacle {
        return (format!(": every failing test is quarantined, but {cause}"), hint.clone());
    }
    let mut what = format!(" with {}", plural(failed, "failing test"));
    if tests.len() as u64 > facts.excusal.failures {
        what += &format!(", {} quarantined", tests.len() as u64 - facts.excusal.failures);
    }
    let quarantine = |test: &str| {
        Invocation::of("quarantine").operands([&gate.name, test]).option("--reason", "R")
    };
    let hint = match ended {
        Some(QuarantineEntry { test, until, .. }) => {
            what += &format!("; the quarantine of {test} ended on {until}");
            format!("fix that test, or renew its entry: {}", quarantine(test))
        }
        None if facts.parsed().names.of(TestOutcome::Failed).is_empty() => FIX_TESTS.to_owned(),
        None => format!(
            "{FIX_TESTS}. For one that fails without this change too: {}",
            quarantine("TEST")
        ),
    };
    (what, hint)
}

/// `decide` puts the exit code before the cause.
fn despite_exit(reason: Reason, what: &str, hint: &str) -> Option<Failure> {
    Some(Failure::fail(reason, what, hint))
}

fn bad_report(facts: &GateFacts) -> Option<Failure> {
    let (cause, hint) = facts.reports.as_ref()?.problem.as_ref()?;
    let hint = facts.console.replay.map_or(*hint, |replay| replay.remedy);
    despite_exit(Reason::Report, cause, hint)
}

fn masked_failure(facts: &GateFacts) -> Option<Failure> {
    let parsed = facts.parsed();
    let what = parsed.failure_beyond(facts.excusal.failures)?;
    let is_cut_off = parsed.unfinished.is_some() && parsed.failed() <= facts.excusal.failures;
    let remedy = if is_cut_off { CUT_OFF } else { HIDDEN };
    let hint = if facts.reports.is_some() { remedy } else { &format!("{remedy}; {JUNIT_WAY_OUT}") };
    despite_exit(Reason::MaskedFailure, &what, hint)
}

fn unreported(facts: &GateFacts) -> Option<Failure> {
    let is_excused = |it: &Unreported| {
        !it.tests.is_empty() && it.tests.iter().all(|test| facts.excusal.tests.contains(test))
    };
    let Unreported { command, what, .. } = facts.unreported.iter().find(|it| !is_excused(it))?;
    let hint = format!("{HIDDEN}; if its tests only print such lines, make it write a report too");
    despite_exit(Reason::MaskedFailure, &format!("`{command}` wrote no report, and {what}"), &hint)
}

fn beside_the_report(facts: &GateFacts) -> Option<Failure> {
    let reported = facts.parsed().failed();
    let (command, shown) = facts.dropping.iter().find(|(_, shown)| *shown > reported)?;
    let failures = plural(shown - reported, "failing test");
    let what = format!("`{command}` drops an exit code, and showed {failures} that no report has");
    let hint = format!(
        "{HIDDEN}; if its tests only print such lines, give each runner its own entry in a `run` list"
    );
    despite_exit(Reason::MaskedFailure, &what, &hint)
}

fn silenced(facts: &GateFacts) -> Option<Failure> {
    (facts.silence == Some(Silence::Certain) && facts.reports.is_none()).then_some(())?;
    let hint = "remove the `||` part, or declare a `junit` report";
    despite_exit(Reason::MaskedFailure, SILENCED, hint)
}

fn unrun_file(facts: &GateFacts) -> Option<Failure> {
    let what = format!("{} ended before any of its tests ran", facts.unrun_file.as_ref()?);
    let hint =
        "look for a `process.exit` in it or in what it imports; to leave a test out, skip it";
    despite_exit(Reason::MaskedFailure, &what, hint)
}

fn no_tests(gate: &Gate, facts: &GateFacts) -> Option<Failure> {
    (gate.min_tests != Some(0)).then_some(())?;
    let parsed = facts.parsed();
    let idle = facts.idle.clone().or_else(|| Some((facts.command, left_out(parsed)?)));
    if let Some((command, what)) = idle {
        let check = format!("check the filter, the paths and the skips of `{command}`");
        let hint = format!("{check}; if it may run no test, set min_tests = 0");
        return despite_exit(Reason::NoTests, &format!("no test ran ({what})"), &hint);
    }
    let least = gate.min_tests?;
    let Some(executed) = parsed.counts().map(|counts| counts.executed()) else {
        let unknown = "no test runner was recognised: declare a `junit` report";
        let what = format!("its counts are unknown, and min_tests is {least}");
        return despite_exit(Reason::NoTests, &what, parsed.uncounted.unwrap_or(unknown));
    };
    (executed < least).then_some(())?;
    let what = format!("only {} ran, and min_tests is {least}", plural(executed, "test"));
    despite_exit(Reason::NoTests, &what, "bring back the missing tests, or lower min_tests")
}

fn flaky(gate: &Gate, parsed: &ParsedTests) -> Option<Failure> {
    let flaky = parsed.counted?.flaky;
    let names = match parsed.names.of(TestOutcome::Flaky) {
        [] => String::new(),
        names => format!(": {}", names[..names.len().min(5)].join(", ")),
    };
    let detail = format!("{} passed only on a retry{names}", plural(flaky, "test"));
    let hint = "make such tests pass the first time, or accept retries with allow_retries = true";
    (flaky > 0 && !gate.allow_retries).then(|| Failure::fail(Reason::Flaky, detail, hint))
}

fn replayed(Replay { cache, remedy }: Replay) -> Option<Failure> {
    let what = format!("{cache}'s cache replayed the tests instead of running them");
    despite_exit(Reason::Replayed, &what, remedy)
}

fn copied(OldReport { path, original }: &OldReport) -> Option<Failure> {
    let what =
        format!("its report {path} is a copy of {}, from before this run", original.as_ref()?);
    despite_exit(Reason::Replayed, &what, "make the command run the tests and write a new report")
}
