//! Signs that a runner stops early or fails for more than its tests: in its output, its flags and
//! its settings.

use std::{path::Path, sync::LazyLock};

use regex::{Regex, bytes::RegexSet};

use super::obstacle::Obstacle;
use crate::{redact::strip_escapes, sys::fs};

const LONGEST_LINE: usize = 4096;
const LARGEST_SETTINGS: u64 = 1 << 20;
const TURN_OFF: &str = "turn that off, so that every test runs";

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Broken,
    Stopped,
    Threshold,
    Coverage,
    Starter(&'static str),
    /// The runner goes on to its other targets only with this flag.
    StoppedWithout(&'static str, &'static str),
    CargoWentOn,
}

const IN_OUTPUT: &[(&str, Sign)] = &[
    // Beside a failing test, the counts of these runners say nothing of such a failure.
    (r"● Test suite failed to run|⎯ Failed Suites|^# Unhandled error between", Sign::Broken),
    (
        r#"failureType: 'hookFailed'|"(before|after) (all|each)" hook|occurred outside of examples"#,
        Sign::Broken,
    ),
    (r"unexpected successes=|COMPILATION ERROR|^FAILURE: Build completed with", Sign::Broken),
    (r"^!+ .*(stopping after|Interrupted|Exit|Failed)|^INTERNALERROR>", Sign::Stopped),
    (r"^Test Suites:.* \d+ of \d+ total", Sign::Stopped),
    (r"tests? (was|were) not run due to|^\s*\d+ did not run|Testing stopped early", Sign::Stopped),
    (r"^panic: |^Bail out!|^\[INFO\] .*\.\.\.+ SKIPPED", Sign::Stopped),
    (
        r"^error: test failed, to rerun",
        Sign::StoppedWithout("--no-fail-fast", "add --no-fail-fast"),
    ),
    (r"^error: \d+ targets? failed", Sign::CargoWentOn),
    (r"^Execution failed for task", Sign::StoppedWithout("--continue", "add --continue")),
    (r"Required test coverage|(?i:coverage.*(threshold|fail-under))", Sign::Threshold),
    (r"Coverage (enabled|summary|report)|% Stmts", Sign::Coverage),
    (r"^\s*evaluation failed :\(|^ERROR: .*commands failed", Sign::Starter("tox")),
    (r"^nox > ", Sign::Starter("nox")),
    (
        r"^error: [Rr]ecipe `|^task: Failed to run task|^Tasks: TOP => \S+ => ",
        Sign::Starter("the task runner"),
    ),
    (r"^\s*Tasks: +\d+ successful|^\s*NX +Run|^lerna ERR!", Sign::Starter("the task runner")),
    (
        r"ERR_PNPM_RECURSIVE|^npm (error|ERR!) +(in )?workspace",
        Sign::Starter("the package manager"),
    ),
    (r#"^ERROR: ".*" exited with \d+"#, Sign::Starter("npm-run-all")),
    (r"^\[\w+\] .* exited with code \d+", Sign::Starter("concurrently")),
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static OUTPUT: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(IN_OUTPUT.iter().map(|(text, _)| format!("(?m){text}")))
        .expect("the patterns are valid")
});
static FAILED_TARGET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^g?make(?:\[\d+\])?: \*\*\* \[(?:.*: )?([^\]]+)\] Error"));
static STOP_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)[\s=](--bail|--?fail-?fast|--exitfirst|--max-?fail\w*|--stop-on-\w+|--stepwise|--next-failure)\b",
        r"|(?:mocha|jest|uvu).*\s(-b)\b|(?:unittest|manage\.py).*\s(-[vb]*f[vb]*)\b",
        r"|(?:pytest|playwright).*[\s=](-[vqs]*x[vqs]*)\b",
    ))
});
static THRESHOLD_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"--(cov-)?fail-under|--check-coverage|--100\b|--coverage\.?[tT]hreshold|--test-coverage-(lines|branches|functions)",
    )
});
static LATER_PHASE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bmvnw?\s.*\b(package|verify|install)\b"));
static SETTINGS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\.(mocha|nyc|c8)rc|(jest|vitest|vite|playwright|ava|nyc)\.config\.|package\.json$|\.rspec$|\.simplecov$|spec_helper\.rb$|jasmine\.|phpunit\.|bunfig\.toml$)",
    )
});
static STOP_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?im)^[^#/\n]*?\b(?:(bail|fail_?fast|stopOn(?:Spec)?(?:Failure|Error|Defect)|maxFailures)["']?\s*[:=]\s*["']?(?:true|[1-9]|!*process)|(fail-fast))"#,
    )
});
static THRESHOLD_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?im)^[^#/\n]*?(coverageThreshold|thresholds["']?\s*:|check-?coverage|minimum_coverage)"#,
    )
});

