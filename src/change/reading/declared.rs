//! Finds the tests that a file declares, and their lines.

use std::{
    ops::{Range, RangeInclusive},
    sync::LazyLock,
};

use regex::{Captures, Regex};

use super::{
    language::Language,
    masking::Masked,
    rust_items::{self, Item},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredTest {
    /// Its own name as the source spells it, without its class, module or suite.
    pub name: String,
    /// With its decorators, attributes and body.
    pub lines: RangeInclusive<u32>,
}

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)+) => {
        $(static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));)+
    };
}

patterns! {
    PYTHON = r"(?m)^(?<indent> *|\t*)(?:(?<decorator>@)|(?:async +)?def +(?<name>\w+)|class )";
    GO = r"(?m)^ *func +(?:\([^)]*\) *)?(?<name>(?:Test|Fuzz|Example)(?:[^a-z\W]\w*)?)\(";
    RUST = r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|\w+_test)[\](](?s:.*?)\bfn +(?<name>\w+)";
    JVM = r"@(?:[\w.]+\.)?(?:\w*Test|TestFactory)\b(?s:.*?)\b(?:void|fun|def|\w+<\w+>) +(?:`(?<quoted>[^`]+)`|(?<name>\w+))";
    RUBY = r#"(?m)^(?<indent>[ \t]*)(?:def +(?<name>test_\w*[?!]?)|[xf]?(?:it|specify|test|scenario|example)[ (]+(?<quoted>"[^"]*"|'[^']*'))"#;
    CALLEE = r"[\w$]+";
    MEMBER = r"^\s*\.\s*(\w+)";
    ALIAS = r#"([\w$]+)(?:\s*=\s*require\(|(?:\s*,\s*\{[^}]*\})?\s+from\s*)['"](?:node:test|ava|tape|tap)['"]|\b(?:test|it)(?:\s+as|:)\s+([\w$]+)\s*[,}]|([\w$]+)\s*=\s*\w+\.extend\b"#;
    REQUIRED = r#"^\(['"](?:node:test|ava|tape|tap)['"]\)"#;
}

const CALLEES: [&str; 6] = ["it", "test", "xit", "fit", "xtest", "specify"];
const MODIFIERS: &str =
    "only skip todo failing fails fail fixme concurrent sequential serial test it";
/// These take arguments of their own before the test's.
const CURRIED: [&str; 4] = ["each", "for", "skipIf", "runIf"];

type Found<'a> = Vec<(&'a str, Range<usize>)>;

pub fn declared_tests(path: &str, text: &str) -> Vec<DeclaredTest> {
    let Some(language) = Language::of(path) else { return Vec::new() };
    let text = text.trim_start_matches('\u{feff}');
    let masked = Masked::new(language, text);
    let found = match language {
        Language::Python => in_python(&masked),
        Language::Script => in_script(text, &masked),
        Language::Go => with_braces(&GO, &masked),
        Language::Rust => with_braces(&RUST, &masked),
        Language::Jvm => with_braces(&JVM, &masked),
        Language::Ruby => in_ruby(text, &masked),
        Language::HashComments | Language::Other => Vec::new(),
    };
    let lines = line_numbers(text);
    let test = |(name, bytes): (&str, _)| DeclaredTest { name: name.into(), lines: lines(&bytes) };
    found.into_iter().map(test).collect()
}

/// Gives the lines of a source file that exist only for tests.
pub fn test_lines(path: &str, text: &str) -> Vec<RangeInclusive<u32>> {
    fn collect(item: &Item) -> Vec<Range<usize>> {
        let inner = item.body.iter().flat_map(|(_, items)| items).flat_map(collect);
        item.is_test.then(|| item.bytes.clone()).into_iter().chain(inner).collect()
    }
    let text = text.trim_start_matches('\u{feff}');
    let may_have = Language::of(path) == Some(Language::Rust) && text.contains("test");
    let lines = line_numbers(text);
    match may_have.then(|| rust_items::parse(text)).flatten() {
        Some(file) if file.is_only_tests => vec![lines(&(0..text.len()))],
        Some(file) => file.items.iter().flat_map(collect).map(|it| lines(&it)).collect(),
        None => Vec::new(),
    }
}

fn line_numbers(text: &str) -> impl Fn(&Range<usize>) -> RangeInclusive<u32> {
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    move |bytes| {
        let line = |offset| breaks.partition_point(|at| *at < offset) as u32 + 1;
        line(bytes.start)..=line(bytes.end.saturating_sub(1))
    }
}

/// Gives the first of the `stops` from `at` on that is outside brackets, or the text's end.
fn next_of(masked: &Masked, mut at: usize, stops: &[u8]) -> usize {
    while masked.code.as_bytes().get(at).is_some_and(|byte| !stops.contains(byte)) {
        at = masked.end_of(at).unwrap_or(at + 1);
    }
    at
}

