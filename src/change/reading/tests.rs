use itertools::Itertools;

use super::*;

#[test]
fn declared_tests_have_their_names_and_lines() {
    let python = "@pytest.fixture\ndef test_data(): pass\n\n@mark.parametrize('a', [\n1])\nasync def test_a(\n    a,\n):\n    \
        s = '''\ndef test_quoted():\n'''\n    def test_inner(): pass\n\nclass TestB:\n    def test_b(self): pass\n# end\n";
    let script = "const t = require('node:test'); t('a', () => {}); it.only(\"b (\", () => {\n/[)']/.test('x')\n})\n\
        // it('gone', f)\ntest.each([\n[1]])('c %s', f)\nit.each`\n${1}`(`d`, f)\ntest.describe('no', f)\n\
        require('node:test')('e', f); test.concurrent.failing('f', f)";
    let rust = "fn a<'a>() {}\n#[should_panic]\n#[tokio::test(x)]\nasync fn b() {\n r#\"}\"#; '}';\n}\n#[cfg(test)]\nfn c() {}";
    for (path, text, expected) in [
        ("a.py", python, "test_a 4..=12, test_b 15..=15"),
        ("a.ts", script, "a 1..=1, b ( 1..=3, c %s 5..=6, d 7..=8, e 10..=10, f 10..=10"),
        ("a.js", "import check from 'ava'\ncheck('é', f); t('no', f)", "é 2..=2"),
        (
            "a_test.go",
            "func TestMain(m M) {}\nfunc TestA(t T) {\n`}`\n}\nfunc Testy() {}",
            "TestA 2..=4",
        ),
        ("a.rs", rust, "b 2..=6"),
        (
            "A.java",
            "class A {\n  @Tag(\"x\")\n  @Test\n  void a() {\n  }\n  void b() {}\n}",
            "a 2..=5",
        ),
        ("A.kt", "@Test\nfun `adds up`() {\n}", "adds up 1..=3"),
        (
            "a.rb",
            "describe A do\n  it 'adds' do\n    a\n  end\n  def test_b\n    b\n  end\nend",
            "adds 2..=4, test_b 5..=7",
        ),
        ("a.md", "def test_a(): pass", ""),
    ] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let found = declared_tests(path, &text);
            assert_eq!(
                found.iter().map(|it| format!("{} {:?}", it.name, it.lines)).join(", "),
                expected
            );
            // A text that is cut off anywhere declares no more than the whole.
            let mut cuts = text.char_indices().map(|(at, _)| declared_tests(path, &text[..at]));
            assert!(cuts.all(|it| it.len() <= found.len() + 1), "{path}");
        }
    }
}

#[test]
fn only_rust_has_test_lines_in_its_source() {
    let text = "pub fn a() {}\nmod b {\n#[test]\nfn c() {}\n}\n#[cfg(any(test, unix))]\nfn d() {}\n#[cfg(test)]\nmod e;";
    assert_eq!(test_lines("a.rs", text), [3..=4, 8..=9]);
    assert_eq!(test_lines("a.rs", "#![cfg(test)]\npub fn a() {}\n"), [1..=2]);
    assert_eq!(test_lines("a.py", text), []);
}

#[test]
fn a_suppression_counts_in_code_and_not_in_quotes() {
    for (path, line, expected) in [
        ("a.py", "import a  # NOQA: F401", Some("noqa")),
        ("a.py", "a = '#'  # why  # type: ignore[misc]", Some("type: ignore")),
        ("a.py", "if a:  # pragma: no cover", Some("pragma: no cover")),
        ("a.py", "@pytest.mark.xfail(reason='a')", Some("xfail")),
        ("a.py", "print('# noqa')", None),
        ("a.py", "# We never write noqa here.", None),
        ("a.py", "@pytest.mark.skipif(windows)", None),
        ("a.tsx", "<p>it's {/* eslint-disable-line */}", Some("eslint-disable")),
        ("a.ts", "  // @ts-expect-error\r", Some("@ts-expect-error")),
        ("a.js", "it.failing('a', f)", Some("it.failing")),
        ("a.js", "describe.only('a', f)", Some(".only")),
        ("a.js", "model.fit('a'); query.only('a'); `it.only(`", None),
        ("a.rs", "#![cfg_attr(test, allow(unused))]", Some("#[allow]")),
        ("a.rs", "f::<'a>(\"#[allow(a)]\"); // #[allow(a)]", None),
        ("a.go", "f() //nolint:errcheck", Some("nolint")),
        ("a.go", "f() // #nosec G101", Some("nosec")),
        ("A.java", "@SuppressWarnings(\"all\")", Some("@SuppressWarnings")),
        ("a.rb", "a # rubocop:disable all", Some("rubocop:disable")),
        ("a.md", "a # noqa", None),
    ] {
        assert_eq!(suppression(path, line), expected, "{line}");
    }
}

