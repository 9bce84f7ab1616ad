//! Imports run one way.

use std::{collections::BTreeSet, fs};

use regex::Regex;

use crate::common::repository_path;

/// From the top. A module may import from the rows below its own, and from no other.
const ROWS: [&[&str]; 10] = [
    &["cli"],
    &["report", "host"],
    &["feature"],
    &["done"],
    &["verify"],
    &["checks", "evidence"],
    &["worktree"],
    &["config", "process", "fs", "redact"],
    &["verdict"],
    &["model"],
];

/// Each file of a module, by its path below `src`, without its comments.
fn sources() -> Vec<(String, String)> {
    let top = repository_path("src");
    let files = ignore::WalkBuilder::new(&top).standard_filters(false).build();
    let source = |file: ignore::DirEntry| {
        let path = file.path().strip_prefix(&top).ok()?.to_str()?.strip_suffix(".rs")?;
        let text = fs::read_to_string(file.path()).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        (!["lib", "main"].contains(&path))
            .then(|| (path.into(), code.collect::<Vec<_>>().join("\n")))
    };
    files.map(Result::unwrap).filter_map(source).collect()
}

/// The top-level modules that a file names, from `crate` or by enough `super`s to get there.
fn imports(path: &str, code: &str) -> BTreeSet<String> {
    let depth = path.trim_end_matches("/mod").split('/').count();
    // Inline test modules are one level deeper.
    let (own, tests) = code.split_once("\nmod tests {").unwrap_or((code, ""));
    let mut found = BTreeSet::new();
    for (code, depth) in [(own, depth), (tests, depth + 1)] {
        let to_top = Regex::new(&format!(r"\b(crate::|(super::\{{?\s*){{{}}}super::)", depth - 1));
        for start in to_top.unwrap().find_iter(code) {
            found.extend(first_names(&code[start.end()..]));
        }
    }
    found
}

/// `a` of `a::b`, and both `a` and `d` of `{a::{b, c}, d}`.
fn first_names(tree: &str) -> Vec<String> {
    let name = |text: &str| {
        text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
    };
    if !tree.starts_with('{') {
        return vec![name(tree)];
    }
    let (mut names, mut depth) = (Vec::<String>::new(), 0);
    for (position, c) in tree.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (c, depth) {
            (_, 0) => break,
            ('{' | ',', 1) => names.push(name(&tree[position + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn row(module: &str) -> usize {
    let row = ROWS.iter().position(|row| row.contains(&module));
    row.unwrap_or_else(|| panic!("{module:?} has no row"))
}

#[test]
fn a_module_imports_only_from_the_rows_below_its_own() {
    let (mut upwards, mut imported) = (Vec::new(), BTreeSet::new());
    for (path, code) in sources() {
        let module = path.split('/').next().unwrap();
        for other in imports(&path, &code).into_iter().filter(|other| other != module) {
            if row(&other) <= row(module) {
                upwards.push(format!("src/{path}.rs imports {other}"));
            }
            imported.insert(other);
        }
    }
    assert_eq!(upwards, [""; 0]);
    assert_eq!(imported.len(), ROWS.concat().len() - 1, "all but cli are used: {imported:?}");
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    let code =
        "use crate::{cli::{a, b}, fs};\nuse super::{super::host, own};\ncrate::done::sign();";
    assert_eq!(Vec::from_iter(imports("model/text", code)), ["cli", "done", "fs", "host"]);
}

#[test]
fn verdicts_use_no_files_processes_environment_or_clock() {
    let impure =
        Regex::new(r"\b(fs|io|env|process|net|thread|jiff|tokio)::|SystemTime|Instant").unwrap();
    for (path, code) in sources().iter().filter(|(path, _)| path.starts_with("verdict/")) {
        assert_eq!(impure.find(code), None, "src/{path}.rs");
    }
}
