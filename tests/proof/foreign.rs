//! A gate runs this checkout's code, or is refused with `foreign-code`.

use serde_json::Value;

use super::stacks::{CARGO, NODE, Stack};
use crate::common::{Sandbox, check};

const EDITABLE: Stack =
    Stack { install: "environment ../env; install_by_pth", gate: "pytest", ..Stack::PLAIN };
const WORKSPACE: Stack = Stack {
    language: NODE,
    layout: "built_in; packages",
    install: "workspace 1.0.0; npm install --silent --offline",
    gate: "node --test",
    ..Stack::PLAIN
};
const WORKTREE: (&str, &str) = ("git worktree add -q ../second", "../second");
const NESTED: (&str, &str) = ("git worktree add -q nested", "nested");

fn second_checkout(stack: &Stack, (script, folder): (&str, &str)) -> Sandbox {
    let mut sandbox = stack.create();
    stack.sh(&sandbox, script);
    sandbox.root = sandbox.path(folder).canonicalize().unwrap();
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, status: &str) -> Value {
    let run = check(&sandbox.harness(&["verify", "--once", "--json"]).json(), "unit").clone();
    assert_eq!(run["status"], status, "{run:#}");
    run
}

fn doctor(sandbox: &Sandbox) -> Value {
    let reply = sandbox.harness(&["doctor", "--json"]).json();
    let item = reply["items"].as_array().unwrap().iter().find(|it| it["name"] == "foreign-code");
    item.map_or(Value::Null, |item| item["status"].clone())
}

#[test]
fn python_and_search_paths_are_led_to_this_checkout() {
    let finder = "environment ../env; install_by_finder";
    let searched = &[("PYTHONPATH", "@/project/src")];
    let node_path = &[("NODE_PATH", "@/project")];
    for (stack, checkout) in [
        (EDITABLE, WORKTREE),
        (
            Stack { gate: "PYTHONPATH=. pytest", ..EDITABLE },
            ("git clone -q . ../second", "../second"),
        ),
        (Stack { layout: "package=shop", install: finder, ..EDITABLE }, NESTED),
        (Stack { install: "", env: searched, ..EDITABLE }, ("cp -R . ../second", "../second")),
        (
            Stack { layout: "built_in; from=src", install: "", env: node_path, ..WORKSPACE },
            WORKTREE,
        ),
    ] {
        let sandbox = second_checkout(&stack, checkout);
        assert_eq!(doctor(&sandbox), "warning", "{}", stack.gate);
        stack.sh(&sandbox, "rate 0");
        assert_eq!(run(&sandbox, "fail")["reason"], "exit-code", "{}", stack.gate);
        stack.sh(&sandbox, "rate 20; add_test second 20");
        run(&sandbox, "pass");
    }
}

#[test]
fn python_that_drops_the_redirection_is_refused() {
    let sandbox = second_checkout(&Stack { gate: "python -E -m pytest", ..EDITABLE }, WORKTREE);
    assert_eq!(run(&sandbox, "error")["reason"], "foreign-code");
}

#[test]
fn workspace_link_to_another_checkout_is_refused_until_this_one_is_installed() {
    let linked = "git worktree add -q ../second; ln -s ../project/node_modules ../second/";
    for checkout in [NESTED, (linked, "../second")] {
        let sandbox = second_checkout(&WORKSPACE, checkout);
        let refused = run(&sandbox, "error");
        assert_eq!(refused["reason"], "foreign-code");
        assert!(refused.to_string().contains("@shop/core"), "{refused}");
        assert_eq!(doctor(&sandbox), "missing");
        sandbox.sh("rm -f node_modules; npm install --silent --offline");
        run(&sandbox, "pass");
        assert_eq!(doctor(&sandbox), Value::Null);
    }
}

#[test]
fn shared_cargo_target_does_not_run_the_other_checkouts_binary() {
    let env = &[("CARGO_TARGET_DIR", "@/target")];
    let stack = Stack { language: CARGO, gate: "cargo test --offline", env, ..Stack::PLAIN };
    let sandbox = second_checkout(&stack, WORKTREE);
    stack.sh(&sandbox, "rate 0; cd ../project; cargo test -q --offline");
    assert_eq!(run(&sandbox, "fail")["reason"], "exit-code");
}

#[test]
fn honest_set_ups_are_left_alone() {
    let other_project = "environment ../env; install_by_pth; git init -q ../other; cd ../other
        mkdir src; printf '[project]\\nname = \"other\"\\n' >pyproject.toml
        echo $PWD/src >$site/other.pth; touch src/other.py; echo 'import other' >../project/conftest.py";
    for (stack, checkout) in [
        (Stack { install: other_project, ..EDITABLE }, ("", ".")),
        (Stack { gate: "test -f package.json", ..WORKSPACE }, NESTED),
        (Stack { layout: "built_in; packages; from=../../core", ..WORKSPACE }, NESTED),
    ] {
        let sandbox = second_checkout(&stack, checkout);
        run(&sandbox, "pass");
        assert_eq!(doctor(&sandbox), Value::Null, "{}", stack.gate);
    }
}
