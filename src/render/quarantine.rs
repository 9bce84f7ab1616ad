//! Quarantines and raised requirements, in words.

use itertools::Itertools;

use super::text::{Line, Text, labelled};
use crate::{
    app::quarantine::{QuarantineReply, QuarantinedTest},
    model::{
        CONFIG_FILE, CheckKind, CheckReport, Invocation, Status,
        text::{abbreviate, command_line, join_truncated, one_line, plural},
    },
    rules::verdict::is_stable,
};

const NAMED: usize = 10;

impl Text for QuarantineReply {
    fn text(&self) -> Vec<Line> {
        let line = |QuarantinedTest { entry, is_flaky, receipt }: &QuarantinedTest| {
            let seen = if *is_flaky { "is flaky" } else { "fails" };
            let base = abbreviate(&self.base, 7);
            let words = format!(
                "{} until {}: it {seen} at base {base} too (receipt {receipt})",
                entry.test, entry.until
            );
            labelled("quarantined", one_line(&words))
        };
        let next = format!(
            "Commit {CONFIG_FILE} with your change. Run: {}",
            command_line(&self.next.argv)
        );
        self.entries.iter().map(line).chain([next.into()]).collect()
    }
}

/// Lists what a claim must say of a check's quarantine and of its raised requirement.
pub fn caveats(check: &CheckReport) -> Vec<String> {
    let streak = &check.streak;
    let with_day = |test: &String| match check.quarantine.iter().find(|it| it.test == *test) {
        Some(entry) => format!("{test} (until {})", entry.until),
        None => test.clone(),
    };
    let quarantined = check.quarantined.iter().map(with_day).collect_vec();
    let culprits = match &streak.raised_by[..] {
        [] => String::new(),
        tests => format!(" in {}", join_truncated(tests, NAMED)),
    };
    let raised = if streak.failures > u32::from(check.latest.status.is_failure()) {
        Some(format!(
            "failed before on this content ({}){culprits}",
            plural(streak.failures.into(), "failure")
        ))
    } else if streak.carries_penalty {
        Some(format!("failed before, and passed, on earlier content{culprits}"))
    } else {
        (streak.failures > 0).then(|| "a failure raises the passes that this content needs".into())
    };
    let caveats = [
        (!quarantined.is_empty())
            .then(|| format!("quarantined: {}", join_truncated(&quarantined, NAMED))),
        streak
            .quarantine_ended
            .map(|day| format!("its passes rested on a quarantine that ended on {day}")),
        raised,
    ];
    caveats.into_iter().flatten().collect()
}

/// Gives the way out for a check that has both passed and failed.
pub fn way_out(check: &CheckReport) -> Option<String> {
    let (name, streak) = (check.name.as_str(), &check.streak);
    (streak.is_flaky && (check.latest.status == Status::Pass || check.latest.status.is_failure()))
        .then_some(())?;
    let lead =
        format!("{name} is flaky, so it needs {} passes in a row. Fix the cause", streak.required);
    let quarantine = Invocation::of("quarantine").operands([name]).operands(&streak.raised_by);
    let quarantine = quarantine.option("--tries", "10").option("--reason", "R");
    let excuse = Invocation::of("excuse").operands([name]).option("--reason", "REASON");
    let ways = [
        (check.kind == CheckKind::Gate && !streak.raised_by.is_empty())
            .then(|| format!("if it flakes without this change too: {quarantine}")),
        (!is_stable(check)).then(|| format!("if it was no fault of the code: {excuse}")),
    ];
    let ways = ways.into_iter().flatten().collect_vec();
    (!ways.is_empty()).then(|| format!("{lead}; {}", ways.join("; ")))
}
