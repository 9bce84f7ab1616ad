//! Real output of real runners gives the counts that its `expected.json` lists.

use std::path::Path;

use bstr::ByteSlice;
use serde_json::Value;

use super::super::{
    console::{LINES_READ_AT_FIRST, LONG_STREAK},
    fuzz::read_in_pieces,
    junit::JunitReports,
    parsed::{ParsedTests, sum},
};
use crate::model::Counts;

pub struct Recording {
    pub file: String,
    pub command: String,
    pub bytes: Vec<u8>,
    pub counts: Option<Counts>,
    /// The cache that replayed the run, where the entry names one.
    replayed: Option<String>,
}

/// `folder` starts at the repository.
pub fn samples(folder: &str) -> Vec<Recording> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let entries: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!entries.is_empty());
    let sample = |entry: Value| {
        let file = entry["file"].as_str().unwrap().to_owned();
        let path = folder.join(&file);
        let command = entry["command"].as_str().unwrap_or_default().to_owned();
        let replayed = entry["replayed"].as_str().map(str::to_owned);
        let counts = match ["passed", "failed", "skipped", "flaky"].map(|key| entry[key].as_u64()) {
            [Some(passed), Some(failed), Some(skipped), Some(flaky)] => {
                Some(Counts { passed, failed, skipped, flaky })
            }
            _ => None,
        };
        let bytes = std::fs::read(&path).unwrap();
        Recording { file, command, bytes, counts, replayed }
    };
    entries.into_iter().map(sample).collect()
}

pub fn console_samples() -> Vec<Recording> {
    ["console", "variants"]
        .iter()
        .flat_map(|it| samples(&format!("fixtures/runners/{it}")))
        .collect()
}

/// Without those whose counts come from the runner's silence, and those that have labels already.
fn telling_samples() -> Vec<Recording> {
    let has_labels =
        |it: &Recording| ["turbo", "pnpm", "nx"].iter().any(|name| it.file.starts_with(name));
    console_samples()
        .into_iter()
        .filter(|it| !it.bytes.trim_ascii().is_empty() && !has_labels(it))
        .collect()
}

