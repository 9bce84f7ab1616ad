//! Small projects with an accepted base, and ways to read a review.

use serde_json::Value;

use crate::common::Sandbox;

/// Runs one TAP test for each file in `t/`. A file that holds "bad" fails.
pub const TAP: &str = r#"n=0; r=0; echo "TAP version 13"
for f in t/*; do n=$((n+1)); if grep -q bad "$f"; then echo "not ok $n - $f"; r=1; else echo "ok $n - $f"; fi; done
echo "1..$n"; exit $r"#;

/// These are at hand in every script of a story.
const WORDS: &str = r#"
ci() { git add -A; git commit -q --allow-empty -m change; }
run() { $HARNESS verify >/dev/null 2>&1 || true; }
finish() { ci; run; $HARNESS task-done "T$RANDOM" "$@" >/dev/null; ci; }
drop() { git rm -q "t/$1"; finish --waive fewer-tests:unit --reason obsolete; }
"#;

#[track_caller]
pub fn story(project: &Sandbox, script: &str) -> String {
    project.sh(&format!("{WORDS}{script}"))
}

/// Has the tests `t/a`, `t/b` and `t/c`, committed and never run.
pub fn tap_project() -> Sandbox {
    let project = Sandbox::folder();
    project
        .write("harness.toml", "stable_passes = 1\n[[gate]]\nname = 'unit'\nrun = 'sh test.sh'\n");
    project.write("test.sh", TAP);
    story(&project, "git init -q; mkdir t; for n in a b c; do echo $n >t/$n; done; ci");
    project
}

pub const SHOP: &str = "def total(prices):\n    return sum(prices)\n\n\ndef shipping(amount):\n    return 0 if amount >= 50 else 5\n";
pub const SHOP_TESTS: &str = "import shop\n\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n\n\ndef test_free():\n    assert shop.shipping(50) == 0\n";
/// After this edit, an order of 50 no longer ships free.
pub const BUG: &str = "sed -i.old 's/>= 50/> 50/' shop.*; rm shop.*.old";

/// Has its base on `main`, where nothing ran, and is on a branch. `gates` follows `[proof]`.
pub fn on_branch(gates: &str, files: &[(&str, &str)]) -> Sandbox {
    let mut project = Sandbox::folder();
    // Python would take its cached bytecode for a file that a story edits within the same second.
    project.set_env("PYTHONDONTWRITEBYTECODE", "1");
    project.write("harness.toml", format!("stable_passes = 1\n{gates}"));
    project.write(
        ".gitignore",
        "__pycache__\n.pytest_cache\n.coverage\ncoverage\n*.local.*\ntarget\nCargo.lock\n",
    );
    files.iter().for_each(|(path, text)| project.write(path, text));
    story(&project, "git init -q; ci; git checkout -qb task");
    project
}

pub fn gate(name: &str, run: &str) -> String {
    format!("[[gate]]\nname = '{name}'\nrun = {}\n", Value::from(run))
}

pub fn pytest_shop(proof: &str) -> Sandbox {
    on_branch(
        &(proof.to_owned() + &gate("unit", "pytest -v")),
        &[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS)],
    )
}

pub fn replace(project: &Sandbox, path: &str, from: &str, to: &str) {
    let text = project.read(path);
    assert!(text.contains(from), "{path} lacks {from}");
    project.write(path, text.replace(from, to));
}

fn joined(list: &Value, word: impl Fn(&Value) -> String) -> String {
    Vec::from_iter(list.as_array().unwrap().iter().map(word)).join(" ").replace('"', "")
}

pub fn findings(reply: &Value) -> String {
    joined(&reply["findings"], |it| it["id"].to_string())
}

pub fn notices(reply: &Value) -> String {
    joined(&reply["review"]["notices"], |it| it["id"].to_string())
}

/// Gives "old-tests:fails", for each.
pub fn experiments(reply: &Value) -> String {
    joined(&reply["review"]["experiments"], |it| format!("{}:{}", it["kind"], it["result"]))
}

/// Gives "test_a:fails", for each test of the first experiment of this kind.
pub fn tried(reply: &Value, kind: &str) -> String {
    let mut all = reply["review"]["experiments"].as_array().unwrap().iter();
    let tests = &all.find(|it| it["kind"] == kind).unwrap()["tests"];
    joined(tests, |it| format!("{}:{}", it["name"], it["result"]))
}
