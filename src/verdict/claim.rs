//! The verdict of several checks, the claim that an agent can quote, and the next step.

use super::of_report;
use crate::model::{Assessment, CheckKind, CheckReport, Next, Status, Verdict, text};

/// Fills in `verdict`, `next` and `claim` from the rest.
pub fn conclude(assessment: &mut Assessment) {
    let of_checks = assessment.checks.iter().map(of_report).min().unwrap_or(Verdict::Missing);
    assessment.verdict =
        if assessment.problems.is_empty() { of_checks } else { Verdict::Untrusted };
    assessment.next = next(assessment);
    let mut lines = Vec::new();
    if assessment.verdict != Verdict::Untrusted {
        lines.extend(assessment.checks.iter().map(check_line));
    }
    lines.extend(
        assessment
            .waivers
            .iter()
            .map(|waiver| format!("waived: {} ({})", waiver.message, waiver.reason)),
    );
    lines.extend(
        assessment
            .findings
            .iter()
            .map(|finding| format!("weakened: {} [{}]", finding.message, finding.id)),
    );
    lines.extend(assessment.notes.iter().map(|note| format!("note: {note}")));
    lines.push(last_line(assessment));
    assessment.claim = lines.iter().map(|line| text::one_line(line)).collect::<Vec<_>>().join("\n");
}

fn next(assessment: &Assessment) -> Next {
    let mut next = match assessment.verdict {
        Verdict::Stable => return Next::none(),
        Verdict::Untrusted => return Next::run("audit", &["audit"]),
        Verdict::Failed | Verdict::Error | Verdict::Void => Next::run("fix", &["verify"]),
        Verdict::Stale | Verdict::Missing | Verdict::Unstable => Next::run("verify", &["verify"]),
    };
    let only = |name: &String| {
        if name.starts_with('-') {
            vec![format!("--only={name}")]
        } else {
            vec!["--only".into(), name.clone()]
        }
    };
    next.argv.extend(assessment.scope.iter().flatten().flat_map(only));
    next
}

fn check_line(check: &CheckReport) -> String {
    let run = &check.latest;
    let mut facts = Vec::new();
    match (run.status, &run.reason) {
        (Status::Pass, _) if check.kind == CheckKind::Page => facts.push("captured".to_owned()),
        (Status::Pass, _) => {}
        (Status::Stale, _) => facts.push("not run on this content".to_owned()),
        (Status::Missing, _) => facts.push("never run".to_owned()),
        (status, Some(reason)) => facts.push(format!("{status} ({reason})")),
        (status, None) => facts.push(status.to_string()),
    }
    facts.extend(run.tests.map(|tests| tests.to_string()));
    facts.extend(run.exit_code.map(|code| format!("exit {code}")));
    facts.extend(run.http_status.map(|status| format!("HTTP {status}")));

    let mut parts = vec![facts.join(", ")];
    let word = if of_report(check) == Verdict::Stable { "stable" } else { "streak" };
    parts.push(format!("{word} {}/{}", check.streak, check.required));
    if check.failures > u32::from(run.status.is_failure()) {
        parts.push(format!(
            "failed before on this content ({})",
            text::plural(check.failures.into(), "failure")
        ));
    } else if check.carries_penalty {
        parts.push("failed before, and passed, on earlier content".to_owned());
    }
    parts.extend(
        check.excused.iter().map(|reason| format!("an earlier failure is excused: {reason}")),
    );
    parts.extend(run.external.iter().map(|address| format!("external server {address}")));
    if !check.inputs.is_empty() {
        parts.push(format!("inputs limited to {}", check.inputs.join(", ")));
    }
    if !check.allow.is_empty() {
        parts.push(format!("allows {}", check.allow.join(", ")));
    }
    parts.retain(|part| !part.is_empty());
    format!("{} ({}): {}", check.name, text::shorten(check.subject.trim(), 160), parts.join("; "))
}

fn last_line(assessment: &Assessment) -> String {
    let verdict = assessment.verdict;
    let behind: Vec<&str> = assessment
        .checks
        .iter()
        .filter(|check| of_report(check) == verdict)
        .map(|check| check.name.as_str())
        .collect();
    let names = text::some_of(&behind, 5);
    let changed = if assessment.changed.is_empty() {
        "the content".to_owned()
    } else {
        text::some_of(&assessment.changed, 5)
    };
    let command = text::command_line(&assessment.next.argv);
    let place = place(assessment);
    match verdict {
        Verdict::Stable => match &assessment.scope {
            Some(scope) => format!("verified: only {}; {place}", scope.join(", ")),
            None => format!("verified: {place}"),
        },
        Verdict::Untrusted => {
            format!("untrusted: {}. Run: {command}", text::some_of(&assessment.problems, 3))
        }
        Verdict::Failed => {
            format!("failed: {names} on {place}. Fix the cause, then run: {command}")
        }
        Verdict::Error => {
            format!("error: {names} could not run. Fix the cause, then run: {command}")
        }
        Verdict::Void => {
            format!("void: {changed} changed while {names} ran. Fix the cause, then run: {command}")
        }
        Verdict::Stale => format!("stale: {changed} changed after the last run. Run: {command}"),
        Verdict::Missing => format!("missing: no trusted receipt for {names}. Run: {command}"),
        Verdict::Unstable => {
            format!("unstable: too few passes in a row for {names} on {place}. Run: {command}")
        }
    }
}

fn place(assessment: &Assessment) -> String {
    let content = text::abbreviate(&assessment.content, 8);
    match &assessment.head {
        Some(head) if assessment.dirty => format!(
            "content {content}, HEAD {} plus uncommitted changes",
            text::abbreviate(head, 7)
        ),
        Some(head) => format!("content {content}, HEAD {}", text::abbreviate(head, 7)),
        None => format!("content {content}, no commit"),
    }
}
