//! On each stack a scratch copy runs its own source, and changes nothing of the user's.

use std::{collections::BTreeSet, process::Stdio};

use serde_json::Value;

use super::stacks::{CARGO, GO, NODE, Stack};
use crate::common::{HARNESS, Sandbox, wait_until};

const PYTEST: Stack = Stack { gate: "pytest -v", ..Stack::PLAIN };
const JS: Stack = Stack { language: NODE, ..Stack::PLAIN };
const RUST: Stack = Stack { language: CARGO, gate: "cargo test --offline", ..Stack::PLAIN };

macro_rules! stacks {
    ($($name:ident: $stack:expr,)+) => {
        $(#[test] fn $name() { runs_its_own_source(&$stack); })+
    };
}

stacks! {
    pytest_by_pth_in_an_environment_outside: Stack {
        install: "environment ../env; install_by_pth",
        gate: "PYTHONPATH=. pytest -v",
        env: &[("XDG_CACHE_HOME", "@/home/with space")],
        ..PYTEST
    },
    pytest_by_finder_in_an_environment_inside: Stack {
        layout: "package=shop",
        install: "environment .venv; install_by_finder",
        gate: "python3 -m venv .venv && .venv/bin/pytest -v",
        ..PYTEST
    },
    pytest_through_uv: Stack {
        install: "environment .venv; install_by_pth",
        gate: "uv sync && uv run pytest -v",
        env: &[("UV_OFFLINE", "1")],
        ..PYTEST
    },
    pytest_by_search_path_with_a_gate_that_uses_git: Stack {
        install: "git tag v1",
        gate: "git describe --tags && test -z \"$(git status -s)\" && git tag -f made && pytest -v",
        // A cache folder in the checkout gives way to the temporary one.
        env: &[("PYTHONPATH", "@/project/src"), ("XDG_CACHE_HOME", "@/project/cache"), ("TMPDIR", "@/home")],
        ..PYTEST
    },
    jest_from_a_parent_folder: Stack { install: "runners ..", gate: "jest --verbose", ..JS },
    vitest_with_its_caches: Stack {
        layout: "head=\"import { it } from 'vitest';\" suffix=mjs",
        install: "runners .; echo 'export default {}' >vitest.config.mjs",
        gate: "node_modules/.bin/vitest run --reporter=verbose",
        ..JS
    },
    mocha_in_a_nested_package: Stack {
        layout: "source=web/src/index.js tests=web/test",
        install: "runners web",
        gate: "cd web && node_modules/.bin/mocha",
        ..JS
    },
    node_test_in_an_npm_workspace: Stack {
        layout: "built_in; packages",
        install: "workspace 1.0.0; npm install --silent --offline",
        gate: "case $PWD in $HOME/*) npm ci ;; esac; npm run test:ci",
        ..JS
    },
    node_test_in_a_pnpm_workspace: Stack {
        layout: "built_in; packages",
        install: "workspace 'workspace:*'
            printf 'packages: [packages/*]\\nverifyDepsBeforeRun: install\\n' >pnpm-workspace.yaml
            pnpm install --silent --offline",
        gate: "packages/app/node_modules/.bin/rate && pnpm test",
        ..JS
    },
    cargo_with_a_shared_target: Stack {
        install: "mkdir ../.cargo; echo 'build.target-dir = \"target\"' >../.cargo/config.toml",
        ..RUST
    },
    go_with_a_module_beside: Stack { language: GO, gate: "go test -v ./...", ..Stack::PLAIN },
}

/// Lists the user's files with their times and checksums: all but the home and harness's state.
fn belongings(sandbox: &Sandbox) -> BTreeSet<String> {
    let mut walker = ignore::WalkBuilder::new(sandbox.outside(""));
    walker.standard_filters(false);
    walker.filter_entry(|it| it.file_name() != "home" && it.file_name() != ".harness");
    let describe = |entry: ignore::DirEntry| {
        let (path, stat) = (entry.path(), entry.metadata().unwrap());
        let time = (!stat.is_dir()).then(|| stat.modified().unwrap());
        let hash = stat.is_file().then(|| blake3::hash(&std::fs::read(path).unwrap()));
        format!("{path:?} {time:?} {hash:?}")
    };
    walker.build().map(Result::unwrap).map(describe).collect()
}

fn new_tests(sandbox: &Sandbox) -> Value {
    let reply = sandbox.json(&["prove"], 0);
    let experiments = reply["review"]["experiments"].as_array().unwrap();
    assert!(experiments.iter().all(|it| it["result"] != "inconclusive"), "{:#}", reply["review"]);
    let found = experiments.iter().find(|it| it["kind"] == "new-tests");
    found.unwrap_or_else(|| panic!("{reply:#}"))["result"].clone()
}

fn runs_its_own_source(stack: &Stack) {
    let sandbox = stack.create();
    for (least, result) in [(20, "fails"), (1, "passes")] {
        stack.sh(&sandbox, &format!("git checkout -qB task; rate 20; add_test second {least}"));
        sandbox.commit();
        // The run in the checkout may write its caches. They go, so that a copy's would show.
        sandbox.json(&["verify"], 0);
        sandbox.sh("find .. \\( -name __pycache__ -o -name '.vite*' \\) -prune -exec rm -r {} +");
        let before = belongings(&sandbox);
        assert_eq!(new_tests(&sandbox), result);
        let changed = Vec::from_iter(belongings(&sandbox).symmetric_difference(&before).cloned());
        assert!(changed.is_empty(), "{changed:#?}");
        assert_eq!(copies(&sandbox), "");
    }
}

fn copies(sandbox: &Sandbox) -> String {
    sandbox.sh("find \"$HOME\" -name harness.toml")
}

#[test]
fn copy_of_a_killed_run_is_cleared_by_the_next_run_of_any_checkout() {
    let gate = "case $PWD in $HOME/*) mkdir \"$OUTSIDE/hung\" && sleep 60 ;; esac; PYTHONPATH=src pytest -v";
    let stack = Stack { gate, ..PYTEST };
    let mut sandbox = stack.create();
    stack.sh(&sandbox, "git checkout -qb task; rate 20; add_test second 20");
    sandbox.commit();
    let mut command = sandbox.command(HARNESS);
    let mut child =
        command.arg("prove").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the experiment runs", || sandbox.outside("hung").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_ne!(copies(&sandbox), "");

    sandbox.sh("git worktree add -q --detach ../second");
    sandbox.root = sandbox.path("../second").canonicalize().unwrap();
    assert_eq!(new_tests(&sandbox), "fails");
    assert_eq!(sandbox.sh("find \"$HOME\" -path '*/harness/copies/*' ! -name lock"), "");
}
