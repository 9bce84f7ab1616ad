//! CMake, Meson and Make.

use super::{gates, passed_after_init, project};

const CMAKE: &str = "cmake_minimum_required(VERSION 3.10)\nproject(a NONE)\n";
const CTEST: &str = "enable_testing()\nadd_test(a true)\n";

#[test]
fn ctest_runs_the_tests_wherever_they_are_enabled() {
    let optional =
        format!("{CMAKE}option(A_BUILD_TESTS \"Tests\" OFF)\nif(A_BUILD_TESTS)\n{CTEST}endif()\n");
    for (top, tests) in [
        (optional, String::new()),
        (format!("{CMAKE}add_subdirectory(tests)\n"), CTEST.to_owned()),
        (CMAKE.to_owned(), format!("{CMAKE}{CTEST}")),
    ] {
        let sandbox = project(&[("CMakeLists.txt", &top), ("tests/CMakeLists.txt", &tests)]);
        assert_eq!(passed_after_init(&sandbox), 1, "{top}");
    }
}

#[test]
fn ctest_that_finds_no_test_does_not_pass() {
    let sandbox = project(&[("CMakeLists.txt", &format!("{CMAKE}enable_testing()\n"))]);
    sandbox.harness(&["init"]).exits(0);
    assert_eq!(sandbox.json(&["verify"], 1)["verdict"], "failed");
}

#[test]
fn meson_builds_its_optional_tests_and_runs_them() {
    let sandbox = project(&[
        (
            "meson.build",
            "project('a')\nif get_option('tests')\n  test('a', find_program('true'))\nendif\n",
        ),
        ("meson_options.txt", "option('tests', type: 'boolean', value: false)\n"),
        ("CMakeLists.txt", CMAKE),
    ]);
    assert_eq!(passed_after_init(&sandbox), 1);
}

#[test]
fn other_build_systems_with_tests_are_named() {
    let sandbox = project(&[
        ("CMakeLists.txt", CTEST),
        ("meson.build", "test('a', a)\n"),
        ("Makefile", "check:\n\t./a\n"),
    ]);
    sandbox.harness(&["init"]).exits(0).says("ctest").says("not run: `meson test`, `make check`");
}

#[test]
fn make_target_is_the_one_that_runs_the_tests() {
    for (makefile, command) in [
        ("tests:\n\t@echo built\ntest: tests\n\tfalse\n", "make test"),
        ("test: a.c\n\t$(CC) -o $@ a.c\ncheck: test\n\t./test\n", "make check"),
        ("test: a.c\n\t$(CC) -o $@ a.c\n", "make test && ./test"),
        ("test: a.c\n\t$(CC) -o $@ a.c\n\t./test\n", "make -B test"),
        (".PHONY: tests\nT := tests\n$(T): ; ./run\ntest = 1\n", "make tests"),
        ("A = $(A) $(A)\ntest: test\n\t$(A)\n", "make test"),
    ] {
        assert_eq!(gates(&[("Makefile", makefile)]), [format!("test: {command}")], "{makefile}");
    }
}

#[test]
fn make_lint_that_rewrites_is_never_run() {
    let sandbox = project(&[("Makefile", "lint: fmt\nfmt:\n\tgofmt -w .\ntest:\n\t./run\n")]);
    sandbox.harness(&["init"]).exits(0).says("its recipe rewrites files");
}

#[test]
fn test_program_that_make_links_runs_each_time_and_is_ignored() {
    let sandbox = project(&[
        ("Makefile", "test: a.c\n\t$(CC) a.c -o $@\n\t./test\n"),
        ("a.c", "#include <stdio.h>\nint main(void) { return puts(\"1..1\\nok 1 adds\") < 0; }\n"),
    ]);
    assert_eq!(passed_after_init(&sandbox), 1);
}
