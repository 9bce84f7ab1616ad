//! Findings about a passing suite that does less than it did.

use itertools::Itertools;

use crate::{
    model::{Finding, Since},
    rules::suite::SuiteDifference,
};

/// `failing_gone` has the tests that were seen failing, and that the present run does not account for.
pub fn test_findings(
    check: &str,
    difference: &SuiteDifference,
    failing_gone: &[String],
    since: &Since,
) -> Vec<Finding> {
    let SuiteDifference { executed_before: before, executed: now, .. } = *difference;
    let (check, since, mut findings) = (|| check.to_owned(), || since.clone(), Vec::new());
    let listed = |lists: &[&[String]]| lists.concat().into_iter().sorted().dedup().collect_vec();
    if now.unwrap_or(0) < before {
        let tests = listed(&[&difference.gone, failing_gone, &difference.newly_skipped]);
        findings.push(Finding::FewerTests { check: check(), before, now, tests, since: since() });
    }
    if let tests @ [_, ..] = &difference.newly_skipped[..] {
        let tests = listed(&[tests]);
        findings.push(Finding::NewlySkipped { check: check(), tests, since: since() });
    } else if let Some((before, now)) = difference.more_skipped {
        findings.push(Finding::MoreSkipped { check: check(), before, now, since: since() });
    }
    if !failing_gone.is_empty() {
        let tests = listed(&[failing_gone]);
        findings.push(Finding::FailingTestGone { check: check(), tests, since: since() });
    }
    findings
}
