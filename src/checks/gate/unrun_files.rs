//! Test files that node:test passed whole, because their process ended before any test ran.

use std::{collections::HashSet, path::Path, sync::LazyLock};

use regex::{Captures, Regex};

use super::shell::named_files;
use crate::{config::Gate, sys::fs};

const LARGEST_SOURCE: u64 = 4 << 20;
pub const FILTERS: [&str; 3] = ["--test-name-pattern", "--test-skip-pattern", "--test-only"];
/// A filter may stand in these, out of the command's sight.
const SETTINGS: [&str; 4] = ["package.json", "node.config.json", "Makefile", "justfile"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static COMMENT_OR_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"//.*|(?s:/\*.*?\*/)|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|(?s:`(?:\\.|[^`\\])*`)"#)
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:import|const|let|var)\b([\w\s,*]*(?:\{[^{}]*\})?)\s*(?:from\s*|=\s*require\()§")
});
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)(?:^|;)[ \t]*(?:await )?(require\(§\)|\w+)(?:\.(?:test|it|describe|suite))?\(\s*¶",
    )
});

/// Gives the first of the files that declares a test. A filter also leaves files without tests.
pub fn first_unrun(files: &[String], gate: &Gate, cwd: &Path) -> Option<String> {
    let read = |path: &Path| String::from_utf8(fs::read_limited(path, LARGEST_SOURCE).ok()?).ok();
    let declares = |file: &&String| read(&cwd.join(file)).is_some_and(|it| declares_a_test(&it));
    let path = cwd.join(files.iter().find(declares)?);
    let folders = path.ancestors().skip(1).chain([cwd]);
    let settings = folders.flat_map(|folder| SETTINGS.map(|name| folder.join(name)));
    let scripts = settings.chain(named_files(&gate.run, cwd)).filter_map(|path| read(&path));
    let given = gate.run.iter().chain(gate.env.values()).cloned();
    let mut texts = given.chain(std::env::var("NODE_OPTIONS")).chain(scripts);
    let is_filtered = texts.any(|text| FILTERS.iter().any(|filter| text.contains(filter)));
    (!is_filtered).then(|| path.strip_prefix(cwd).unwrap_or(&path).display().to_string())
}

/// Only a call at the top level counts: one in a function or under an `if` may rightly never run.
pub fn declares_a_test(source: &str) -> bool {
    // `§` stands for the module's name, and `¶` for any other text.
    let code = COMMENT_OR_TEXT.replace_all(source, |found: &Captures| match &found[0] {
        "'node:test'" | "\"node:test\"" => "§",
        comment if comment.starts_with('/') => "",
        _ => "¶",
    });
    let clauses = IMPORT.captures_iter(&code).filter_map(|found| found.get(1));
    let names =
        clauses.flat_map(|it| it.as_str().split(|c: char| !c.is_alphanumeric() && c != '_'));
    let names: HashSet<&str> = names.chain(["require(§)"]).collect();
    let (mut depth, mut read) = (0, 0);
    CALL.captures_iter(&code).filter_map(|call| call.get(1)).any(|name| {
        let passed = &code[std::mem::replace(&mut read, name.start())..name.start()];
        depth += passed.matches(['(', '[', '{']).count() as i64;
        depth -= passed.matches([')', ']', '}']).count() as i64;
        let before = code[..name.start()].trim_end().trim_end_matches("await").trim_end();
        depth == 0 && names.contains(name.as_str()) && ends_a_statement(before)
    })
}

fn ends_a_statement(code: &str) -> bool {
    let line = code.rsplit(['\n', ';']).next().unwrap_or_default().trim();
    let is_condition =
        ["if", "for", "while", "else", "} else"].iter().any(|it| line.starts_with(it));
    !(line.ends_with(['>', '&', '|', '?', ':', '=']) || is_condition && line.ends_with([')', 'e']))
}
