use super::*;

const OLD_TESTS: Parts = Parts { tests: true, setup: true, source: false };

fn roles_at(root: &str, gate: &str, tests: &[&str], files: &[(&str, &str)]) -> Roles {
    let gate = toml::from_str(&format!("name = 'unit'\n{gate}")).unwrap();
    let read = |path: &str| files.iter().filter(|it| it.0 == path).map(|it| it.1.into()).collect();
    let tests: Vec<String> = tests.iter().map(|it| it.to_string()).collect();
    Roles::new(root, &[gate], &tests, &["extra/".into()], &read).unwrap()
}

fn roles(command: &str, files: &[(&str, &str)]) -> Roles {
    roles_at("", &format!("run = '''\n{command}\n'''"), &[], files)
}

fn letters(parts: Parts) -> String {
    let all = [(parts.tests, 'T'), (parts.setup, 'U'), (parts.source, 'S')];
    all.iter().filter(|it| it.0).map(|it| it.1).collect()
}

fn assert_roles(roles: &Roles, table: &[(&str, &str)]) {
    for (expected, paths) in table {
        for path in paths.split_whitespace() {
            assert_eq!(letters(roles.possible(path)), *expected, "{path}");
        }
    }
}

fn mixed(roles: &Roles, path: &str, versions: [Option<&str>; 2], from: Parts) -> Option<String> {
    let [before, after] = versions.map(|it| it.map(str::as_bytes));
    roles.mix(path, before, after, from).map(|it| String::from_utf8(it).unwrap())
}

#[test]
fn a_path_has_its_stacks_usual_role() {
    let table = [
        (
            "T",
            "tests/a.py test/door.js a/__tests__/b.tsx spec/a_spec.rb t/a.t e2e/a.ts test_a.py a_test.go",
        ),
        (
            "T",
            "app/tests.py a.test.ts a.test-d.ts src/test/java/A.java src/a/tests.rs __mocks__/fs.js",
        ),
        (
            "T",
            "p/testdata/README.md tests/fixtures/a/package.json tests/fixtures/.eslintrc a/b.snap",
        ),
        ("T", "tests/expected.md test/helpers.js a.spec.ts-snapshots/a.png tests/ui/a.stderr"),
        (
            "U",
            "conftest.py tests/conftest.py jest.config.js .mocharc.yml .eslintrc ruff.toml extra/a.py",
        ),
        (
            "U",
            "src/setupTests.ts vitest.e2e.config.ts .golangci.yml .config/nextest.toml .coveragerc",
        ),
        (
            "S",
            "src/pkg/testing.py latest.py contest/a.py spec/openapi.yaml api.spec.yaml app/t/a.ts",
        ),
        (
            "S",
            "Cargo.lock tests/requirements.txt setup.py Makefile fixtures/users.json skills/a.md",
        ),
        (
            "S",
            "src/main/java/test/A.java packages/test/src/index.ts src/snapshots/store.py src/history.py",
        ),
        ("TS", "src/lib.rs benches/a.rs test.js src/ab-test.ts app/api/test/route.ts"),
        (
            "US",
            "package.json e2e/package.json pyproject.toml setup.cfg tsconfig.app.json vite.config.ts",
        ),
        (
            "",
            "README.md docs/a.md LICENSE .github/workflows/a.yml .gitignore harness.toml .harness/done/a",
        ),
    ];
    assert_roles(&roles("true", &[]), &table);
    assert!(is_code("a.tsx") && !is_code("a.d.ts") && !is_code("a.json") && !is_code("v1.py/a"));
    assert!(is_snapshot("t/__snapshots__/a.ambr") && !is_snapshot("src/snapshot.rs"));
    assert!(is_dependency_list("a/requirements-dev.txt") && !is_dependency_list("package.json"));
}

#[test]
fn globs_and_conventions_start_at_the_root() {
    let by_convention = roles_at("e2e/shop/", "run = './run'\ncwd = 'api'", &[], &[]);
    let table = [("S", "e2e/shop/a.py"), ("U", "e2e/shop/api/run e2e/shop/extra/a")];
    assert_roles(&by_convention, &table);
    let declared = roles_at("web/", "run = 'true'", &["checks/**"], &[]);
    assert_roles(&declared, &[("T", "web/checks/a.py web/a.snap"), ("S", "web/tests/a.py")]);
}

