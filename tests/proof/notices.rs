//! What a reviewer is told, and what an honest change is spared.

use serde_json::json;

use super::support::*;

#[test]
fn each_kind_of_change_gets_its_notice_and_no_other() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "node --test test/*.test.js"}}"#),
        ("shop.js", "// eslint-disable-next-line\nexports.rate = 1;\n"),
        (
            "test/shop.test.js",
            "const test = require('node:test');\ntest('rate', () => require('../shop'));\n",
        ),
        ("test/__snapshots__/shop.snap", "one\n"),
    ];
    let project = on_branch(&gate("unit", "npm test"), &files);
    story(&project, "git checkout -q main; echo /lib >>.gitignore; finish; git checkout -qB task");
    let tested = "echo \"test('more', () => {});\" >>test/shop.test.js";
    for (script, expected) in [
        ("echo '# Shop' >README.md; echo '// Why.' >>shop.js".to_owned(), ""),
        (format!("echo 'exports.tax = 2;' >>shop.js; {tested}"), ""),
        ("git mv shop.js store.js; perl -pi -e s/shop/store/ test/shop.test.js".to_owned(), ""),
        (
            "perl -pi -e 's/ = /=/' shop.js; mkdir examples; echo 'run();' >examples/a.js"
                .to_owned(),
            "",
        ),
        ("echo 'exports.tax = 2;' >>shop.js".to_owned(), "new-test"),
        (
            "mkdir many; for n in $(seq 501); do echo $n >many/$n.js; done; echo >.mocharc.js"
                .to_owned(),
            "setup-changed too-large",
        ),
        (
            format!("echo 'exports.tax = x => x; // eslint-disable-line' >>shop.js; {tested}"),
            "suppressed",
        ),
        ("perl -pi -e s/rate/price/ test/shop.test.js".to_owned(), "tests-removed"),
        (
            "mkdir test/api; echo \"require('node:test')('new', () => 1)\" >test/api/new.test.js"
                .to_owned(),
            "test-not-run",
        ),
        (
            "echo \"test('later', {skip: true}, () => {});\" >>test/shop.test.js".to_owned(),
            "test-not-run",
        ),
        ("echo 'export default []' >eslint.config.mjs".to_owned(), "setup-changed"),
        ("echo two >test/__snapshots__/shop.snap".to_owned(), "snapshot-changed"),
        (
            "mkdir -p .harness/baselines/home; echo >.harness/baselines/home/a.png".to_owned(),
            "baseline-approved",
        ),
        (
            format!(
                "mkdir lib; echo >lib/tax.js; echo \"require('./lib/tax')\" >>shop.js; {tested}"
            ),
            "ignored-source",
        ),
        (
            r#"echo '{"lockfileVersion": 3, "packages": {"": {}}}' >package-lock.json
               perl -pi -e 's/^\{/{"dependencies": {"left": "^2"}, /' package.json"#
                .to_owned(),
            "dependencies",
        ),
    ] {
        story(&project, &format!("git reset -q --hard main; git clean -qfd; {script}"));
        let reply = project.json(&["verify"], 0);
        assert_eq!((&*notices(&reply), &*findings(&reply)), (expected, ""), "{script}");
    }
    project.commit();
    let done = project.json(&["task-done", "T"], 0);
    let record = project.json(&["show", done["record"]["path"].as_str().unwrap()], 0);
    assert_eq!(record["review"]["notices"][0]["path"], "package.json");
}

#[test]
fn changed_lines_that_never_ran_are_listed_and_a_bad_report_covers_nothing() {
    let run = "pytest -v --cov=shop --cov-report=lcov:coverage/unit.lcov; sh $OUTSIDE/after";
    let gates = format!(
        "[proof]\nrequire = 'coverage'\n{}coverage = 'coverage/unit.lcov'\n",
        gate("unit", run)
    );
    let project = on_branch(&gates, &[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS)]);
    project.write(project.outside("after"), "");
    replace(&project, "shop.py", "sum(prices)", "sum(prices, 0)");
    let reply = project.json(&["verify"], 0);
    assert_eq!((&reply["review"]["uncovered"], &*findings(&reply)), (&json!([]), ""));

    project.sh(
        "printf 'def tax():\\n    # Why.\\n    return 7\\n' >>shop.py; echo 'RATE = 1' >unused.py",
    );
    let reply = project.json(&["verify"], 0);
    let uncovered =
        json!([{"path": "shop.py", "lines": [[9, 9]]}, {"path": "unused.py", "lines": [[1, 1]]}]);
    assert_eq!((&reply["review"]["uncovered"], &*findings(&reply)), (&uncovered, "coverage"));

    project.write(
        project.outside("after"),
        "head -c 30 coverage/unit.lcov >coverage/cut; mv coverage/cut coverage/unit.lcov",
    );
    let reply = project.json(&["verify"], 0);
    assert_eq!((&reply["review"]["uncovered"], &*findings(&reply)), (&json!(null), "coverage"));
    assert!(reply["findings"][0]["message"].as_str().unwrap().contains("coverage/unit.lcov"));
}
