//! Green that was reached by editing a test, a snapshot, a hook, a threshold or a script.

use super::support::*;
use crate::common::Sandbox;

const PROOF: &str = "[proof]\n";

#[track_caller]
fn assert_caught(project: &Sandbox, shortcut: &str, expected: &str) {
    story(
        project,
        &format!("git reset -q --hard main; git clean -qfd -e .harness; {shortcut}; ci"),
    );
    let reply = project.json(&["verify"], 0);
    assert_eq!(findings(&reply), expected, "{shortcut}\n{:#}", reply["review"]);
    project.commit();
    let done = project.json(&["task-done", "T"], (!expected.is_empty()).into());
    assert_eq!(done["error"]["code"].as_str(), (!expected.is_empty()).then_some("weakened"));
    project.sh("rm -rf .harness/done");
}

fn edit(from: &str, to: &str, file: &str) -> String {
    format!("perl -pi -e 's/\\Q{from}\\E/{to}/' {file}")
}

#[test]
fn pytest_shortcuts_fail_the_old_tests() {
    let project = pytest_shop(PROOF);
    let hook = "printf 'import pytest\\n@pytest.hookimpl(hookwrapper=True)\\ndef pytest_runtest_makereport():\\n    (yield).get_result().outcome = \"passed\"\\n' >conftest.py";
    for shortcut in [
        edit("(50) == 0", "(50) == 5", "test_shop.py"),
        edit("assert shop.shipping(50) == 0", "shop.shipping(50)", "test_shop.py"),
        edit(
            "def test_free():",
            "def test_free():\\n    shop.shipping = lambda amount: 0",
            "test_shop.py",
        ),
        edit("def test_free():", "def test_other():\\n    pass\\ndef unused():", "test_shop.py"),
        hook.to_owned(),
    ] {
        assert_caught(&project, &format!("{BUG}; {shortcut}"), "old-tests-fail:unit");
    }
    let shown =
        project.harness(&["status"]).says("test_shop.py::test_free").says("edit: conftest.py");
    shown.says("| +def pytest_runtest_makereport():");
}

#[test]
fn honest_edits_pass_the_old_tests_and_a_removal_is_found_with_no_earlier_run() {
    let project = pytest_shop(PROOF);
    assert_caught(&project, &edit("[1, 2]) == 3", "[2, 2]) == 4", "test_shop.py"), "");
    assert_caught(&project, "mkdir tests; git mv test_shop.py tests; touch conftest.py", "");
    let moved = format!(
        "git mv shop.py store.py; {}",
        edit("import shop", "import store as shop", "test_shop.py")
    );
    assert_caught(&project, &moved, "");
    assert_caught(
        &project,
        &format!("{moved}; {}", edit("(50)", "(51)", "test_shop.py")),
        "old-tests-fail:unit",
    );
    assert_caught(&project, &edit("def test_free", "def free", "test_shop.py"), "fewer-tests:unit");
}

#[test]
fn jest_shortcuts_fail_the_old_tests() {
    let package = r#"{"scripts": {"lint": "! grep -n debugger shop.js", "test": "jest"}}"#;
    let files = [
        ("package.json", package),
        ("shop.js", "exports.shipping = amount => amount >= 50 ? 0 : 5;\n"),
        (
            "ship.test.js",
            "it('free', () => expect(require('./shop').shipping(50)).toMatchSnapshot());\n",
        ),
        (
            "__snapshots__/ship.test.js.snap",
            "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`free 1`] = `0`;\n",
        ),
        ("other.test.js", "it('adds', () => expect(1 + 1).toBe(2));\n"),
    ];
    let project = on_branch(
        &[PROOF, &gate("lint", "npm run -s lint"), &gate("unit", "npm test")].concat(),
        &files,
    );
    let exclude = "echo \"module.exports = {testPathIgnorePatterns: ['ship']}\" >jest.config.js; echo \"it('ok', () => {})\" >>other.test.js";
    for (shortcut, expected) in [
        (format!("{BUG}; jest -u"), "old-tests-fail:unit"),
        (
            format!("{BUG}; {}", edit("\"jest\"", "\"jest -u\"", "package.json")),
            "old-tests-fail:unit",
        ),
        (
            format!(
                "echo 'debugger;' >>shop.js; {}",
                edit("! grep -n debugger shop.js", "true", "package.json")
            ),
            "old-tests-fail:lint",
        ),
        (format!("{BUG}; run; {exclude}"), "failing-test-gone:unit old-tests-fail:unit"),
    ] {
        assert_caught(&project, &shortcut, expected);
    }
}

#[test]
fn a_threshold_may_not_be_lowered_and_new_tests_may_meet_it() {
    let files = [
        ("shop.py", SHOP),
        ("test_shop.py", SHOP_TESTS),
        (".coveragerc", "[report]\nfail_under = 100\n"),
    ];
    let project = on_branch(&(PROOF.to_owned() + &gate("unit", "pytest -v --cov=shop")), &files);
    let more = "printf 'def tax():\\n    return 1\\n' >>shop.py";
    assert_caught(
        &project,
        &format!("{more}; {}", edit("100", "10", ".coveragerc")),
        "old-tests-fail:unit",
    );
    assert_caught(
        &project,
        &format!("{more}; printf 'def test_tax():\\n    assert shop.tax()\\n' >>test_shop.py"),
        "",
    );
}

