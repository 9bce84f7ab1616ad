//! Settles by a file's text what its name leaves open.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::reach::Read;
use crate::change::reading::{Language, Masked, rust_items};

pub fn checks_something(before: &[u8], after: &[u8]) -> bool {
    static CHECK: LazyLock<Regex> = LazyLock::new(|| {
        let calls = r#"(?:^|[^.\w])(?:expect\(|(?:it|test|describe)(?:\.\w+)*\(\s*['"`])"#;
        let words = r#"(?i:\bassert)|@Test|def test|\bTEST\w*\(|['"](?:node:test|ava|tape?|vitest|@testing-library/\w+)['"]"#;
        Regex::new(&format!("{calls}|{words}")).expect("the pattern is valid")
    });
    CHECK.is_match(before) || CHECK.is_match(after)
}

/// Says whether a Rust file is there only for tests. An absent or empty one may be.
pub fn is_only_tests(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text).replace('\u{feff}', "");
    let is_mark =
        |line: &str| line.starts_with('#') && line.contains("test") && line != "#[cfg(test)]";
    text.is_empty()
        || text.lines().any(is_mark) && rust_items::parse(&text).is_some_and(|it| it.is_only_tests)
}

/// Gives Vitest's settings in a Vite config, whose other settings build the product.
pub fn test_block(config: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(config);
    let masked = Masked::new(Language::Script, &text);
    let (at, _) = masked.code.match_indices('{').find(|(at, _)| {
        let key = masked.code[..*at].trim_end().strip_suffix("test:");
        key.is_some_and(|above| !above.ends_with(char::is_alphanumeric))
    })?;
    Some(text.get(at..masked.end_of(at)?)?.split_whitespace().collect())
}

/// A Python project's own `test` package is part of the product if it declares what it exports.
pub fn shipped_package(root: &str, read: Read) -> Option<String> {
    let manifest = read(&format!("{root}pyproject.toml")).pop()?;
    let manifest: toml::Table = toml::from_str(std::str::from_utf8(&manifest).ok()?).ok()?;
    let name = manifest.get("project")?.get("name")?.as_str()?.to_lowercase().replace('-', "_");
    let exports = |text: &Vec<u8>| memchr::memmem::find(text, b"__all__").is_some();
    let folders = [format!("{name}/test/"), format!("src/{name}/test/")];
    folders.into_iter().find(|it| read(&format!("{root}{it}__init__.py")).iter().any(exports))
}
