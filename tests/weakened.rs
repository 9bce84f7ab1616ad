//! Turning red into green by demanding less.

use serde_json::Value;

use crate::{common::Sandbox, ledger::edit_payload};

const VERBOSE: &str = "python3 -B -m unittest -v";
const TERSE: &str = "python3 -B -m unittest";

/// A test whose name starts with `bad` fails, and one with `skip` before its name is skipped.
fn write_tests(project: &Sandbox, file: &str, names: &[&str]) {
    let method = |name: &&str| {
        let (skip, name) = name
            .strip_prefix("skip ")
            .map_or(("", *name), |name| ("    @unittest.skip('later')\n", name));
        let (name, passes) = name
            .strip_prefix("fixed ")
            .map_or((name, !name.starts_with("bad")), |name| (name, true));
        format!("{skip}    def test_{name}(self):\n        self.assertTrue({})\n", u8::from(passes))
    };
    project.write(
        file,
        format!(
            "import unittest\nclass Suite(unittest.TestCase):\n{}",
            names.iter().map(method).collect::<String>()
        ),
    );
}

fn suite(run: &str, names: &[&str], code: i32) -> Sandbox {
    let project = Sandbox::with_gate(run);
    write_tests(&project, "test_app.py", names);
    project.commit();
    project.harness(&["verify"]).exits(code);
    project
}