#[test]
fn a_doubtful_name_is_settled_by_the_text() {
    let files =
        [("pyproject.toml", "project.name = 'Web'"), ("web/test/__init__.py", "__all__ = []")];
    let roles = roles("true", &files);
    assert_roles(
        &roles,
        &[("S", "web/test/client.py"), ("T", "web/test/test_a.py api/test/util.py")],
    );
    for (path, before, after, expected) in [
        ("test.js", "assert(f(1))", "", "T"),
        ("src/ab-test.ts", "", "export const pick = id => /a/.test('a')", "S"),
        ("vite.config.ts", "{ base: 1, test: { a: '}' } }", "{ base: 2, test: { a: '}' } }", "S"),
        ("vite.config.ts", "{ test: {} }", "{ test: { exclude: ['a'] } }", "U"),
    ] {
        let changed = roles.changed(path, Some(before.as_bytes()), Some(after.as_bytes()));
        assert_eq!(letters(changed), expected, "{path}");
    }
}

#[test]
fn what_a_gate_executes_is_setup_and_what_it_passes_on_is_not() {
    let package = r#"{"scripts": {"pretest": "node pre.js", "test": "run-s l:*", "l:a": "./a.sh",
        "start": "node start.js", "unit": "jest"}}"#;
    let files = [
        ("package.json", package),
        ("web/package.json", r#"{"scripts": {"test": "node ../w.js"}}"#),
        (
            "jest.config.js",
            "module.exports = {setupFilesAfterEnv: ['<rootDir>/boot.js'], a: 'b.js'}",
        ),
        ("t.sh", "#!/bin/sh\r\n# don't\r\npython calc.py 1\r\n. scripts/env.sh\r\nbash t.sh"),
        (
            "Makefile",
            "PY = python3\nall: lint\n\t@$(MAKE) deep\nlint:\n\t$(PY) l.py\ndeep: ; ./d\nx:\n\t./x",
        ),
        ("justfile", "py := \"python\"\ntest arg='': lint\n    {{py}} j.py\nlint:\n    ./k\n"),
    ];
    for (command, setup, source) in [
        ("bash -eo pipefail t.sh", "t.sh scripts/env.sh", "calc.py"),
        ("A=1 timeout 5 ./run a.py 2>&1 | tee log", "run", "a.py log"),
        ("uv run --with x python3.12 -W error tools/x.py a.py", "tools/x.py", "a.py"),
        ("cd web && node -r ./hook.js scripts/x.js", "web/hook.js web/scripts/x.js", "hook.js"),
        ("sh -c 'ruby \"a b.rb\"; perl p.pl'", "p.pl", "a"),
        (
            "eslint shop.js; npx tsc a.ts; python -m mypy m.py; node --check c.js",
            "",
            "shop.js a.ts m.py c.js",
        ),
        ("node src/tool.js; python main.py; bash -n b.sh", "", "src/tool.js main.py b.sh"),
        ("npm test", "pre.js a.sh", "start.js"),
        ("yarn unit", "boot.js", "b.js pre.js"),
        ("npm --prefix web run test", "w.js", "pre.js"),
        ("make", "l.py d", "x"),
        ("make -j 4 A=b x", "x", "l.py"),
        ("just test", "j.py k", "x"),
    ] {
        assert_roles(&roles(command, &files), &[("U", setup), ("S", source)]);
    }
}

/// In each text `@` stands for a value of the source, and `%` for one of the other part.
#[test]
fn a_shared_file_is_compared_and_mixed_by_part() {
    let rust = "//! é\n\n#[cfg(test)]\nuse a::b%;\n\npub fn f() -> u8 { @ } // @\n\nimpl A {\n    fn g() { @ }\n    \
        #[cfg(test)]\n    fn h() { % }\n}\n\nmod inner {\n    const C: u8 = @;\n    #[tokio::test]\n    async fn t%() {}\n}\n\n\
        #[cfg(test)]\nuse fake::C@;\n#[cfg(not(test))]\nuse real::C@;\n\n/// %\n#[cfg(all(test, unix))]\nmod tests%;\n";
    let package = "{\n  \"scripts\": {\"start\": \"@\", \"test\": \"x %\", \"posttest\": \"%\"},\n  \
        \"jest\": %,\n  \"dependencies\": {\"a\": \"@\"}\n}\n";
    let make = "SRC = a@.c\nFILES = f@.py\nFLAGS = -k \\\n  %\nBOTH = @\ntest: app\n\tcheck $(FLAGS) $(BOTH) $(FILES)\n\
        ifdef CI\n\techo %\nendif\n\napp: b@.o\n\t$(CC) $(SRC) $(BOTH) -o app\nclean:\n\trm @\n";
    for (path, other, template) in [
        ("src/a.rs", "T", rust),
        ("package.json", "U", package),
        ("packages/a/package.json", "U", "{\"scripts\": {\"lint\": \"%\", \"test\": \"@\"}}"),
        ("tsconfig.json", "U", "{ // A.\n\"compilerOptions\": {\"strict\": %, \"paths\": @,}}"),
        (
            "pyproject.toml",
            "U",
            "[project]\nversion = '@'\n[tool.uv]\na = @\n[tool.pytest.ini_options]\nb = %\n",
        ),
        ("Cargo.toml", "U", "[lints.rust]\na = '%'\n\n[dependencies]\nb = '@'\n"),
        ("setup.cfg", "U", "[options]\na = @\n[tool:pytest]\nb = %\n[mypy-a.*]\nc = %\n"),
        ("Makefile", "U", make),
    ] {
        for (bom, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let text = |source, other| {
                bom.to_owned()
                    + &template.replace('@', source).replace('%', other).replace('\n', line_end)
            };
            let (before, after) = (text("1", "1"), text("2", "2"));
            let roles =
                roles("npm test; pnpm -r lint; make test", &[(path, &before), (path, &after)]);
            let changed = |to: String| {
                letters(roles.changed(path, Some(before.as_bytes()), Some(to.as_bytes())))
            };
            let found =
                [text("1", "1"), text("2", "1"), text("1", "2"), text("2", "2")].map(changed);
            assert_eq!(found, ["", "S", other, &format!("{other}S")], "{path}");
            for (from, expected) in [(OLD_TESTS, text("2", "1")), (Parts::SOURCE, text("1", "2"))] {
                let mixed = mixed(&roles, path, [Some(&before), Some(&after)], from).unwrap();
                assert_eq!(mixed.replace('\r', ""), expected.replace('\r', ""), "{path}");
            }
        }
    }
}

