//! Which commands, outputs and settings keep a quarantine from holding.

use super::{chain, obstacle::Obstacle, signs::OutputSigns};

/// Gives the obstacle's cause, or "holds".
fn weighed(command: &str, output: &str, files: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let gate = toml::from_str("name = 'unit'\nrun = 'unused'").unwrap();
    let mut signs = OutputSigns::default();
    output.as_bytes().chunks(7).for_each(|piece| signs.push(piece));
    let obstacle = chain::obstacle(&gate, command, folder.path(), &signs.finish());
    obstacle.as_ref().map(Obstacle::words).map_or("holds".into(), |(cause, _)| cause)
}

#[track_caller]
fn assert_weighed(command: &str, output: &str, files: &[(&str, &str)], expected: &str) {
    let found = weighed(command, output, files);
    assert!(found.contains(expected), "{command} {output} {files:?}: {found}");
}

#[test]
fn nothing_that_checks_may_share_the_runners_exit_code() {
    for (command, expected) in [
        ("pytest -v -rxs", "holds"),
        ("cd api && flake8 && .venv/bin/python -m pytest 2>&1 | tee log", "holds"),
        ("python manage.py test", "holds"),
        ("cat results.txt; exit 1", "holds"),
        ("n=$(wc -l <runs); if [ $n = 3 ]; then echo not ok; exit 1; fi", "holds"),
        ("# It's quick.\npytest \\\n  -v\necho done", "holds"),
        ("cat <<EOF\nok 1 - it's\nEOF\nexit 1", "holds"),
        ("pytest && flake8", "`flake8`"),
        ("pytest a\npytest b", "`pytest b`"),
        ("pytest; test -f dist/app", "`test -f dist/app`"),
        ("./check.py && ./lint.py", "`./lint.py`"),
        ("flake8 || bad=1; pytest || bad=1; exit $bad", "`exit $bad`"),
        ("for it in a b; do pytest $it; done", "`for it in a b`"),
        ("pytest | ./judge.py", "`./judge.py`"),
        ("./cases.py | pytest", "`./cases.py`"),
        ("pytest # don't\nflake8", "`flake8`"),
        ("bash -ec 'pytest; mypy .'", "`mypy .`"),
        ("pytest -vx", "(-vx)"),
        ("PYTEST_ADDOPTS=-x pytest", "(-x)"),
        ("npx mocha -b", "(-b)"),
        ("python -m unittest -b", "holds"),
        ("go test -failfast ./...", "(-failfast)"),
        ("cargo test --no-fail-fast", "holds"),
        ("pytest --cov --cov-fail-under=80", "threshold"),
        ("npx c8 --check-coverage mocha", "threshold"),
        ("mvn verify", "Maven"),
    ] {
        assert_weighed(command, "", &[], expected);
    }
}

#[test]
fn scripts_are_followed_to_the_runner() {
    let (package, failed) = ("package.json", "make: *** [Makefile:2: test] Error 1\n");
    for (command, file, text, output, expected) in [
        (
            "npm test",
            package,
            r#"{"scripts": {"pretest": "tsc", "test": "jest", "ci": "jest --bail"}}"#,
            "",
            "holds",
        ),
        ("npm test", package, r#"{"scripts": {"test": "jest && eslint ."}}"#, "", "`eslint .`"),
        ("npm test", package, r#"{"scripts": {"test": "jest", "posttest": "tsc"}}"#, "", "`tsc`"),
        (
            "npm test",
            package,
            r#"{"scripts": {"test": "tsc && npm run unit", "unit": "mocha --bail"}}"#,
            "",
            "--bail",
        ),
        ("npm test", package, r#"{"scripts": {"test": "npm test"}}"#, "", "`npm test`"),
        ("./ci.sh", "ci.sh", "#!/bin/sh\nset -e\nflake8\npytest\n", "", "holds"),
        ("./ci.sh", "ci.sh", "#!/usr/bin/env bash\r\npytest\r\nmypy .\r\n", "", "`mypy .`"),
        ("sh ci.sh", "ci.sh", "pytest\nmypy .\n", "", "`mypy .`"),
        ("make test", "Makefile", "test: build\n\t@pytest\n\nlint:\n\tflake8\n", failed, "holds"),
        ("make test", "Makefile", "test:\n\tpytest\n\n\tflake8\n", failed, "`flake8`"),
        ("make test", "Makefile", "FLAGS = -x\ntest:\n\tpytest $(FLAGS)\n", failed, "(-x)"),
        ("make all", "Makefile", "all: test lint\ntest:\n\tpytest\n", failed, "make may"),
        ("make test lint", "Makefile", "test:\n\tpytest\n", failed, "make may"),
    ] {
        assert_weighed(command, output, &[(file, text)], expected);
    }
}

#[test]
fn a_stop_or_a_threshold_is_seen_in_the_output_or_the_settings() {
    let threshold = ("jest.config.js", "module.exports = { coverageThreshold: {} }");
    for (output, file, expected) in [
        ("\x1b[31m!!!!!! stopping after 1 failures !!!!!!\x1b[0m", None, "stops"),
        ("Test Suites: 1 failed, 1 of 3 total\n", None, "stops"),
        ("panic: boom [recovered]\n", None, "stops"),
        ("error: test failed, to rerun pass `--lib`\n", None, "--no-fail-fast"),
        ("error: test failed, to rerun pass `--lib`\nerror: 1 target failed:\n", None, "holds"),
        ("Required test coverage of 80% reached\n", None, "threshold"),
        ("  evaluation failed :( (1.2 seconds)\n", None, "tox"),
        ("", Some((".mocharc.yml", "bail: true\n")), "bail in .mocharc.yml"),
        ("", Some((".mocharc.json", r#"{"require": "a/b", "bail": true}"#)), "bail in"),
        ("", Some(("vitest.config.ts", "{ bail: 0 }\n// bail: 1\n")), "holds"),
        ("", Some((".rspec", "--fail-fast\n")), "fail-fast in .rspec"),
        ("", Some(threshold), "holds"),
        ("File | % Stmts\n", Some(threshold), "threshold"),
    ] {
        assert_weighed("run-tests", output, file.as_slice(), expected);
    }
}