#[track_caller]
fn assert_counts(samples: Vec<Recording>, read: impl Fn(&Recording) -> ParsedTests) {
    let wrong = |sample: &Recording| {
        let counts = read(sample).counts();
        (counts != sample.counts)
            .then(|| format!("{}: {counts:?}, not {:?}", sample.file, sample.counts))
    };
    let wrong: Vec<String> = samples.iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn rewritten(sample: &Recording, line: impl Fn(&str) -> String) -> ParsedTests {
    let output: String = String::from_utf8_lossy(&sample.bytes).lines().map(line).collect();
    read_in_pieces(&sample.command, [output.as_bytes()])
}

fn report(sample: &Recording) -> ParsedTests {
    let mut reports = JunitReports::default();
    reports.read(&sample.bytes[..]).unwrap();
    reports.parsed
}

#[test]
fn console_output_gives_its_counts() {
    assert_counts(console_samples(), |it| read_in_pieces(&it.command, [&it.bytes[..]]));
}

#[test]
fn a_replay_is_told_from_a_real_run() {
    for sample in samples("fixtures/runners/variants") {
        let cache = super::read(&sample.bytes).replay.map(|replay| replay.cache);
        assert_eq!(cache, sample.replayed.as_deref(), "{}", sample.file);
    }
}

#[test]
fn a_passing_run_raises_no_alarm() {
    let passing = console_samples().into_iter().filter(|sample| sample.file.contains("-pass"));
    for sample in passing {
        let parsed = super::read(&sample.bytes);
        assert_eq!((parsed.breakage, parsed.unfinished), (None, None), "{}", sample.file);
    }
}

#[test]
fn a_run_that_broke_off_is_never_taken_as_whole() {
    let endings = ["--exit.txt", "--bail.txt", "--throws.txt", "--maxfail.txt", "--fail-fast.txt"];
    let is_cut = |it: &Recording| endings.iter().any(|ending| it.file.ends_with(ending));
    // tap-spec prints nothing of its own before its summary.
    for sample in
        console_samples().into_iter().filter(|it| is_cut(it) && !it.file.starts_with("tap-spec"))
    {
        let parsed = super::read(&sample.bytes);
        let alarm = parsed.breakage.or(parsed.unfinished);
        assert!(alarm.is_some() || parsed.failed() > 0, "{}", sample.file);
    }
}

#[test]
fn one_runner_is_recognised_in_each_recording() {
    for sample in telling_samples().into_iter().filter(|it| !it.file.starts_with("chain")) {
        let runners = super::read(&sample.bytes).runners;
        assert!(runners.len() <= 1, "{}: {runners:?}", sample.file);
    }
}

#[test]
fn colour_and_crlf_change_nothing() {
    assert_counts(console_samples(), |it| {
        rewritten(it, |line| format!("\x1b[32m{line}\x1b[0m\r\n"))
    });
}

#[test]
fn labels_of_task_runners_change_nothing() {
    for label in ["web:test:", "@shop/web:test:", "packages/web test:", "web:", "[0]", "app-1  |"] {
        let mut samples = telling_samples();
        samples.iter_mut().for_each(|it| it.bytes = [b"$ run-tests\n", &it.bytes[..]].concat());
        assert_counts(samples, |it| rewritten(it, |line| format!("{label} {line}\n")));
    }
}

#[test]
fn a_run_deep_in_a_long_output_is_found() {
    let filler = "Compiling something\n".repeat(LINES_READ_AT_FIRST + 1);
    assert_counts(telling_samples(), |it| {
        read_in_pieces(&it.command, [filler.as_bytes(), &it.bytes])
    });
}

#[test]
fn output_inside_a_long_run_counts_as_inside_a_short_one() {
    let runs = [
        (
            "     Running tests/a.rs (target/debug/deps/a-1)\nrunning 9999 tests\n",
            "test a ... ok\n",
        ),
        ("=== test session starts ===\ncollected 9999 items\n", "test_a.py::test_a PASSED\n"),
        ("TAP version 13\n1..9999\n", "ok\n"),
    ];
    for sample in telling_samples() {
        for (start, result) in runs {
            let [short, long] = [1, LONG_STREAK + 2].map(|tests| {
                let results = result.repeat(tests);
                let parsed =
                    read_in_pieces("", [start.as_bytes(), results.as_bytes(), &sample.bytes]);
                (parsed.failed(), parsed.breakage, parsed.unfinished, parsed.runners)
            });
            assert_eq!(long, short, "{} after {result}", sample.file);
        }
    }
}

/// The outputs that end in good order, with counts.
fn whole_samples() -> Vec<Recording> {
    let samples = samples("fixtures/runners/console").into_iter();
    samples.filter(|it| it.counts.is_some() && !it.bytes.trim_ascii().is_empty()).collect()
}

fn pairs(join: impl Fn(&[u8], &[u8]) -> Vec<u8>) -> Vec<Recording> {
    let samples = whole_samples();
    let runner = |sample: &Recording| sample.file.split("--").next().unwrap().to_owned();
    let mut random = fastrand::Rng::with_seed(1);
    let mut pairs = Vec::new();
    for first in &samples {
        for second in &samples {
            if runner(first) == runner(second) || random.u8(..20) == 0 {
                pairs.push(Recording {
                    file: format!("{} and {}", first.file, second.file),
                    command: String::new(),
                    replayed: None,
                    bytes: join(&first.bytes, &second.bytes),
                    counts: Some(sum(first.counts.unwrap(), second.counts.unwrap())),
                });
            }
        }
    }
    pairs
}

#[test]
fn runs_one_after_another_are_summed() {
    assert_counts(pairs(|first, second| [first, second].concat()), |it| super::read(&it.bytes));
}

#[test]
fn labelled_runs_at_the_same_time_are_summed() {
    let mixed = |first: &[u8], second: &[u8]| {
        let labelled = |label: &'static str, output: &[u8]| {
            let line =
                |(index, line): (usize, &[u8])| (index, [label.as_bytes(), line, b"\n"].concat());
            output.lines().enumerate().map(line).collect::<Vec<_>>()
        };
        let mut lines = [labelled("web:test: ", first), labelled("api:test: ", second)].concat();
        lines.sort_by_key(|(index, _)| *index);
        lines.into_iter().flat_map(|(_, line)| line).collect()
    };
    assert_counts(pairs(mixed), |it| super::read(&it.bytes));
}

#[test]
fn junit_reports_give_their_counts() {
    assert_counts(samples("fixtures/runners/junit"), report);
}

/// These belong to other projects, so they are read where a checkout has them beside it.
#[test]
fn other_projects_junit_reports_give_their_counts() {
    let folder = "../shared/junit-public";
    if Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).exists() {
        assert_counts(samples(folder), report);
    }
}

pub fn sample(file: &str) -> Recording {
    console_samples().into_iter().find(|sample| sample.file == file).unwrap()
}
