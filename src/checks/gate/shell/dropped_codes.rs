//! Commands that go on after one test run has failed, so that another's report could cover for it.

use std::path::Path;

use super::{
    programs::{package_script, runs_tests},
    steps::{Step, named_files, steps},
};
use crate::sys::fs;

const LARGEST_SCRIPT: u64 = 1 << 20;
/// A step with one of these words may fail without any test failing.
const HOUSEKEEPING: [&str; 10] =
    ["rm", "rmdir", "mkdir", "cp", "mv", "kill", "pkill", "down", "stop", "clean"];

/// Also reads the package scripts and shell scripts that the command names.
pub fn drops_one_of_several(command: &str, cwd: &Path) -> bool {
    let of_package = steps(command).into_iter().filter_map(|step| package_script(&step, cwd));
    let files = named_files(&[command.to_owned()], cwd).into_iter();
    let of_files = files
        .filter(|path| path.extension().is_some_and(|it| it == "sh" || it == "bash"))
        .filter_map(|path| String::from_utf8(fs::read_limited(&path, LARGEST_SCRIPT).ok()?).ok());
    let mut scripts = of_package.map(|script| script.own).chain(of_files);
    let stops_at_errors =
        |script: &str| ["set -e", "sh -e", "errexit"].iter().any(|it| script.contains(it));
    drops(command, true) || scripts.any(|script| drops(&script, stops_at_errors(&script)))
}

fn drops(script: &str, stops_at_errors: bool) -> bool {
    let steps = steps(script);
    let is_housekeeping =
        |step: &Step| step.words().iter().any(|word| HOUSEKEEPING.contains(&word.as_str()));
    let is_dropped = |pair: &[Step]| drops_code(pair) && !is_housekeeping(&pair[0]);
    let goes_on = (!stops_at_errors || script.contains("set +e")) && !script.contains("$?");
    let is_followed = |(at, step): (usize, &Step)| {
        step.then == ";" && runs_tests(step) && steps[at + 1..].iter().any(runs_tests)
    };
    // A runner that stands alone before its `|| true` wrote the report itself.
    steps.len() > 2 && steps.windows(2).any(is_dropped)
        || goes_on && steps.iter().enumerate().any(is_followed)
}

/// Whether the second of two steps makes a pass of the first one's failure.
pub(super) fn drops_code(pair: &[Step]) -> bool {
    let words = Vec::from_iter(pair[1].text.split_whitespace());
    pair[0].then == "||" && matches!(words[..], ["true" | ":" | "echo", ..] | ["exit", "0"])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_code_is_dropped_only_where_a_failing_run_is_followed_by_more() {
        for (script, stops_at_errors, expected) in [
            ("sh unit.sh || true; pytest --junitxml a.xml", true, true),
            ("pytest --junitxml a.xml\nnpm test || echo failed", true, true),
            ("set +e; jest; pytest", true, true),
            ("jest; pytest", false, true),
            ("jest; pytest", true, false),
            ("jest && pytest", false, false),
            ("jest; a=$?; pytest && exit $a", false, false),
            ("pytest; echo done", false, false),
            ("pytest --junitxml a.xml || true", true, false),
            ("rm a.xml || true; pytest; docker compose down || true", true, false),
            ("pytest || pytest --last-failed; echo done", true, false),
        ] {
            assert_eq!(super::drops(script, stops_at_errors), expected, "{script}");
        }
    }
}
