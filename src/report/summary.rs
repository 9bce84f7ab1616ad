//! The wording that the JUnit, Markdown, HTML and GitHub reports share.

use crate::{
    model::{Assessment, CheckReport, RunReport, Status, Verdict, text},
    verdict,
};

/// Longer lists of tests or files end in "and N more".
pub const MAX_LISTED: usize = 50;

/// The verdict in a sentence.
pub fn headline(assessment: &Assessment) -> String {
    let total = assessment.checks.len();
    let checks = text::plural(total as u64, "check");
    let count =
        |test: fn(&CheckReport) -> bool| assessment.checks.iter().filter(|c| test(c)).count();
    match assessment.verdict {
        Verdict::Stable => format!("{checks} passed every required run on this content."),
        Verdict::Failed => {
            format!("{} of {checks} failed.", count(|check| check.latest.status.is_failure()))
        }
        Verdict::Error => format!(
            "{} of {checks} could not run.",
            count(|check| check.latest.status == Status::Error)
        ),
        Verdict::Unstable => {
            format!("{} of {checks} must still pass again.", count(|check| !is_stable(check)))
        }
        Verdict::Missing => format!(
            "There is no evidence for {} of {checks}.",
            count(|check| check.latest.status == Status::Missing)
        ),
        Verdict::Stale => "The content changed after the last run.".into(),
        Verdict::Void => "The content changed while the checks ran.".into(),
        Verdict::Untrusted => "The evidence can't be trusted.".into(),
    }
}

pub fn is_stable(check: &CheckReport) -> bool {
    verdict::of_report(check) == Verdict::Stable
}

/// Whether it ran on this content and did not pass.
pub fn went_wrong(check: &CheckReport) -> bool {
    !matches!(check.latest.status, Status::Pass | Status::Stale | Status::Missing)
}

/// `stable`, `unstable`, or the status of a run that did not pass.
pub fn standing(check: &CheckReport) -> String {
    match check.latest.status {
        Status::Pass if is_stable(check) => "stable".into(),
        Status::Pass => "unstable".into(),
        other => other.to_string(),
    }
}

/// Why a check is not stable, in one line.
pub fn cause(check: &CheckReport) -> String {
    let RunReport { status, detail, reason, .. } = &check.latest;
    match (status, detail.as_ref().or(reason.as_ref())) {
        (Status::Pass, _) => {
            format!("passed {} of the {} required runs in a row", check.streak, check.required)
        }
        (Status::Stale, _) => "has run only on other content".into(),
        (_, Some(detail)) => text::one_line(detail).into_owned(),
        (Status::Missing, None) => "has not run".into(),
        (other, None) => other.to_string(),
    }
}

/// What a run measured: its counts, its HTTP status or its exit code.
pub fn measured(run: &RunReport) -> String {
    let http = || Some(format!("HTTP {}", run.http_status?));
    let exit = || Some(format!("exit {}", run.exit_code?));
    run.tests.map(|counts| counts.to_string()).or_else(http).or_else(exit).unwrap_or_default()
}

/// What narrows the meaning of a check's result.
pub fn caveats(check: &CheckReport) -> Vec<String> {
    let listed = |lead: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{lead} {}", text::some_of(items, MAX_LISTED)))
    };
    let earlier = check.failures.saturating_sub(check.latest.status.is_failure().into());
    let caveats = [
        (earlier > 0).then(|| {
            format!("failed {} before on this content", text::plural(earlier.into(), "time"))
        }),
        check.carries_penalty.then(|| "failed before, and passed, on earlier content".to_owned()),
        check.excused.as_ref().map(|reason| format!("failures excused: {reason}")),
        check.latest.external.as_ref().map(|url| format!("external server {url}")),
        listed("covers only", &check.inputs),
        listed("allows", &check.allow),
    ];
    caveats.into_iter().flatten().collect()
}

/// The first of the items, then how many were left out.
pub fn capped(items: &[String]) -> Vec<String> {
    let shown = items.iter().take(MAX_LISTED);
    let shown = shown.map(|item| text::shorten(&text::one_line(item), 300).into_owned());
    let more = (items.len() > MAX_LISTED).then(|| format!("and {} more", items.len() - MAX_LISTED));
    shown.chain(more).collect()
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{}m {:02}s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

pub fn commit(assessment: &Assessment) -> String {
    let changes = if assessment.dirty { " plus uncommitted changes" } else { "" };
    let head = assessment.head.as_deref();
    head.map_or("none".into(), |head| format!("{}{changes}", text::abbreviate(head, 7)))
}

pub fn signers(assessment: &Assessment) -> Vec<String> {
    assessment.signers.iter().map(|key| format!("{} ({})", key.key_id, key.source)).collect()
}

/// The lists that stand beside the checks, each with its title. Empty ones are left out.
pub fn lists(assessment: &Assessment) -> Vec<(&'static str, Vec<String>)> {
    let findings =
        assessment.findings.iter().map(|found| format!("{}: {}", found.id, found.message));
    let waivers = assessment.waivers.iter();
    let waivers = waivers.map(|one| format!("{}: {}. Reason: {}", one.id, one.message, one.reason));
    let in_full = |items: Vec<String>| items.iter().map(|one| text::one_line(one).into()).collect();
    let lists = [
        ("Problems with the evidence", capped(&assessment.problems)),
        ("Changed files", capped(&assessment.changed)),
        ("Weakened checks", in_full(findings.collect())),
        ("Waivers", in_full(waivers.collect())),
        ("Only these checks are covered", capped(assessment.scope.as_deref().unwrap_or_default())),
        ("Notes", in_full(assessment.notes.clone())),
    ];
    lists.into_iter().filter(|(_, items)| !items.is_empty()).collect()
}
