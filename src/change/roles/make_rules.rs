//! Which rules and variables of a Makefile or a justfile are set-up.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::conventions::CONVENTIONS;
use crate::{change::reading::is_code, checks::gate::makefile::Entry};

static COMPILES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[\s@(])(?:cc|gcc|g\+\+|c\+\+|clang(?:\+\+)?|javac|rustc|CC|CXX|LD|AR)[\s)]")
        .expect("the pattern is valid")
});

/// A rule that makes a file or compiles lists the product's files, and so belongs to the source.
pub fn is_task(rule: &Entry) -> bool {
    let makes = |target: &String, line: &String| line.contains(&format!("-o {target}"));
    let is_file = |target: &String| {
        target.contains(['.', '/', '%', '$']) || rule.recipe.iter().any(|it| makes(target, it))
    };
    let builds = |line: &String| line.contains("-o $@") || COMPILES.is_match(line);
    !rule.targets.iter().any(is_file) && !rule.recipe.iter().any(builds)
}

/// Adds to `names` the variables that only its rules use, unless they list the product's files.
pub fn add_variables(entries: &[&Entry], names: &mut BTreeSet<String>) {
    let is_product = |word: &str| {
        is_code(word)
            && ![&CONVENTIONS.test_names, &CONVENTIONS.tooling].iter().any(|it| it.has(word))
    };
    let variables: Vec<_> = entries.iter().filter_map(|it| it.variable.as_ref()).collect();
    loop {
        let known = names.len();
        let used = entries.iter().filter(|it| it.is_among(names));
        let used: BTreeSet<String> =
            used.flat_map(|it| it.references()).map(String::from).collect();
        for name in used {
            let is_own = |entry: &Entry| entry.variable.as_ref().is_some_and(|it| it.0 == name);
            let mut others = entries.iter().filter(|it| !it.is_among(names) && !is_own(it));
            let values = variables.iter().filter(|it| it.0 == name);
            let mut words = values.flat_map(|it| it.1.split_whitespace());
            if !others.any(|it| it.references().any(|used| used == name)) && !words.any(is_product)
            {
                names.insert(format!("${name}"));
            }
        }
        if names.len() == known {
            return;
        }
    }
}
