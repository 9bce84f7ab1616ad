//! The `session.run` calls of a noxfile, as far as they are spelled out.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::block::{Block, UNKNOWN};
use crate::setup::init::folder::Folder;

const FILE: &str = "noxfile.py";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(f?)(?:"([^"\n]*)"|'([^'\n]*)')|#.*|[\w.]+=?|[()]"#)
        .expect("the pattern is valid")
});

pub fn blocks(folder: &Folder) -> Vec<Block> {
    let source = folder.read(Path::new(FILE)).unwrap_or_default();
    let block = |function: &str| {
        let is_for_tests = ["test", "unit", "pytest"].iter().any(|it| function.starts_with(it));
        let mut block = Block { is_conditional: !is_for_tests, ..Block::new(FILE) };
        for call in function.split("session.run(").skip(1) {
            block.add_words(&arguments(call));
        }
        block
    };
    source.split("\ndef ").skip(1).map(block).collect()
}

/// Reads up to the call's closing bracket or its first keyword argument.
fn arguments(call: &str) -> Vec<String> {
    let (mut words, mut depth) = (Vec::new(), 0);
    for token in TOKEN.captures_iter(call) {
        match (token.get(2).or(token.get(3)), &token[0]) {
            (Some(text), _) if &token[1] == "f" => words.push(text.as_str().replace('{', "${")),
            (Some(text), _) => words.push(text.as_str().to_owned()),
            (_, "(") => depth += 1,
            (_, ")") if depth > 0 => depth -= 1,
            (_, other) if other == ")" || other.ends_with('=') => break,
            (_, other) if other == "or" || other.ends_with("posargs") || other.starts_with('#') => {
            }
            _ => words.push(UNKNOWN.to_owned()),
        }
    }
    words
}