/// Gives the end of the statement at `start`, with all that is indented below it.
fn end_of_block(masked: &Masked, start: usize, indent: usize) -> usize {
    let mut end = next_of(masked, start, b"\n");
    let mut at = end + 1;
    while at < masked.code.len() {
        let line = &masked.code[at..next_of(masked, at, b"\n")];
        // A lone quote is the end of a long string, which may be at any indentation.
        let is_inside = line.len() - line.trim_start().len() > indent;
        match line.trim() {
            "" => {}
            rest if is_inside || rest == "\"" || rest == "'" => end = at + line.len(),
            _ => break,
        }
        at += line.len() + 1;
    }
    end
}

fn in_python(masked: &Masked) -> Found<'_> {
    let (mut found, mut decorators, mut function_end) = (Vec::new(), None, 0);
    let mut is_fixture = false;
    for line in PYTHON.captures_iter(&masked.code) {
        let at = line.get_match().start();
        if at < function_end {
            continue;
        }
        let start = *decorators.get_or_insert(at);
        if line.name("decorator").is_some() {
            let callee = masked.code[at..].split(['(', '\n']).next();
            is_fixture |= callee.is_some_and(|it| it.trim_end().ends_with("fixture"));
            continue;
        }
        if let Some(name) = line.name("name") {
            function_end = end_of_block(masked, at, line["indent"].len());
            let is_test = name.as_str().starts_with("test") && !is_fixture;
            found.extend(is_test.then_some((name.as_str(), start..function_end)));
        }
        (decorators, is_fixture) = (None, false);
    }
    found
}

fn in_ruby<'a>(text: &'a str, masked: &Masked) -> Found<'a> {
    let test = |found: Captures| {
        let quoted = found.name("quoted").map(|it| it.start() + 1..it.end() - 1);
        let name = text.get(quoted.or(found.name("name").map(|it| it.range()))?)?;
        let start = found.get_match().start();
        let end = end_of_block(masked, start, found["indent"].len());
        let rest = masked.code[end..].trim_start();
        let is_open = end > next_of(masked, start, b"\n") && rest.starts_with("end");
        Some((name, start..if is_open { masked.code.len() - rest.len() + 3 } else { end }))
    };
    RUBY.captures_iter(&masked.code).filter_map(test).collect()
}

fn with_braces<'a>(pattern: &Regex, masked: &'a Masked) -> Found<'a> {
    let test = |found: Captures<'a>| {
        let name = found.name("name").or(found.name("quoted"))?;
        let end = masked.end_of(next_of(masked, name.end(), b"{"))?;
        let mut start = found.get_match().start();
        for line in masked.code[..start].rsplit('\n') {
            let is_own = start == found.get_match().start() && line.trim().is_empty();
            if !is_own && !line.trim_start().starts_with(['#', '@']) {
                break;
            }
            start = start.saturating_sub(line.len() + 1);
        }
        let start = if start == 0 { 0 } else { start + 1 };
        Some((name.as_str(), start..end))
    };
    let tests = pattern.captures_iter(&masked.code).filter_map(test);
    tests.filter(|(name, _)| *name != "TestMain").collect()
}

fn in_script<'a>(text: &'a str, masked: &Masked) -> Found<'a> {
    let alias = |found: Captures<'a>| found.iter().skip(1).flatten().next().map(|it| it.as_str());
    let callees: Vec<&str> = ALIAS.captures_iter(text).filter_map(alias).chain(CALLEES).collect();
    let test = |word: regex::Match| {
        let at = match word.as_str() {
            "require" => word.end() + REQUIRED.find(text.get(word.end()..)?)?.end(),
            name if callees.contains(&name) && !masked.code[..word.start()].ends_with('.') => {
                word.end()
            }
            _ => return None,
        };
        let opener = past_modifiers(masked, at)?;
        let arguments = masked.code[opener..].strip_prefix('(')?.trim_start();
        let quote = arguments.chars().next().filter(|it| "'\"`".contains(*it))?;
        let start = masked.code.len() - arguments.len() + 1;
        let name = text.get(start..start + arguments[1..].find(quote)?)?;
        Some((name, word.start()..masked.end_of(opener)?))
    };
    CALLEE.find_iter(&masked.code).filter_map(test).collect()
}

/// Skips `.only`, `.each([…])` and their kin. Any other member, such as `.describe`, is no test.
fn past_modifiers(masked: &Masked, mut at: usize) -> Option<usize> {
    while let Some(member) = MEMBER.captures(&masked.code[at..]) {
        at += member[0].len();
        if CURRIED.contains(&&member[1]) {
            at = next_of(masked, at, b"(`");
            at = masked
                .end_of(at)
                .or_else(|| Some(at + masked.code.get(at + 1..)?.find('`')? + 2))?;
        } else if !MODIFIERS.split(' ').any(|it| *it == member[1]) {
            return None;
        }
    }
    Some(masked.code.len() - masked.code[at..].trim_start().len())
}