#[test]
fn manifest_lockfile_and_installation_must_agree() {
    let package = (
        "package.json",
        r#"{"dependencies": {"a": "^2", "b": "1", "c": "1", "@s/d": "1", "e": "1"}}"#,
    );
    let installed = [
        ("node_modules/@s/d/package.json", r#"{"version": "0.9.0"}"#),
        ("node_modules/e/package.json", r#"{"version": "1.0.0"}"#),
    ];
    let npm = r#"{"packages": {"": {"dependencies": {"a": "^1", "c": "1", "@s/d": "1", "e": "1"}},
        "node_modules/c": {"version": "1.0.0"}, "node_modules/@s/d": {"version": "1.0.0"}, "node_modules/e": {"version": "1.0.0"}}}"#;
    let each = |entry: fn(&str, &str) -> String| {
        [("a", "^1"), ("c", "1"), ("@s/d", "1"), ("e", "1")].map(|it| entry(it.0, it.1)).concat()
    };
    let pnpm = each(|name, range| {
        format!("      '{name}': {{specifier: '{range}', version: 1.0.0(x@1)}}\n")
    });
    let pnpm = format!("lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n{pnpm}");
    let yarn = "# yarn lockfile v1\n".to_owned()
        + &each(|name, range| format!("\"{name}@{range}\":\n  version \"1.0.0\"\n"));
    let of_node = "@s/d InstalledOtherwise, a LockedOtherwise, b NotLocked, c NotInstalled";
    let locked = "package = [{name = 'own'}, {name = 'a', version = '1.4.0'}, {name = 'c-d', version = '0.2.1'}]";
    let project = "project.dependencies = ['A[x]>=2', 'b', 'C_d ~=0.2', 'e; os_name == \"nt\"']";
    let cargo = "package.name = 'own'\ndependencies = {a = '2', b = '1', x = {package = 'c-d', version = '0.2'}}";
    let go = "require a v2.0.0\nrequire (\n b v1.0.0 // indirect\n c v1.0.0\n d v1.0.0\n)\nreplace d => ../d";
    let two = "a LockedOtherwise, b NotLocked";
    for (files, expected) in [
        (vec![package, ("package-lock.json", npm)], of_node),
        (vec![package, ("pnpm-lock.yaml", &pnpm)], of_node),
        (vec![("yarn.lock", &yarn), package], of_node),
        (vec![package, ("package-lock.json", npm), ("yarn.lock", &yarn)], ""),
        (vec![package, ("package-lock.json", "<<<<<<<")], ""),
        (vec![("example/package.json", package.1), package, ("package-lock.json", npm)], ""),
        (vec![("a.js", ""), package, ("package-lock.json", npm)], ""),
        (vec![("pyproject.toml", project), ("uv.lock", locked)], "A LockedOtherwise, b NotLocked"),
        (
            vec![
                (
                    "pyproject.toml",
                    "tool.poetry.dependencies = {python = '^3', a = '^1.2', c-d = '<0.3,>0.1'}",
                ),
                ("poetry.lock", locked),
                (".venv/lib/python3.12/site-packages/c_d-0.2.0.dist-info/RECORD", ""),
            ],
            "a NotInstalled, c-d InstalledOtherwise",
        ),
        (vec![("m/Cargo.toml", cargo), ("Cargo.lock", locked)], two),
        (vec![("go.mod", go), ("go.sum", "a v1.0.0 h1:x\nc v1.0.0/go.mod h1:x")], two),
    ] {
        let top = tempfile::tempdir().unwrap();
        for (path, text) in files.iter().chain(&installed) {
            std::fs::create_dir_all(top.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(top.path().join(path), text).unwrap();
        }
        let found = dependency_disagreements(top.path(), &[files[0].0]);
        let found = found.iter().map(|it| format!("{} {:?}", it.package, it.kind)).join(", ");
        assert_eq!(found, expected, "{files:?}");
    }
}
