//! The wording that the claim and the reports share.

use super::quarantine;
use crate::{
    app::verdict::VerdictReply,
    model::{
        Assessment, CheckReport, Counts, Error, ErrorCode, Reason, RunReport, Status, Streak,
        Verdict, text,
    },
    rules::verdict::{self, is_stable},
};

/// Longer lists of tests or files end in "and N more".
const MAX_LISTED: usize = 50;

/// Gives the verdict in a sentence.
pub fn headline(assessment: &Assessment) -> String {
    let checks = text::plural(assessment.checks.len() as u64, "check");
    // Under a verdict, no check is worse than the ones that it is about.
    let of_verdict =
        assessment.checks.iter().filter(|it| verdict::of_report(it) == assessment.verdict);
    let some = format!("{} of {checks}", of_verdict.count());
    match assessment.verdict {
        Verdict::Stable => format!("{checks} passed every required run on this content."),
        Verdict::Failed => format!("{some} failed."),
        Verdict::Error => format!("{some} could not run."),
        Verdict::Unstable => format!("{some} must still pass again."),
        Verdict::Missing => format!("There is no evidence for {some}."),
        Verdict::Stale => "The content changed after the last run.".into(),
        Verdict::Void => "The content changed while the checks ran.".into(),
        Verdict::Untrusted => "The evidence can't be trusted.".into(),
    }
}

/// Whether it ran on this content and did not pass.
pub fn went_wrong(check: &CheckReport) -> bool {
    !matches!(check.latest.status, Status::Pass | Status::Stale | Status::Missing)
}

/// Gives `stable`, `unstable`, or the status of a run that did not pass.
pub fn state(check: &CheckReport) -> String {
    match check.latest.status {
        Status::Pass if is_stable(check) => "stable".into(),
        Status::Pass => "unstable".into(),
        other => other.to_string(),
    }
}

/// Says why a check is not stable, in one line.
pub fn cause(check: &CheckReport) -> String {
    let RunReport { status, detail, reason, .. } = &check.latest;
    let Streak { passes, required, .. } = check.streak;
    match (status, detail.clone().or(reason.as_ref().map(Reason::to_string))) {
        (Status::Pass, _) => format!("passed {passes} of the {required} required runs in a row"),
        (Status::Stale, _) => "has run only on other content".into(),
        (_, Some(detail)) => text::one_line(&detail).into_owned(),
        (Status::Missing, None) => "has not run".into(),
        (other, None) => other.to_string(),
    }
}

/// Gives "fail (exit-code)".
pub fn status(status: Status, reason: &Option<Reason>) -> String {
    reason.as_ref().map_or(status.to_string(), |reason| format!("{status} ({reason})"))
}

pub fn measurements(tests: Option<Counts>, exit: Option<i32>, http: Option<u16>) -> Vec<String> {
    let (exit, http) = (exit.map(|it| format!("exit {it}")), http.map(|it| format!("HTTP {it}")));
    [tests.map(|tests| tests.to_string()), exit, http].into_iter().flatten().collect()
}

/// Gives the one measurement that says the most.
pub fn measured(run: &RunReport) -> String {
    measurements(run.tests, run.exit_code, run.http_status).into_iter().next().unwrap_or_default()
}

/// Lists what narrows the meaning of a check's result.
pub fn caveats(check: &CheckReport) -> Vec<String> {
    let listed = |lead: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{lead} {}", text::join_truncated(items, MAX_LISTED)))
    };
    let caveats = [
        check.streak.excused.as_ref().map(|reason| format!("failures excused: {reason}")),
        check.latest.external.as_ref().map(|url| format!("external server {url}")),
        listed("covers only", &check.inputs),
        listed("allows", &check.allow),
        listed("mocked", &check.mocks),
    ];
    quarantine::caveats(check).into_iter().chain(caveats.into_iter().flatten()).collect()
}

/// Gives the first of the items, then how many were left out.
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

pub fn commit(Assessment { head, dirty, .. }: &Assessment) -> String {
    head_and_changes(head.as_ref().map(|head| text::abbreviate(head, 7)), *dirty)
}

pub fn head_and_changes(head: Option<&str>, dirty: bool) -> String {
    let changes = if dirty { " plus uncommitted changes" } else { "" };
    head.map_or("none".into(), |head| format!("{head}{changes}"))
}

pub fn unrenderable(format: &str, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    let hint = "the evidence is recorded; use another format, or --json";
    ErrorCode::Report.error(format!("cannot render the {format} report"), hint).caused_by(cause)
}

pub fn signers(assessment: &Assessment) -> Vec<String> {
    assessment.signers.iter().map(|key| format!("{} ({})", key.key_id, key.source)).collect()
}

fn warnings(check: &CheckReport) -> impl Iterator<Item = String> {
    check.latest.warnings.iter().map(|warning| format!("{}: {warning}", check.name))
}

/// Each list has its title.
type Lists = Vec<(&'static str, Vec<String>)>;

/// Gives the lists that stand beside the checks.
pub fn lists(VerdictReply { assessment, notes, .. }: &VerdictReply) -> Lists {
    filled(vec![
        ("Problems with the evidence", capped(&assessment.problems)),
        ("Warnings of pages", capped(&Vec::from_iter(assessment.checks.iter().flat_map(warnings)))),
        ("Changed files", capped(&assessment.changed)),
        ("Only these checks are covered", capped(assessment.scope.as_deref().unwrap_or_default())),
        ("Notes", notes.clone()),
    ])
}

/// Gives the findings and the waivers, for a report that has no review.
pub fn decisions(VerdictReply { assessment, findings, .. }: &VerdictReply) -> Lists {
    let findings = findings.iter().map(|found| format!("{}: {}", found.id, found.message));
    let waivers = assessment.waivers.iter();
    let waivers = waivers.map(|one| format!("{}: {}. Reason: {}", one.id, one.message, one.reason));
    filled(vec![("Weakened checks", findings.collect()), ("Waivers", waivers.collect())])
}

fn filled(lists: Lists) -> Lists {
    let inert = |items: Vec<String>| items.iter().map(|one| text::one_line(one).into()).collect();
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
    lists.map(|(title, items)| (title, inert(items))).collect()
}