/// Reads one command's output as it comes.
#[derive(Default)]
pub struct OutputSigns {
    seen: Vec<Sign>,
    /// The first target that make reported as failed.
    pub failed_target: Option<String>,
    unended_line: Vec<u8>,
}

impl OutputSigns {
    pub fn push(&mut self, output: &[u8]) {
        let whole = memchr::memrchr(b'\n', output).map_or(0, |at| at + 1);
        if whole > 0 {
            let lines = [&std::mem::take(&mut self.unended_line), &output[..whole]].concat();
            self.read(&strip_escapes(&lines));
        }
        self.unended_line.extend(&output[whole..]);
        self.unended_line.truncate(LONGEST_LINE);
    }

    pub fn finish(mut self) -> Self {
        self.push(b"\n");
        self
    }

    fn read(&mut self, lines: &[u8]) {
        for sign in OUTPUT.matches(lines).into_iter().map(|index| IN_OUTPUT[index].1) {
            if !self.seen.contains(&sign) {
                self.seen.push(sign);
            }
        }
        if self.failed_target.is_none() {
            let lines = String::from_utf8_lossy(lines);
            self.failed_target = FAILED_TARGET.captures(&lines).map(|found| found[1].to_owned());
        }
    }

    /// `commands` has a line for each command and variable on the way to the runner.
    pub fn obstacle(&self, commands: &str, folder: &Path) -> Option<Obstacle> {
        let stops = |cause: String, remedy| Obstacle::Stops { cause, remedy };
        if let Some(flag) = first_group(&STOP_FLAG, commands) {
            return Some(stops(flag, TURN_OFF));
        }
        let of_output = self.seen.iter().find_map(|sign| match *sign {
            Sign::Stopped => Some(stops("its log says so".into(), "let it run every test: turn off stopping at a failure, and fix a test that crashes it")),
            Sign::Broken => Some(Obstacle::Broken("a test file or a hook failed too")),
            Sign::Threshold => Some(Obstacle::Threshold),
            Sign::Starter(name) => Some(Obstacle::Starter(name)),
            Sign::StoppedWithout(flag, remedy) => {
                let went_on = commands.contains(flag) || self.seen.contains(&Sign::CargoWentOn);
                (!went_on).then(|| stops(format!("it lacks {flag}"), remedy))
            }
            Sign::Coverage | Sign::CargoWentOn => None,
        });
        let of_settings = |(name, text): (String, String)| match first_group(&STOP_SETTING, &text) {
            Some(key) => Some(stops(format!("{key} in {name}"), TURN_OFF)),
            None => (self.seen.contains(&Sign::Coverage) && THRESHOLD_SETTING.is_match(&text))
                .then_some(Obstacle::Threshold),
        };
        of_output
            .or_else(|| THRESHOLD_FLAG.is_match(commands).then_some(Obstacle::Threshold))
            .or_else(|| LATER_PHASE.is_match(commands).then_some(Obstacle::Starter("Maven")))
            .or_else(|| settings(folder, commands).into_iter().find_map(of_settings))
    }
}

fn first_group(pattern: &Regex, text: &str) -> Option<String> {
    Some(pattern.captures(text)?.iter().skip(1).flatten().next()?.as_str().to_owned())
}

/// Gives the name and the text of each runner's settings in the folder, and of those that a command names.
fn settings(folder: &Path, commands: &str) -> Vec<(String, String)> {
    let listed = ["", "spec/", "spec/support/"].into_iter().flat_map(|below| {
        let names = fs::list(&folder.join(below)).unwrap_or_default().into_iter();
        names.filter(|name| SETTINGS_FILE.is_match(name)).map(move |name| format!("{below}{name}"))
    });
    let words = Vec::from_iter(commands.split([' ', '=', '\n']));
    let named = words.windows(2).filter(|pair| ["--config", "-c"].contains(&pair[0]));
    let read = |name: String| {
        let bytes = fs::read_limited(&folder.join(&name), LARGEST_SETTINGS).ok()?;
        // A package's other scripts are no settings. One key a line keeps a URL from reading as a comment.
        let text = match serde_json::from_slice::<serde_json::Map<_, _>>(&bytes) {
            Ok(mut keys) => {
                keys.retain(|key: &String, _| key != "scripts" && !key.ends_with("ependencies"));
                format!("{:#}", serde_json::Value::Object(keys))
            }
            Err(_) => String::from_utf8_lossy(&bytes).into_owned(),
        };
        Some((name, text))
    };
    listed.chain(named.map(|pair| pair[1].to_owned())).filter_map(read).collect()
}
