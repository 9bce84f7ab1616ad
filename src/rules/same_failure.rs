//! Tells a failure that is as before from one that says something new.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::model::RunReport;

/// Two runs of one failure differ in these, and in the order of their tests.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"[0-9]+(?:[.:m][0-9]+)* ?(?:[mµn]?s|secs?|seconds?|(?:runs|tests|assertions)/s)(?:[^A-Za-z]|$)",
        r"(?:[Dd]uration(?:_ms)?|[Ss]eed|Start at|Time|PERTURB_)[:= ]+[0-9.:]+",
        r"[0-9]{2}:[0-9]{2}:[0-9]{2}[0-9.]*",
        r"\([0-9]+\) panicked",
        r"0x[0-9a-f]{8,}",
        r"/(?:tmp|var/folders)/[^ :]+",
        r"^ *[0-9]+(?:\)|/[0-9]+) |\([0-9]+/[0-9]+\)|\[gw[0-9]+\]",
        // pytest pads its rules to the width that the duration leaves.
        r"={3,}",
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
});

pub fn is_same_failure(before: &RunReport, now: &RunReport) -> bool {
    let gist = |run: &RunReport| {
        let lines = run.excerpt.iter().flat_map(|excerpt| excerpt.lines());
        lines.map(|line| INCIDENTAL.replace_all(line, "").into_owned()).sorted().collect_vec()
    };
    (before.status, &before.reason, &before.detail) == (now.status, &now.reason, &now.detail)
        && before.failed_tests.iter().sorted().eq(now.failed_tests.iter().sorted())
        && gist(before) == gist(now)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_incidental_differences_leave_a_failure_the_same() {
        let run =
            |excerpt: &str| RunReport { excerpt: Some(excerpt.into()), ..RunReport::default() };
        for (before, now, is_same) in [
            ("=== 1 failed in 0.05s ====", "=== 1 failed in 10.12s ===", true),
            ("✖ adds (5.72ms)\nℹ duration_ms 61.2", "✖ adds (0.9ms)\nℹ duration_ms 58", true),
            ("thread 'a' (228) panicked at a.rs:1", "thread 'a' (31) panicked at a.rs:1", true),
            ("<Cart object at 0x7f9049af91d0>", "<Cart object at 0x7feb0a063d50>", true),
            ("1) adds\n2) sums\nwith seed 41", "1) sums\n2) adds\nwith seed 9", true),
            ("expected 3, got 2", "expected 3, got 4", false),
            ("got 2.5 sheep", "got 2.6 sheep", false),
            ("a.rs:1", "a.rs:2", false),
            ("KeyError", "KeyError\nTypeError", false),
        ] {
            assert_eq!(is_same_failure(&run(before), &run(now)), is_same, "{before}");
        }
    }
}
