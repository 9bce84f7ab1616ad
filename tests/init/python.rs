//! Django, tox and uv's workspaces, with the real tools.

use super::{gates, passed_after_init, project};

const DJANGO_TEST: &str =
    "from django.test import TestCase\nclass T(TestCase):\n    def test_a(self): pass\n";

#[test]
fn django_project_is_tested_by_manage_py_wherever_that_is() {
    for place in [".", "src"] {
        let sandbox = project(&[
            ("requirements.txt", "Django"),
            (&format!("{place}/app/__init__.py"), ""),
            (&format!("{place}/app/tests.py"), DJANGO_TEST),
        ]);
        sandbox.sh(&format!("python3 -m django startproject site1 {place}"));
        assert_eq!(passed_after_init(&sandbox), 1);
    }
}

#[test]
fn django_is_tested_as_the_project_has_set_it_up() {
    let (lock, tests) = (("uv.lock", "name = \"pytest\""), ("app/test_a.py", DJANGO_TEST));
    let tox = "[testenv]\ncommands = coverage run -m django test --settings=app.settings {posargs}";
    for (file, command) in [
        (("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = a.b"), "-m pytest -v"),
        (("pytest.ini", "[pytest]"), "manage.py test --noinput -v 2"),
        (("tox.ini", tox), "-m django test --settings=app.settings --noinput -v 2"),
    ] {
        let found = gates(&[lock, tests, ("manage.py", ""), file]);
        assert_eq!(found, [format!("test: uv run python {command}")]);
    }
}

#[test]
fn doctest_that_tox_runs_is_run() {
    let sandbox = project(&[
        ("tox.ini", "[testenv]\ncommands = pytest --doctest-modules --mypy lib.py tests\n"),
        ("tests/test_a.py", "def test_a(): pass\n"),
        ("lib.py", "\"\"\"\n>>> 1 + 1\n2\n\"\"\"\n"),
    ]);
    assert_eq!(passed_after_init(&sandbox), 2);
}

#[test]
fn file_that_pytest_does_not_look_for_is_named() {
    assert_eq!(passed_after_init(&project(&[("tests.py", "def test_a(): pass\n")])), 1);
}

#[test]
fn script_that_starts_no_test_does_not_pass() {
    let sandbox = project(&[("setup.py", ""), ("runtests.py", "import unittest\n")]);
    sandbox.harness(&["init"]).exits(0).says("runtests.py");
    assert_eq!(sandbox.json(&["verify"], 1)["checks"][0]["reason"], "no-tests");
}

#[test]
fn uv_is_told_of_members_and_of_the_group_that_holds_pytest() {
    let test_gate = |pyproject: &str| {
        let mut files = vec![("uv.lock", "name = \"pytest\""), ("pyproject.toml", pyproject)];
        files.extend(["libs/a/pyproject.toml", "libs/b/pyproject.toml"].map(|file| (file, "")));
        files.extend(["libs/a/tests/test_x.py", "libs/b/tests/test_x.py"].map(|file| (file, "")));
        gates(&files).remove(0).replace(" python -m pytest -v", "")
    };
    let workspace = "[tool.uv.workspace]\nmembers = ['libs/*']\n";
    for (pyproject, expected) in [
        (
            workspace,
            "uv run --directory libs/a --all-packages; uv run --directory libs/b --all-packages",
        ),
        (&format!("{workspace}exclude = ['libs/a']"), "uv run --directory libs/b --all-packages"),
        (&format!("{workspace}[tool.pytest.ini_options]"), "uv run --all-packages"),
        ("[dependency-groups]\ntest = ['pytest']", "uv run --group test"),
        ("[dependency-groups]\ntest = ['pytest']\ndev = [{ include-group = 'test' }]", "uv run"),
        ("[project.optional-dependencies]\ndev = ['pytest>8']", "uv run --extra dev"),
    ] {
        assert_eq!(test_gate(pyproject), format!("test: {expected}"));
    }
}