#[test]
fn a_part_may_be_absent_from_either_version() {
    let (source, tests) = ("pub fn f() {}\n", "\n#[cfg(test)]\nmod tests {}\n");
    let (both, bare) = (&*format!("{source}{tests}"), "use super::*;\n#[test]\nfn t() {}\n");
    let (tool, project) = ("[tool.mypy]\na = 1\n", "[project]\nname = 'a'\n");
    let scripts = r#"{"scripts": {"test": "b", "pretest": "c"}}"#;
    let files = [("package.json", scripts), ("Makefile", "new:\n\tb\n")];
    let roles = roles("npm test; make new; ./new.sh", &files);
    for (path, before, after, old_tests, new_tests) in [
        ("a.rs", None, Some(both), Some(source), None),
        ("a.rs", Some(both), None, None, Some(source)),
        (
            "a.rs",
            Some(both),
            Some("fn g() {}"),
            Some(&*format!("fn g() {{}}\n{tests}")),
            Some(source),
        ),
        ("a.rs", Some(bare), None, Some(bare), None),
        ("a.rs", Some(both), Some("fn ("), Some("fn ("), Some(both)),
        ("pyproject.toml", None, Some(tool), None, Some(tool)),
        ("pyproject.toml", None, Some(&format!("{project}{tool}")), Some(project), Some(tool)),
        ("package.json", Some("{"), Some(scripts), Some(scripts), Some("{")),
        (
            "package.json",
            Some("{}"),
            Some(scripts),
            Some(r#"{"scripts": {"test": "b"}}"#),
            Some(scripts),
        ),
        ("Makefile", None, Some("new:\n\tb\n"), Some("new:\n\tb\n"), Some("new:\n\tb\n")),
        ("new.sh", None, Some("a"), Some("a"), Some("a")),
        ("conftest.py", None, Some("a"), None, Some("a")),
        ("README.md", Some("a"), Some("b"), Some("b"), Some("b")),
    ] {
        let found =
            [OLD_TESTS, Parts::SOURCE].map(|from| mixed(&roles, path, [before, after], from));
        assert_eq!(
            found.each_ref().map(Option::as_deref),
            [old_tests, new_tests],
            "{path} {after:?}"
        );
    }
}

#[test]
fn text_that_is_nested_too_deeply_is_source() {
    let roles = roles("true", &[]);
    for (path, start, unit) in [
        ("a.rs", "#[test] fn t() {", "("),
        ("a.rs", "#[test] fn t() { let _: ", "A<"),
        ("a.rs", "#[test] fn t() { let _: ", "A<B, "),
        ("a.rs", "#[test] fn t() { ", "|a,b|"),
        ("package.json", "{\"jest\":", "["),
        ("Cargo.toml", "lints = ", "["),
    ] {
        let text = format!("{start}{}}}", unit.repeat(100_000));
        assert_eq!(roles.changed(path, None, Some(text.as_bytes())), Parts::SOURCE, "{path}");
    }
    let deepest = format!("#[test] fn t() {{ {}{} }}", "(".repeat(3900), ")".repeat(3900));
    assert_eq!(roles.changed("a.rs", None, Some(deepest.as_bytes())), Parts::TESTS);
}
