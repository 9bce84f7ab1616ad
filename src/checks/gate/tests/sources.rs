//! What is read from the text of commands and of test files.

use std::path::Path;

use super::super::{
    shell::{Silence::*, silence},
    unrun_files::declares_a_test,
};

#[test]
fn silence_is_certain_only_where_nothing_can_fail() {
    for (command, expected) in [
        ("pytest -v >/dev/null || true", Some(Certain)),
        ("cd api && CI=1 uv run python -m pytest &> log || :", Some(Certain)),
        ("go test ./... > log 2>&1 || exit 0\n", Some(Certain)),
        ("pnpm test >/dev/null || echo failed", Some(Certain)),
        ("pytest > log || true; grep -q passed log", Some(Possible)),
        ("set +e; npx jest >/dev/null; true", Some(Possible)),
        ("./run-tests.sh >/dev/null || true", Some(Possible)),
        ("pytest >/dev/null", None),
        ("pytest > log || { cat log; exit 1; }", None),
        ("rm -r out 2>/dev/null || true", None),
        ("pip install pytest > log || true; mypy .", None),
        ("echo 'pytest >/dev/null || true'", None),
    ] {
        assert_eq!(silence(command, Path::new("/nowhere")), expected, "{command}");
    }
}

#[test]
fn only_an_unconditional_call_declares_a_test() {
    for (source, expected) in [
        ("const a = require('./a'); require('node:test')('t', () => {})", true),
        ("import check from 'node:test'\n// it's\nawait check(`t`, () => {})", true),
        ("const { describe,\n it } = require(\"node:test\")\ndescribe(\n'(', () => {})", true),
        ("import * as t from 'node:test';\nfunction f() {}\nt.it('t', f)", true),
        ("const assert = require('assert'); assert.ok(1)", false),
        ("import { mock } from 'node:test'\nfunction test() {}\ntest('t')", false),
        ("import test from 'node:test'\nexport function shared() {\ntest('t', f)\n}", false),
        ("import test from 'node:test'\nexport const shared = () =>\n  test('t', f)", false),
        ("import test from 'node:test'\nif (process.env.DB)\n  test('t', f)", false),
        ("import test from 'node:test'\nif (process.env.DB) test('t', f)", false),
        ("import test from 'node:test'\n/*\ntest('t', f)\n*/", false),
    ] {
        assert_eq!(declares_a_test(source), expected, "{source}");
    }
}
