//! A quarantine never hides another failure, on real runners.

use super::{RED, entry, red_main};
use crate::{
    common::{Sandbox, check},
    proof::support::*,
};

/// `expected` is "pass", or a part of the failure's cause.
#[track_caller]
fn assert_gate(project: &Sandbox, keys: &str, test: &str, expected: &str) {
    project.write(
        "harness.toml",
        format!("stable_passes = 1\n[[gate]]\nname = 'unit'\n{keys}\n{}", entry(test)),
    );
    let reply = project.harness(&["verify", "--json"]).json();
    let unit = check(&reply, "unit");
    let found =
        format!("{}: {}", unit["status"].as_str().unwrap(), unit["detail"].as_str().unwrap_or(""));
    let is_expected = if expected == "pass" {
        found == "pass: "
    } else {
        found.starts_with("fail") && found.contains(expected)
    };
    assert!(is_expected, "{keys}: {found}\n{:#}", unit["failed_tests"]);
}

#[test]
fn pytest_passes_only_if_its_exit_code_can_mean_nothing_else() {
    let project = red_main("");
    for (keys, expected) in [
        ("run = 'pytest -q'", "pass"),
        ("run = ['pytest', 'true']", "pass"),
        ("run = ['pytest', 'exit 3']", "exited 3"),
        ("run = 'pytest && test -f built'", "`test -f built`"),
        ("run = 'pytest || true'", "exited 0, but 1 test failed"),
        ("run = 'pytest test_pay.py'", "no test passed"),
        ("run = 'pytest -o addopts=--stepwise test_shop.py test_pay.py'", "stops"),
        ("run = 'pytest --cov=shop --cov-fail-under=100'", "threshold"),
        ("run = 'pytest'\nmin_tests = 4", "only 3 tests ran"),
    ] {
        assert_gate(&project, keys, RED, expected);
    }
    assert_gate(&project, "run = 'pytest'", "test_rounding", "1 failing test");
    let junit =
        "junit = 'coverage/unit.xml'\nrun = ['pytest --junitxml coverage/unit.xml >/dev/null'";
    assert_gate(&project, &format!("{junit}]"), "test_pay › test_rounding", "pass");
    assert_gate(&project, &format!("{junit}, 'false']"), "test_pay › test_rounding", "in `false`");
    project.write("pytest.ini", "[pytest]\naddopts = -x\n");
    assert_gate(&project, "run = 'pytest test_shop.py test_pay.py'", RED, "stops");
    project.sh("rm pytest.ini; echo 'import absent' >test_new.py");
    assert_gate(&project, "run = 'pytest --continue-on-collection-errors'", RED, "exited 1");
}

#[test]
fn node_runners_are_held_to_their_scripts_settings_and_hooks() {
    let tests = "const assert = require('assert');\nit('adds', () => {});\nit('red', () => assert(false));\n";
    let scripts = r#"{"scripts": {"test": "mocha a.test.js", "all": "npm test && node lint.js"}}"#;
    let project = on_branch("", &[("a.test.js", tests), ("package.json", scripts)]);
    assert_gate(&project, "run = 'npm test'", "red", "pass");
    assert_gate(&project, "run = 'npm run all'", "red", "`node lint.js`");
    assert_gate(&project, "run = 'jest'", "a.test.js › red", "pass");
    project.write("b.test.js", "require('./absent');");
    assert_gate(&project, "run = 'jest'", "a.test.js › red", "a test file or a hook");
    project.write(".mocharc.json", r#"{"bail": true}"#);
    assert_gate(&project, "run = 'npm test'", "red", "bail in .mocharc.json");
    project.sh("rm .mocharc.json; echo \"after(() => assert(false));\" >>a.test.js");
    assert_gate(&project, "run = 'npm test'", "red", "exited 2");

    let suite = "const { describe, it, after } = require('node:test');\nit('adds', () => {});\nit('red', () => { throw 1; });\n";
    let hook = "describe('more', () => { after(() => { throw 2; }); it('works', () => {}); });";
    for reporter in ["tap", "spec"] {
        let run = format!("run = 'node --test-reporter={reporter} c.js'");
        project.write("c.js", suite);
        assert_gate(&project, &run, "red", "pass");
        project.write("c.js", format!("{suite}{hook}"));
        assert_gate(&project, &run, "red", "exited 1");
    }
    let namesakes =
        "const it = require('node:test');\nit('red', () => {});\nit('red', () => { throw 1; });\n";
    project.write("c.js", namesakes);
    assert_gate(&project, "run = 'node --test-reporter=tap c.js'", "red", "same name");
}

#[test]
fn cargo_must_go_on_to_its_other_targets() {
    let library = "#[test]\nfn adds() {}\n#[test]\nfn red() { panic!() }\n";
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ndoctest = false\n";
    let project = on_branch("", &[("Cargo.toml", manifest), ("src/lib.rs", library)]);
    assert_gate(&project, "run = 'cargo test --no-fail-fast'", "shop › red", "pass");
    assert_gate(&project, "run = 'cargo test'", "shop › red", "--no-fail-fast");
}
