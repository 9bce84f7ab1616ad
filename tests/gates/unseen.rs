//! Tests that a run did not show, or did not run.

use super::*;

fn hint(sandbox: &Sandbox, unit: &Value) -> String {
    stored(sandbox, unit, "details")["hint"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn passing_files_are_listed_where_passing_tests_are_not() {
    let script = |body: &str| format!("test('t', () => {{ {body} }})");
    let python = |body: &str| format!("def test_t(): {body}");
    for (run, [good, bad], [passing, failing]) in [
        ("pytest t", ["t/test_a.py", "t/test_b.py"], ["pass", "assert 0"].map(python)),
        ("jest", ["t/a.test.js", "t/b.test.js"], ["", "throw 1"].map(script)),
        ("vitest run --globals", ["t/a.test.js", "t/b.test.js"], ["", "throw 1"].map(script)),
    ] {
        let sandbox = gate(run, "");
        sandbox.write(".gitignore", "node_modules\n__pycache__\n");
        sandbox.write("package.json", "{}");
        sandbox.write(good, passing);
        sandbox.write(bad, failing);
        let names = &stored(&sandbox, &fails(&sandbox, "exit-code"), "details")["names"];
        assert_eq!(names["passed_files"], json!([good]), "{run}");
        assert!(names["failed"][0].as_str().unwrap().starts_with(bad), "{names}");
    }
}

#[test]
fn a_go_package_that_opts_out_leaves_the_others_counted() {
    let sandbox = gate("go test -v ./...", "");
    sandbox.write("go.mod", "module shop\ngo 1.19\n");
    let file = |test: &str| format!("package a\nimport \"testing\"\nfunc {test} {{}}\n");
    sandbox.write("a/a_test.go", file("TestMain(m *testing.M)"));
    sandbox.write("b/b_test.go", file("TestTax(t *testing.T)"));
    let unit = passes(&sandbox);
    assert_eq!(unit["tests"], counts(1, 0, 0));
    assert_eq!(stored(&sandbox, &unit, "tests"), json!(["shop/b › TestTax"]));
    assert!(hint(&sandbox, &unit).contains("TestMain"));
}

#[test]
fn a_node_file_may_have_no_tests_but_may_not_exit_before_them() {
    let sandbox = gate("node --test", "");
    sandbox
        .write("test/a.js", "const t = require('node:test'); t('a', () => {}); t('b', () => {})");
    sandbox.write("test/helpers.js", "exports.shared = () => require('node:test')('c', () => {})");
    sandbox.write("test/script.js", "require('assert').ok(true)");
    passes(&sandbox);
    sandbox.write("cli.js", "process.exit(0)");
    sandbox.write("test/cli.js", "require('../cli'); require('node:test')('d', () => { throw 1 })");
    let unit = fails(&sandbox, "masked-failure");
    assert!(unit["detail"].as_str().unwrap().contains("test/cli.js ended"), "{unit}");
}

#[test]
fn a_silenced_runner_is_refused_or_gets_a_hint() {
    let silenced = "pytest test_few.py >/dev/null || true";
    fails(&project("python", silenced, ""), "masked-failure");
    let sandbox = project("python", "npm test", "");
    sandbox.write("package.json", json!({"scripts": {"test": silenced}}).to_string());
    fails(&sandbox, "masked-failure");
    let sandbox = project("python", json!([silenced, "test -e test_few.py"]), "");
    assert!(hint(&sandbox, &passes(&sandbox)).contains("could go unseen"));
}

#[test]
fn failures_that_only_a_header_counts_are_failures() {
    let report = |suite: &str| {
        let run = format!("echo \"<testsuites><testcase name='a'/>{suite}</testsuites>\" > r.xml");
        gate(run, "junit = 'r.xml'")
    };
    let case = "<testcase name='b'/></testsuite>";
    fails(&report("<testsuite errors='2'/>"), "masked-failure");
    fails(&report(&format!("<testsuite tests='2' failures='1'>{case}")), "masked-failure");
    passes(&report(&format!("<testsuite tests='1' failures='1'>{case}")));
}

#[test]
fn an_old_date_is_a_replay_only_in_a_copy() {
    let dated = |stamp: &str| format!("<testsuite timestamp='{stamp}'><testcase/></testsuite>\n");
    let copying = |run: &str, stamp: &str| {
        let sandbox = gate(run, "junit = 'r.xml'");
        sandbox.write("cache/old", dated(stamp));
        sandbox.sh("touch -t 202001010000 cache/old");
        sandbox
    };
    for stamp in ["2020-01-01T00:00:00", "2020-01-01T00:00:00.5Z", "Wed, 01 Jan 2020 00:00:00 GMT"]
    {
        fails(&copying("cat cache/* > r.xml", stamp), "replayed");
    }
    let far_west = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(11)).to_string();
    passes(&copying("cp cache/old r.xml", far_west.trim_end_matches('Z')));
    let frozen = format!("printf \"{}\" > r.xml", dated("2020-01-01T00:00:00"));
    let sandbox = gate(frozen, "junit = 'r.xml'");
    passes(&sandbox);
    assert!(hint(&sandbox, &passes(&sandbox)).contains("freeze the clock"));
}
