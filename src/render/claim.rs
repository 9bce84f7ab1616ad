//! The claim: what an agent can quote about a verdict.

use itertools::Itertools;

use super::{
    finding, quarantine, review, summary,
    text::{Line, labelled},
};
use crate::{
    model::{
        Action, Assessment, CheckKind, CheckReport, Note, Status, Streak, Verdict,
        text::{self, join_truncated},
    },
    rules::verdict,
};

/// The conclusion names this many of the problems.
pub const PROBLEMS_NAMED: usize = 3;

pub fn lines(assessment: &Assessment) -> Vec<Line> {
    grounds(assessment).into_iter().chain([conclusion(assessment)]).collect()
}

/// Gives all but the last line.
pub fn grounds(assessment: &Assessment) -> Vec<Line> {
    let Assessment { checks, notes, .. } = assessment;
    let mut lines = Vec::new();
    if assessment.verdict != Verdict::Untrusted {
        lines.extend(checks.iter().map(check_line));
    }
    // Nothing that comes from a bundle is quoted beside one that can't be trusted.
    if assessment.next.action != Action::ReplaceBundle {
        lines.extend(asides(assessment));
        lines.extend(notes.iter().map(|it| labelled("note", note(it))));
    }
    lines
}

/// Gives the review, the waivers and the findings.
pub fn asides(assessment: &Assessment) -> Vec<Line> {
    let Assessment { waivers, findings, .. } = assessment;
    let mut lines = review::lines(assessment);
    lines.extend(
        waivers.iter().map(|it| labelled("waived", format!("{} ({})", it.message, it.reason))),
    );
    lines.extend(
        findings
            .iter()
            .map(|it| labelled("weakened", format!("{} [{}]", finding::message(it), it.id()))),
    );
    lines
}

fn check_line(check: &CheckReport) -> Line {
    let CheckReport { name, subject, latest: run, streak, inputs, allow, mocks, .. } = check;
    let Streak { passes, required, .. } = *streak;
    let status = match run.status {
        Status::Pass => (check.kind == CheckKind::Page).then(|| "captured".to_owned()),
        Status::Stale => Some("not run on this content".to_owned()),
        Status::Missing => Some("never run".to_owned()),
        status => Some(summary::status(status, &run.reason)),
    };
    let facts =
        status.into_iter().chain(summary::measurements(run.tests, run.exit_code, run.http_status));
    let word = if verdict::is_stable(check) { "stable" } else { "streak" };
    let mut parts = vec![Vec::from_iter(facts).join(", "), format!("{word} {passes}/{required}")];
    parts.extend(quarantine::caveats(check));
    parts.extend(streak.excused.iter().map(|why| format!("an earlier failure is excused: {why}")));
    parts.extend(run.external.iter().map(|address| format!("external server {address}")));
    let warnings = Vec::from_iter(run.warnings.iter().map(|it| it.id.to_string()).unique());
    let lists = [
        ("inputs limited to", inputs),
        ("allows", allow),
        ("mocked", mocks),
        ("warnings:", &warnings),
    ];
    for (lead, items) in lists {
        parts.extend((!items.is_empty()).then(|| format!("{lead} {}", items.join(", "))));
    }
    parts.retain(|part| !part.is_empty());
    let line = format!("{name} ({}): {}", text::shorten(subject.trim(), 160), parts.join("; "));
    text::one_line(&line).into()
}

