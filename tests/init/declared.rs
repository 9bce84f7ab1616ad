//! The arguments that tox, nox, a task or CI gives to the runner.

use super::{command_of, config_of, gates, project};

const WORKFLOW: &str = ".github/workflows/ci.yml";

fn workflow(steps: &str) -> String {
    format!("on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n{steps}\n")
}

/// Gives what follows `pytest -v` in each run. The lockfile keeps `init` from starting Python.
fn pytest_arguments(file: &str, text: &str) -> String {
    let lock = ("uv.lock", "name = \"pytest\"");
    let found = gates(&[lock, ("tests/test_a.py", ""), ("src/lib.py", ""), (file, text)]);
    found[0].replace("test: ", "").replace("uv run python -m pytest -v", "").trim().to_owned()
}

#[test]
fn each_source_of_arguments_is_read() {
    for (file, text) in [
        ("tox.ini", "[testenv]\ncommands = pytest --doctest-modules src {posargs:tests}\n"),
        (
            "tox.ini",
            "\u{feff}[testenv]\r\ncommands:\r\n  # Why.\r\n  {envpython} -W error \\\r\n    -m coverage run -m pytest --doctest-modules src tests []\r\n",
        ),
        (
            "tox.ini",
            "[base]\nrun = --doctest-modules src\n[testenv]\ncommands = py.test {[base]run} tests\n",
        ),
        (
            "tox.toml",
            "[env_run_base]\ncommands = [['pytest', '--doctest-modules', 'src', { replace = 'posargs', default = ['tests'] }]]",
        ),
        (
            "noxfile.py",
            "import nox\ndef tests(session):\n    session.run(\n'pytest', \"--doctest-modules\", 'src', *(session.posargs or ['tests']), env={'A': 'b'})\n",
        ),
        ("pyproject.toml", "[tool.pdm.scripts]\ntest = 'pytest --doctest-modules src tests'"),
        ("Makefile", "PY = python3\ntest:\n\t@$(PY) -m pytest --doctest-modules src tests\n"),
        (
            ".gitlab-ci.yml",
            "unit:\n  script:\n    - pip install pytest\n    - pytest --doctest-modules src tests > log\n",
        ),
        (
            WORKFLOW,
            &workflow(
                "    - run: uv run --with pytest pytest --doctest-modules src tests ${{ matrix.more }}",
            ),
        ),
    ] {
        assert_eq!(pytest_arguments(file, text), "--doctest-modules src tests", "{text}");
    }
}

#[test]
fn only_arguments_that_are_safe_and_work_here_are_taken() {
    for (commands, expected) in [
        ("pytest -x -n auto --cov src --junitxml={envtmpdir}/a.xml tests", "tests"),
        (
            "pytest -m 'not slow' -W error --ignore=tests/old",
            "-m 'not slow' -W error --ignore=tests/old",
        ),
        ("pytest --ignore={env:WHAT} --lf", ""),
        ("pytest -m integration tests", ""),
        ("pytest tests absent", ""),
        ("pytest tests ../other", ""),
        ("pytest --doctest-modules {envsitepackagesdir}/lib", ""),
        ("pytest '--ignore=$(touch x)' 'tests'", "tests"),
        ("pytest tests\n  pytest --doctest-modules src", "tests;  --doctest-modules src"),
        ("py27: pytest src\n  !py27: pytest tests", "tests"),
        ("{[testenv]commands} {[testenv]commands}", ""),
    ] {
        let text = format!("[testenv]\ncommands =\n  {commands}\n");
        assert_eq!(pytest_arguments("tox.ini", &text), expected, "{commands}");
    }
}

#[test]
fn steps_for_another_folder_or_a_broken_file_give_nothing() {
    for steps in [
        "    - run: pytest tests\n      working-directory: other",
        "    - run: cd other && pytest tests",
        "    - run: pip install pytest tests",
        "    - run: [pytest tests",
    ] {
        assert_eq!(pytest_arguments(WORKFLOW, &workflow(steps)), "", "{steps}");
    }
}

#[test]
fn choice_is_told_in_the_output_the_json_and_the_config() {
    let steps = "    - run: pytest --runslow --strict-markers tests\n      env: { PYTHONPATH: src, TOKEN: abc }\n    \
                 - run: pytest -m live\n";
    let files =
        [("uv.lock", "name = \"pytest\""), ("tests/test_a.py", ""), (WORKFLOW, &workflow(steps))];
    let doubt = format!(
        "it follows {WORKFLOW}, without --runslow; also seen: `pytest -m live` in {WORKFLOW}"
    );
    project(&files).harness(&["init"]).exits(0).says(&doubt);
    let sandbox = project(&files);
    assert_eq!(sandbox.json(&["init"], 0)["notes"][0], format!("gate \"test\": {doubt}"));
    assert!(sandbox.read("harness.toml").contains(&format!("# Note: {doubt}.\n[[gate]]")));
    let gate = &config_of(&sandbox)["gate"][0];
    assert_eq!(gate["env"].to_string(), "{ PYTHONPATH = \"src\" }");
    assert!(command_of(gate).ends_with("-v --strict-markers tests"));
}

#[test]
fn cargo_and_go_get_the_features_and_tags_of_ci() {
    let cargo = |manifest: &str, steps: &str| {
        let files =
            [("Cargo.toml", manifest), ("src/lib.rs", "#[test]"), (WORKFLOW, &workflow(steps))];
        gates(&files).pop().unwrap().replace("test: cargo test --workspace --no-fail-fast", "")
    };
    let all = "    - run: cargo test --locked --all-features -- --nocapture";
    assert_eq!(cargo("", all), " --all-features");
    assert_eq!(cargo("[features]\nnightly = []", all), "");
    assert_eq!(cargo("", &format!("    - uses: dtolnay/rust-toolchain@nightly\n{all}")), "");
    assert_eq!(cargo("", &format!("{all}\n    - run: cargo test")), "");
    assert_eq!(cargo("", "    - run: cargo test --no-default-features --features alloc"), "");
    let steps = workflow("    - run: go test -race -tags sqlite -coverprofile=c.out ./...");
    let found = gates(&[("go.mod", ""), ("a_test.go", ""), (WORKFLOW, &steps)]);
    assert_eq!(found, ["test: go test -v -count=1 -tags sqlite ./..."]);
}
