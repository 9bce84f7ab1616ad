use super::*;

#[test]
fn a_failure_behind_a_pipe_or_a_later_command_fails() {
    for (rest, reason) in [
        ("| tail -n 3", "exit-code"),
        ("; echo done", "exit-code"),
        ("|| true", "masked-failure"),
        ("-q | tail -n 1 || true", "masked-failure"),
    ] {
        let unit = fails(&project("python", format!("pytest test_many.py {rest}"), ""), reason);
        assert_eq!(unit["tests"], counts(39, 1, 0), "{rest}");
    }
}

#[test]
fn a_failure_is_caught_in_a_shell_that_hides_it() {
    fails(
        &project("python", "pytest test_many.py | cat; echo done", "shell = 'sh -c'"),
        "masked-failure",
    );
}

#[test]
fn a_green_summary_does_not_excuse_the_exit_code() {
    let unit = fails(&project("python", "pytest test_few.py; exit 1", ""), "exit-code");
    assert_eq!((&unit["tests"], &unit["exit_code"]), (&counts(2, 0, 0), &json!(1)));
}

#[test]
fn a_run_that_never_reaches_its_summary_fails() {
    let unit = fails(&gate(replay("console/cargo--exit-zero-midrun.txt"), ""), "masked-failure");
    assert_eq!(unit["tests"], Value::Null);
}

#[test]
fn a_mistyped_filter_runs_no_tests() {
    let sandbox = project("rust", "cargo test chekout", "");
    sandbox
        .harness(&["verify"])
        .exits(1)
        .says("no test ran (1 filtered out)")
        .says("cargo test chekout");
    fails(&sandbox, "no-tests");
}

#[test]
fn a_node_filter_that_leaves_only_files_runs_no_tests() {
    let filter = "--test-name-pattern=chekout";
    fails(&project("node", format!("node --test {filter} shop.test.mjs"), ""), "no-tests");
    for file in ["node-test--new-all-filtered.txt", "node-test--new-all-filtered-tap.txt"] {
        let newer_node = replay(&format!("variants/{file}"));
        fails(&gate(format!("{newer_node} # {filter}"), ""), "no-tests");
        passes(&gate(newer_node, ""));
    }
}

#[test]
fn a_suite_that_skips_everything_runs_no_tests() {
    assert_eq!(
        fails(&project("python", "pytest test_skipped.py", ""), "no-tests")["tests"],
        counts(0, 0, 1)
    );
    passes(&project("python", "pytest test_skipped.py", "min_tests = 0"));
}

#[test]
fn two_runs_in_one_command_are_summed() {
    let sandbox = project("python", "pytest test_many.py || true; pytest test_few.py", "");
    assert_eq!(fails(&sandbox, "masked-failure")["tests"], counts(41, 1, 0));
}

#[test]
fn an_empty_doc_test_block_beside_real_tests_passes() {
    for run in [json!("cargo test"), json!(["cargo test --lib", "cargo test --doc"])] {
        assert_eq!(passes(&project("rust", run, ""))["tests"], counts(1, 0, 0));
    }
}

#[test]
fn a_linter_passes_without_counts_unless_tests_are_required() {
    assert_eq!(passes(&project("python", "flake8 --count", ""))["tests"], Value::Null);
    fails(&project("python", "flake8 --count", "min_tests = 1"), "no-tests");
}

#[test]
fn min_tests_counts_only_tests_that_ran() {
    let run = "pytest test_few.py test_skipped.py";
    passes(&project("python", run, "min_tests = 2"));
    fails(&project("python", run, "min_tests = 3"), "no-tests");
}

#[test]
fn each_entry_of_a_list_must_pass() {
    let few = "pytest test_few.py";
    assert_eq!(passes(&project("python", json!([few, few]), ""))["tests"], counts(4, 0, 0));
    fails(&project("python", json!([few, "pytest test_skipped.py"]), ""), "no-tests");

    let sandbox = gate(json!(["echo one", "exit 4", "echo three"]), "");
    let unit = fails(&sandbox, "exit-code");
    assert_eq!(log(&sandbox, &unit), "$ echo one\none\n$ exit 4\n");
    assert_eq!(unit["exit_code"], 4);
}

#[test]
fn a_pass_on_retry_fails_unless_allowed() {
    let run = replay("console/playwright--flaky.txt");
    fails(&gate(&*run, ""), "flaky");
    assert_eq!(passes(&gate(run, "allow_retries = true"))["tests"]["flaky"], 1);
}

#[test]
fn the_output_names_the_failing_test_and_its_cause() {
    let outcome = project("python", "pytest -v || (seq 500; exit 1)", "").harness(&["verify"]);
    let outcome = outcome.exits(1).says("test_many.py::test_totals").says("the total is wrong");
    assert!(outcome.stdout.lines().count() + outcome.stderr.lines().count() <= 60, "{outcome}");
}