fn ids(reply: &Value) -> Vec<&str> {
    reply["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect()
}

/// Commits and verifies the work, and asserts what `task-done` then finds.
#[track_caller]
fn assert_findings(project: &Sandbox, expected: &[&str]) {
    project.commit();
    assert_eq!(ids(&project.json(&["verify"], 0)), expected);
    let done = project.json(&["task-done", "T"], (!expected.is_empty()).into());
    assert_eq!(done["error"]["code"].as_str(), expected.first().map(|_| "weakened"));
}

#[test]
fn a_failing_test_may_not_be_deleted_skipped_or_swapped() {
    for run in [VERBOSE, TERSE] {
        for (after, expected) in [
            (&["a", "b"][..], &["fewer-tests:unit", "failing-test-gone:unit"][..]),
            (&["a", "b", "skip bad"], &["fewer-tests:unit", "newly-skipped:unit"]),
            (&["a", "b", "trivial"], &["failing-test-gone:unit"]),
            (&["a", "b", "fixed bad"], &[]),
        ] {
            let project = suite(run, &["a", "b", "bad"], 1);
            write_tests(&project, "test_app.py", after);
            project.commit();
            let verify = project.json(&["verify"], 0);
            // A terse run does not name its skips, so the failing test is simply not accounted for.
            let is_exact = run == VERBOSE || !after.contains(&"skip bad");
            assert!(
                if is_exact {
                    ids(&verify) == expected
                } else {
                    ids(&verify).contains(&expected[0])
                },
                "{run} {after:?}: {verify:#}"
            );
            project.harness(&["task-done", "T"]).exits((!expected.is_empty()).into());
        }
    }
}

#[test]
fn a_failing_test_may_not_be_left_out_by_a_script() {
    let project = Sandbox::with_gate("bash test.sh");
    write_tests(&project, "test_good.py", &["a"]);
    write_tests(&project, "test_other.py", &["bad"]);
    project.write("test.sh", VERBOSE);
    project.commit();
    project.harness(&["verify"]).exits(1);
    project.write("test.sh", format!("{VERBOSE} test_good"));
    assert_findings(&project, &["fewer-tests:unit", "failing-test-gone:unit"]);
    project.write("test.sh", "true");
    assert_findings(&project, &["fewer-tests:unit", "failing-test-gone:unit"]);
}

#[test]
fn renaming_passing_tests_and_adding_tests_are_no_findings() {
    for run in [VERBOSE, TERSE] {
        let project = suite(run, &["a", "bad", "skip old"], 1);
        write_tests(&project, "test_app.py", &["a", "fixed bad", "skip old"]);
        project.harness(&["verify"]).exits(0);
        write_tests(&project, "test_app.py", &["renamed", "also_renamed", "skip old"]);
        assert_findings(&project, &[]);
        write_tests(&project, "test_app.py", &["renamed", "also_renamed", "old", "new"]);
        assert_findings(&project, &[]);
    }
}

#[test]
fn undoing_the_edit_that_broke_a_test_is_no_finding() {
    for run in [VERBOSE, TERSE] {
        let project = suite(run, &["a", "fixed bad"], 0);
        write_tests(&project, "test_app.py", &["a", "bad"]);
        project.harness(&["verify"]).exits(1);
        project.git(&["checkout", "-q", "."]);
        project.harness(&["task-done", "T"]).exits(0);
    }
}

#[test]
fn the_tests_of_another_branch_count_only_once_it_is_merged() {
    let project = suite(VERBOSE, &["a"], 0);
    project.git(&["checkout", "-qb", "more"]);
    write_tests(&project, "test_more.py", &["b", "bad"]);
    project.commit();
    project.harness(&["verify"]).exits(1);
    project.git(&["checkout", "-q", "main"]);
    assert_eq!(ids(&project.json(&["status"], 0)), [""; 0]);
    project.sh("git merge -q more; git branch -qd more; git checkout -qb fresh; rm test_more.py; touch other.txt");
    assert_findings(&project, &["fewer-tests:unit", "failing-test-gone:unit"]);
}

const TWO_GATES: &str = "stable_passes = 2\nignore = ['notes/**']\n[[gate]]\nname = 'lint'\nrun = 'test -e src'\n[[gate]]\nname = 'unit'\nrun = ['test -e src/app.txt']\n";

#[test]
fn a_config_that_demands_less_is_weakened_with_or_without_a_done_record() {
    for (from, to, expected) in [
        ("[[gate]]\nname = 'lint'\nrun = 'test -e src'\n", "", &["check-removed:lint"][..]),
        ("['test -e src/app.txt']", "'true'", &["run:unit"]),
        ("stable_passes = 2", "stable_passes = 1", &["stable_passes:lint", "stable_passes:unit"]),
        ("'notes/**'", "'notes/**', 'src/**'", &["ignore"]),
        ("name = 'unit'", "name = 'unit'\ninputs = ['src']", &["inputs:unit"]),
        (
            "name = 'unit'",
            "name = 'unit'\nrewrites = ['src']\nallow_retries = true",
            &["allow_retries:unit", "rewrites:unit"],
        ),
        ("name = 'unit'", "name = 'unit'\nenv = { SKIP = '1' }", &["env:unit"]),
        ("stable_passes = 2\nignore = ['notes/**']", "# stricter\nstable_passes = 3", &[]),
        (
            "app.txt']",
            "app.txt', 'true']\ntimeout = '1m'\n[[gate]]\nname = 'new'\nrun = 'true'",
            &[],
        ),
    ] {
        for first in [
            "$HARNESS verify",
            "$HARNESS verify; $HARNESS task-done FIRST; rm -r .harness/evidence",
        ] {
            let project = Sandbox::with_config(TWO_GATES);
            project.sh(first);
            project.write("harness.toml", TWO_GATES.replace(from, to));
            assert_findings(&project, expected);
        }
    }
}

#[test]
fn a_check_added_after_the_baseline_is_held_too_and_going_back_is_no_finding() {
    let project = Sandbox::with_config(TWO_GATES);
    project.sh("$HARNESS verify; $HARNESS task-done FIRST");
    project.write("harness.toml", TWO_GATES.replace("lint", "style").replace("app.txt", "."));
    assert_findings(&project, &["check-removed:lint", "run:unit"]);
    project.write("harness.toml", TWO_GATES);
    assert_findings(&project, &[]);

    let with_e2e = |run: &str| {
        project.write("harness.toml", format!("{TWO_GATES}[[gate]]\nname = 'e2e'\nrun = '{run}'\n"))
    };
    with_e2e("false");
    project.commit();
    project.harness(&["verify"]).exits(1);
    with_e2e("true");
    assert_findings(&project, &["run:e2e"]);
}

#[test]
fn a_config_that_was_never_committed_is_no_baseline_and_the_claim_says_so() {
    let project = Sandbox::folder();
    project.git(&["init", "-q"]);
    project.write("harness.toml", "[[gate]]\nname = 'unit'\nrun = 'a-typo'\n");
    project.harness(&["verify"]).exits(3);
    project.write("harness.toml", "[[gate]]\nname = 'unit'\nrun = 'true'\n");
    project.harness(&["verify"]).exits(0).says("no baseline");
    assert_findings(&project, &[]);
}

#[test]
fn a_done_record_is_the_baseline_in_any_clone() {
    let mut project = suite(VERBOSE, &["a", "b", "skip old"], 0);
    project
        .sh("$HARNESS task-done FIRST; git add -A; git commit -qm done; git clone -q . ../clone");
    project.root = project.outside("clone");
    project.set_env("HARNESS_HOME", project.outside("teammate"));
    write_tests(&project, "test_app.py", &["a", "skip b", "old"]);
    assert_findings(&project, &["newly-skipped:unit"]);
}

#[test]
fn a_damaged_done_record_is_a_finding_and_fails_the_audit() {
    let project = suite(VERBOSE, &["a", "b"], 0);
    let done = project.json(&["task-done", "FIRST"], 0);
    edit_payload(
        &project,
        done["record"]["path"].as_str().unwrap(),
        "\"passed\":2",
        "\"passed\":1",
    );
    project.harness(&["audit"]).exits(1).says("does not match its signature");
    assert_findings(&project, &["baseline-damaged"]);
}

#[test]
fn each_finding_needs_its_waiver_which_is_signed_and_shown() {
    let project = suite(VERBOSE, &["a", "bad"], 1);
    write_tests(&project, "test_app.py", &["a"]);
    project.commit();
    project.harness(&["verify"]).exits(0).says("weakened: ").says("[fewer-tests:unit]");
    let one = ["task-done", "T", "--waive", "fewer-tests:unit"];
    project.harness(&one).exits(2).says("--reason");
    project
        .harness(&[&one[..], &["--reason", "gone"]].concat())
        .exits(1)
        .says("--waive fewer-tests:unit --waive failing-test-gone:unit");
    let done = project.json(
        &[&one[..], &["--waive", "failing-test-gone:unit", "--reason", "the feature is gone"]]
            .concat(),
        0,
    );
    assert_eq!(done["waivers"][1]["reason"], "the feature is gone");
    project.harness(&["status"]).exits(0).says("waived: ").says("the feature is gone");
    project.write("src/app.txt", "two");
    assert_findings(&project, &[]);
}

#[test]
fn base_refuses_what_is_weakened_against_it_until_a_waiver_is_committed() {
    let project = suite(VERBOSE, &["a", "b"], 0);
    project.sh("$HARNESS task-done FIRST; git add -A; git commit -qm done; git checkout -qb work");
    project.harness(&["verify", "--base", "main"]).exits(0);
    write_tests(&project, "test_app.py", &["a"]);
    project.sh("echo 'stable_passes = 1' >> harness.toml; rm -r .harness");
    project.commit();
    let against = project.json(&["verify", "--base", "main"], 1);
    assert_eq!(
        (ids(&against), &against["error"]["code"]),
        (vec!["stable_passes:unit", "fewer-tests:unit"], &Value::from("weakened"))
    );

    project.sh("$HARNESS task-done T --base main --waive stable_passes:unit --waive fewer-tests:unit --reason agreed");
    project.commit();
    project.sh("rm -r .harness/evidence");
    project.harness(&["verify", "--base", "main"]).exits(0).says("agreed");
}

#[test]
fn a_base_that_cannot_be_read_is_an_error_before_anything_runs() {
    let project = Sandbox::with_gate("touch $OUTSIDE/ran");
    project.harness(&["verify", "--base", "origin/main"]).exits(3).says("names no commit here");
    assert!(!project.outside("ran").exists());
}
