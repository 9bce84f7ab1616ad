//! The gate's judge, from what its commands printed and how they ended.

use super::{
    super::{facts::GateFacts, judge::decide, junit::JunitReports},
    read,
};
use crate::{
    checks::failure::conclude,
    model::Measurements,
    redact::Redactor,
    sys::process::{
        Ending::{self, Exited, Killed, NotStarted, Stopped},
        SIGKILL, SIGPIPE,
    },
};

const GREEN: &str = "2 passed in 0.1s\n";
const RED: &str = "1 failed, 2 passed in 0.1s\n";
const SKIPPED: &str = "2 skipped in 0.1s\n";
const RETRIED: &str = "2 passed, 1 rerun in 0.1s\n";
const CUT_OFF: &str = "=== test session starts ===\ncollected 2 items\n";
const CACHED: &str = "> nx run web:test  [local cache]\n";

fn facts(outputs: &[&str], ending: Ending) -> GateFacts<'static> {
    let mut facts = GateFacts::default();
    outputs.iter().for_each(|output| facts.add("check", ending.clone(), read(output)));
    facts
}

/// Gives "pass", or "status reason: detail; hint".
fn decided(settings: &str, facts: &GateFacts, log_tail: &str) -> String {
    let run = if settings.contains("run =") { "" } else { "run = 'check'" };
    let gate = toml::from_str(&format!("name = 'unit'\n{run}\n{settings}")).unwrap();
    let result = decide(&gate, facts, log_tail);
    let outcome = conclude(result, Measurements::default(), &Redactor::default()).outcome;
    match outcome.cause() {
        Some(it) => format!("{} {}: {}; {}", outcome.status(), it.reason, it.detail, it.hint),
        None => outcome.status().to_string(),
    }
}

#[test]
fn a_bad_ending_gives_its_likeliest_cause() {
    for (output, ending, expected) in [
        ("", Exited(2), "fail exit-code: exited 2; fix what the log shows"),
        (RED, Exited(1), "fail exit-code: exited 1 with 1 failing test"),
        (RED, Exited(127), "fail exit-code: exited 127 with 1 failing test"),
        (GREEN, Exited(1), "fail exit-code: exited 1, although no test failed"),
        (SKIPPED, Exited(5), "fail exit-code: exited 5, and no test ran (2 skipped)"),
        ("", Exited(126), "error exit-code: exited 126: a command can't be executed"),
        ("", Exited(127), "error exit-code: exited 127: a command was not found"),
        ("", Exited(141), "fail exit-code: exited 141: a pipe was closed early"),
        ("", Killed(SIGPIPE), "fail exit-code: was killed by signal 13: a pipe was closed"),
        ("", Killed(SIGKILL), "fail exit-code: was killed by signal 9; something killed it"),
        ("", NotStarted("no".into()), "error spawn: could not be started: no"),
        ("", Stopped, "fail timeout: ran past its timeout of 10m; look for a hung test"),
        (GREEN, Stopped, "fail timeout: ran past its timeout of 10m; it printed results"),
        ("Watch Usage", Stopped, "fail timeout: ran past its timeout of 10m; it seems to be in"),
    ] {
        let decided = decided("", &facts(&[output], ending), output);
        assert!(decided.starts_with(expected), "{decided}");
    }
    let in_a_list = decided("run = ['a', 'check']", &facts(&[""], Exited(2)), "");
    assert!(in_a_list.contains("exited 2, in `check`;"), "{in_a_list}");
}

#[test]
fn exit_zero_passes_only_when_the_output_agrees() {
    let no_docs =
        "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 filtered out\n";
    let filtered = &no_docs.replace("0 filtered", "3 filtered");
    for (settings, outputs, expected) in [
        ("", &[""][..], "pass"),
        ("", &[GREEN], "pass"),
        ("", &[RED], "fail masked-failure: exited 0, but 1 test failed"),
        ("", &[CUT_OFF], "fail masked-failure: exited 0, but pytest never reached"),
        ("", &[SKIPPED], "fail no-tests: exited 0, but no test ran (2 skipped)"),
        ("", &[GREEN, SKIPPED], "fail no-tests"),
        ("", &[GREEN, no_docs], "pass"),
        ("", &[no_docs], "fail no-tests: exited 0, but no test ran (none found)"),
        ("", &[GREEN, filtered], "fail no-tests: exited 0, but no test ran (3 filtered out)"),
        ("min_tests = 0", &[SKIPPED], "pass"),
        ("min_tests = 0", &[""], "pass"),
        ("min_tests = 2", &[GREEN], "pass"),
        ("min_tests = 3", &[GREEN], "fail no-tests: exited 0, but only 2 tests ran"),
        ("min_tests = 1", &[""], "fail no-tests: exited 0, but its counts are unknown"),
        ("", &[RETRIED], "fail flaky: 1 test passed only on a retry"),
        ("allow_retries = true", &[RETRIED], "pass"),
        ("", &[CACHED], "fail replayed: exited 0, but Nx's cache"),
        ("", &[CACHED, RETRIED, SKIPPED, RED], "fail masked-failure"),
        ("", &[CACHED, RETRIED, SKIPPED], "fail no-tests"),
        ("", &[CACHED, RETRIED], "fail flaky"),
    ] {
        let decided = decided(settings, &facts(outputs, Exited(0)), "");
        assert!(decided.starts_with(expected), "{settings} {outputs:?}: {decided}");
    }
}

#[test]
fn reports_replace_the_consoles_counts() {
    for (console, code, report, expected) in [
        (RED, 0, "<testcase name='a'/>", "pass"),
        (SKIPPED, 0, "<testcase name='a'/>", "pass"),
        (GREEN, 0, "<testcase name='a'><failure/></testcase>", "fail masked-failure"),
        (GREEN, 0, "<testsuite/>", "fail no-tests"),
        (RED, 0, "<testsuite>", "fail report: exited 0, but it is truncated"),
        ("", 2, "<testsuite>", "fail exit-code"),
    ] {
        let (mut facts, mut reports) = (facts(&[console], Exited(code)), JunitReports::default());
        if let Err(cause) = reports.read(report.as_bytes()) {
            reports.note_problem(cause, "write it whole");
        }
        facts.count_from(reports);
        let decided = decided("", &facts, "");
        assert!(decided.starts_with(expected), "{report}: {decided}");
    }
}