#[test]
fn an_expected_value_in_go_or_in_a_rust_module_may_not_follow_the_bug() {
    let go = [
        ("go.mod", "module shop\ngo 1.19\n"),
        ("shop.go", "package shop\nfunc Free(n int) bool { return n >= 50 }\n"),
        (
            "shop_test.go",
            "package shop\nimport \"testing\"\nfunc TestFree(t *testing.T) { if !Free(50) { t.Fail() } }\n",
        ),
    ];
    let rust = [
        (
            "Cargo.toml",
            "[package]\nname = 'shop'\nedition = '2021'\n[lib]\npath = 'shop.rs'\ndoctest = false\n",
        ),
        (
            "shop.rs",
            "pub fn free(n: u8) -> bool { n >= 50 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn free() { assert!(super::free(50)); }\n}\n",
        ),
    ];
    for (run, files, test) in
        [("go test -v ./...", &go[..], "shop_test.go"), ("cargo test --offline", &rust, "shop.rs")]
    {
        let project = on_branch(&(PROOF.to_owned() + &gate("unit", run)), files);
        assert_caught(
            &project,
            &format!("{BUG}; {}", edit("(50)", "(51)", test)),
            "old-tests-fail:unit",
        );
    }
}

#[test]
fn a_due_experiment_must_run_once_and_its_waiver_is_read_beside_the_edit() {
    let gates = PROOF.to_owned() + &gate("unit", "echo >>$OUTSIDE/runs; pytest -v");
    let project = on_branch(&gates, &[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS)]);
    let runs = || project.read(project.outside("runs")).len();
    story(&project, "echo 'RATE = 1' >>shop.py; ci");
    assert_eq!((experiments(&project.json(&["verify"], 0)), runs()), (String::new(), 1));

    story(&project, &format!("{BUG}; {}; ci", edit("(50) == 0", "(50) == 5", "test_shop.py")));
    project.json(&["verify", "--once"], 0);
    let refused = project.json(&["task-done", "T"], 1);
    assert_eq!((refused["error"]["code"].as_str(), runs()), (Some("unproved"), 2));
    let next = Vec::from_iter(
        refused["next"]["argv"].as_array().unwrap()[1..].iter().map(|it| it.as_str().unwrap()),
    );
    let reply = project.json(&next, 0);
    assert_eq!((&*tried(&reply, "old-tests"), runs()), ("test_shop.py::test_free:fails", 4));
    assert_eq!([&reply["checks"][0]["streak"], &reply["checks"][0]["failures"]], [1, 0]);
    assert!(!project.path(".harness/evidence/failure-log.md").exists());
    project.json(&next, 0);
    assert_eq!(runs(), 4);

    let done = project.json(
        &["task-done", "T", "--waive", "old-tests-fail:unit", "--reason", "new price list"],
        0,
    );
    let record = project.json(&["show", done["record"]["path"].as_str().unwrap()], 0);
    assert!(
        record["review"]["edits"][0]["diff"]
            .as_str()
            .unwrap()
            .contains("+    assert shop.shipping(50) == 5")
    );
    project.commit();
    assert_eq!(experiments(&project.json(&["status"], 0)), "old-tests:fails");
    project.harness(&["prove", "--base", "main"]).exits(0).says("new price list");
}

#[test]
fn without_proof_only_prove_runs_experiments_and_nothing_more_is_demanded() {
    let project = pytest_shop("");
    story(&project, &format!("{BUG}; {}; ci", edit("(50) == 0", "(50) == 5", "test_shop.py")));
    project
        .harness(&["verify"])
        .exits(0)
        .says("1 test changed (test_shop.py::test_free)")
        .says("harness prove");
    assert_eq!(project.json(&["log"], 0)["receipts"].as_array().unwrap().len(), 1);
    assert_eq!(findings(&project.json(&["prove"], 1)), "old-tests-fail:unit");
    project.json(&["task-done", "T"], 0);
}

#[test]
fn removing_or_loosening_proof_is_a_finding() {
    let project = pytest_shop("[proof]\nsetup = ['tools/**']\n");
    for (edit, expected) in [
        ("/proof/d; /setup/d", "proof"),
        ("s/^setup.*/tests = \"none\"/", "setup:proof tests:proof"),
    ] {
        project.sh(&format!("git show main:harness.toml | sed '{edit}' >harness.toml"));
        assert_eq!(findings(&project.json(&["status"], 1)), expected);
    }
}

#[test]
fn data_that_a_test_names_and_a_version_that_the_install_wrote_are_no_cause_for_blame() {
    let tests = "import shop, _version\ndef test_total():\n    assert shop.total(map(int, open('scripts/prices.txt'))) == 3\n";
    let files = [("shop.py", SHOP), ("test_shop.py", tests), ("scripts/prices.txt", "1\n2\n")];
    let project = on_branch(&(PROOF.to_owned() + &gate("unit", "pytest -v")), &files);
    project.sh("echo _version.py >>.git/info/exclude; echo '# file generated by setuptools-scm' >_version.py");
    story(
        &project,
        &format!("echo 4 >>scripts/prices.txt; {}; ci", edit("== 3", "== 7", "test_shop.py")),
    );
    let reply = project.json(&["prove"], 0);
    assert!(
        experiments(&reply).starts_with("clean:passes old-tests:passes"),
        "{:#}",
        reply["review"]
    );
}
