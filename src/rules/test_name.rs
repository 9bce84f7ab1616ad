//! Reads test names, which each reporter spells in its own way.

use std::collections::BTreeSet;

use crate::model::text::{MASK, has_words};

const SEPARATORS: [&str; 4] = ["::", " > ", " › ", "#"];
const TEST_FILE_ENDINGS: [&str; 10] =
    ["py", "js", "jsx", "cjs", "mjs", "ts", "tsx", "cts", "mts", "rb"];

fn last_part(name: &str) -> &str {
    SEPARATORS.iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name))
}

/// Gives the part of a test's name that its source is likely to spell out.
pub fn source_name(name: &str) -> &str {
    let last = last_part(name);
    let bare = last.split(['[', '(']).next().unwrap_or(last).trim();
    let own =
        if bare.contains(' ') { bare } else { bare.rsplit(['.', '/']).next().unwrap_or(bare) };
    if own.is_empty() { name } else { own }
}

/// Gives what stays of a name when the test moves: its last part, with its parameters. unittest
/// puts the module in brackets behind that, and cargo a doc test's line.
pub fn own_name(name: &str) -> &str {
    let last = last_part(name);
    let is_place = |(_, rest): &(&str, &str)| {
        rest.starts_with("line ") || !rest.contains(' ') && rest.contains('.')
    };
    last.rsplit_once(" (").filter(is_place).map_or(last, |(own, _)| own)
}

/// Gives the file that a name starts with, where the runner puts one there.
pub fn file_of(name: &str) -> Option<&str> {
    let first = SEPARATORS
        .iter()
        .fold(name, |name, separator| name.split(separator).next().unwrap_or(name));
    Some(first)
        .filter(|it| it.rsplit_once('.').is_some_and(|(_, end)| TEST_FILE_ENDINGS.contains(&end)))
}

/// Whether a runner means this path from the top. It may start at its own folder, or at `/`.
pub fn is_in_file(file: &str, path: &str) -> bool {
    let ends_with = |long: &str, short| {
        long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    ends_with(path, file.trim_start_matches("./")) || ends_with(file, path)
}

/// Whether a runner's name is that of the test which this file declares so.
pub fn is_declared_as(name: &str, path: &str, declared: &str) -> bool {
    let is_titled = name
        .strip_suffix(declared)
        .is_some_and(|it| it.is_empty() || SEPARATORS.iter().any(|end| it.ends_with(end)));
    (is_titled || source_name(name) == declared)
        && file_of(name).is_none_or(|file| is_in_file(file, path))
}

pub fn is_spelled_in(name: &str, source: &str) -> bool {
    has_words(source, source_name(name))
}

/// Whether the two could be one name, of which a part is masked in one.
pub fn unmasked_alike(one: &str, other: &str) -> bool {
    let hides = |masked: &str, plain: &str| {
        let (Some((start, _)), Some((_, end))) =
            (masked.split_once(MASK), masked.rsplit_once(MASK))
        else {
            return false;
        };
        let middle = plain.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        middle.is_some_and(|middle| {
            masked.split(MASK).skip(1).all(|part| part == end || middle.contains(part))
        })
    };
    hides(one, other) || hides(other, one)
}

/// Whether two reporters could mean one test: the same own name, and one says no more than the other.
pub fn is_same_test(one: &str, other: &str) -> bool {
    let words = |name| {
        str::split(name, |c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect::<BTreeSet<_>>()
    };
    let (own, others) = (words(one), words(other));
    source_name(one) == source_name(other) && (own.is_subset(&others) || others.is_subset(&own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_the_same_in_another_spelling_and_not_in_another_place() {
        let console = "tests/test_cart.py::Totals::test_tax[de]";
        assert!(is_same_test(console, "tests.test_cart.Totals::test_tax[de]"));
        assert!(!is_same_test(console, "tests.test_cart.Totals::test_tax[fr]"));
        assert!(!is_same_test(console, "tests.test_cart.Refunds::test_tax[de]"));
        assert!(is_same_test("cart.test.js > totals > adds tax", "totals › adds tax"));
    }
}