pub fn note(note: &Note) -> String {
    match note {
        Note::Unsettled { remedy } => format!("files kept changing between the checks: {remedy}"),
        Note::LeftRunning { check, programs } => format!("harness ended what {check} left running: {}. To keep a process for other checks, declare it as a [[server]]", join_truncated(programs, 5)),
        Note::ExternalPass { check, address } => format!("a pass in the streak of {check} came from the external server {address}"),
        Note::ExternalRun { check, address } => format!("a run of {check} used the external server {address}"),
        Note::AbsentFiles { count, first } => format!("not checked: {} that this checkout leaves out, such as {first}", text::plural(*count, "tracked file")),
        Note::AbsentSubmodules(paths) => format!("not checked: submodules that are not checked out ({})", join_truncated(paths, 5)),
        Note::HiddenFiles(paths) => format!("not checked: files hidden by an ignore rule that is in no commit ({})", join_truncated(paths, 3)),
        Note::UnwrittenReports(paths) => format!("not checked: untracked files that look like reports, though no run wrote them ({})", join_truncated(paths, 3)),
        Note::UncheckedInBundles { files, note } => format!("where {} came from, {note}", join_truncated(files, 3)),
        Note::NoLocalReference => "no baseline to compare the config with: neither the base nor a commit that ran since has a harness.toml".into(),
        Note::NoReferenceIn { revision } => format!("no baseline in {revision}: it has no harness.toml"),
        Note::BaseUnreadable { cause, remedy } => format!("the change was not compared with its base, as {cause}; {remedy}"),
        Note::LedgerReset { set_aside } => format!("the ledger was reset, and earlier runs are set aside in {set_aside}"),
        Note::WorkspaceKey(key) => format!("signed with the workspace key {key}, as the home folder can't be written"),
        Note::TrustedKey(key) => format!("counts receipts of the trusted key {key}"),
        Note::UntrustedKeys(keys) => {
            let keys = join_truncated(keys, 3);
            format!("receipts of key {keys} count only after: harness key trust PEM")
        }
        Note::BundleWithWorkspaceKey { file } => format!("{file} is signed with a workspace key"),
        Note::BundleOfOtherCommit { file, commit } => format!("{file} is about other content, that of commit {}", text::abbreviate(commit, 7)),
    }
}

/// Gives the claim's last line: the verdict, its cause and the next command.
pub fn conclusion(assessment: &Assessment) -> Line {
    let (Assessment { verdict, next, .. }, standing) = (assessment, standing(assessment));
    let step = match next.action {
        _ if *verdict == Verdict::Stable => return standing,
        Action::ReplaceBundle => {
            "Fetch or export the bundle again, and give its signer's public key with --key"
        }
        Action::Fix => "Fix the cause, then run: ",
        _ => "Run: ",
    };
    labelled(verdict, format!("{}. {step}{}", standing.text, text::command_line(&next.argv)))
}

/// Gives the verdict and its cause.
pub fn standing(assessment: &Assessment) -> Line {
    let Assessment { verdict, checks, .. } = assessment;
    let behind = checks.iter().filter(|check| verdict::of_report(check) == *verdict);
    let names = join_truncated(&Vec::from_iter(behind.map(|check| &check.name)), 5);
    let changed = match &assessment.changed[..] {
        [] => "the content".to_owned(),
        paths => join_truncated(paths, 5),
    };
    let head = assessment
        .head
        .as_ref()
        .map_or("no commit".into(), |_| format!("HEAD {}", summary::commit(assessment)));
    let place = format!("content {}, {head}", text::abbreviate(&assessment.content, 8));
    let base =
        review::base(&assessment.review).map(|base| format!(", base {base}")).unwrap_or_default();
    let cause = match (verdict, &assessment.scope) {
        (Verdict::Stable, None) => return labelled("verified", place + &base),
        (Verdict::Stable, Some(only)) => {
            return labelled("verified", format!("only {}; {place}{base}", only.join(", ")));
        }
        (Verdict::Untrusted, _) => join_truncated(&assessment.problems, PROBLEMS_NAMED),
        (Verdict::Failed, _) => format!("{names} on {place}"),
        (Verdict::Error, _) => format!("{names} could not run"),
        (Verdict::Void, _) => format!("{changed} changed while {names} ran"),
        (Verdict::Stale, _) => format!("{changed} changed after the last run"),
        (Verdict::Missing, _) => format!("no trusted receipt for {names}"),
        (Verdict::Unstable, _) => format!("too few passes in a row for {names} on {place}"),
    };
    labelled(verdict, cause)
}
