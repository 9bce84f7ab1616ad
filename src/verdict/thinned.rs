//! Findings about a passing suite that does less than it did.

use std::collections::BTreeSet;

use super::Suite;
use crate::model::{Counts, Finding, text};

/// `before.failing` must hold only the tests that the present run does not account for.
pub fn thinned(
    check: &str,
    before: &Suite,
    tests: Option<Counts>,
    skipped: &[String],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut find = |kind: &str, message: String| {
        findings.push(Finding {
            id: format!("{kind}:{check}"),
            message: format!("\"{check}\" {message}"),
        })
    };
    let most = text::plural(before.most_executed, "test");
    match tests.map(|tests| tests.executed()) {
        Some(executed) if executed < before.most_executed => {
            find("fewer-tests", format!("executed {most} before, and now {executed}"))
        }
        None if before.most_executed > 0 => {
            find("fewer-tests", format!("executed {most} before, and now reports none"))
        }
        _ => {}
    }

    let count = tests.map_or(0, |tests| tests.skipped);
    let mut newly: BTreeSet<&String> =
        skipped.iter().filter(|name| before.failing.contains_key(*name)).collect();
    // Names can be compared only with a run that named all of its skips.
    for earlier in before.skips.iter().filter(|earlier| earlier.names.len() as u64 >= earlier.count)
    {
        newly.extend(skipped.iter().filter(|name| earlier.names.binary_search(name).is_err()));
    }
    if !newly.is_empty() {
        find("newly-skipped", format!("now skips {}", text::some_of(&Vec::from_iter(newly), 10)));
    } else if let Some(fewest) =
        before.skips.iter().map(|earlier| earlier.count).min().filter(|&fewest| fewest < count)
    {
        find(
            "newly-skipped",
            format!("skipped {} before, and now {count}", text::plural(fewest, "test")),
        );
    }

    let gone: Vec<&String> = before.failing.keys().filter(|name| !skipped.contains(name)).collect();
    if !gone.is_empty() {
        find(
            "failing-test-gone",
            format!("no longer runs what was failing: {}", text::some_of(&gone, 10)),
        );
    }
    findings
}
