//! One self-contained page. It has no script, and loads nothing.

mod pictures;
mod review;

use minijinja::{Environment, Value, context};
use pictures::PictureRoom;

use super::summary;
use crate::{
    app::verdict::Reportable,
    model::{ArtifactRef, ArtifactRole, CheckReport, Counts, Result, RunReport, text},
    rules::verdict::is_stable,
};

const TEMPLATE: &str = include_str!("../../../config/templates/report.html");
const REVIEW: &str = include_str!("../../../config/templates/review.html");
const STYLE: &str = include_str!("../../../config/templates/report.css");
const MAX_ROUNDS: usize = 12;

pub fn render(source @ Reportable { reply, .. }: &Reportable) -> Result<String> {
    let assessment = &reply.assessment;
    // What needs attention comes first, and so has the first call on the room for pictures.
    let mut order: Vec<_> = assessment.checks.iter().enumerate().collect();
    order.sort_by_key(|(_, check)| (!check.latest.status.is_failure(), is_stable(check)));
    let mut room = PictureRoom::default();
    let cards = |checks: &[(usize, &CheckReport)], room: &mut PictureRoom| -> Vec<Value> {
        checks.iter().filter_map(|(index, check)| card(*index, check, source, room)).collect()
    };
    let (failed, others) =
        order.split_at(order.partition_point(|(_, check)| check.latest.status.is_failure()));
    let failed = cards(failed, &mut room);
    let review = review::section(source, &mut room);
    let cards = [failed, cards(others, &mut room)].concat();
    let lists = summary::lists(reply).into_iter();
    let runs = || assessment.checks.iter().map(|check| &check.latest);
    let counted = |count: fn(&Counts) -> u64| {
        let counts = runs().filter_map(|run| run.tests.as_ref().map(count));
        counts.reduce(u64::saturating_add)
    };
    let values = context! {
        style => Value::from_safe_string(STYLE.to_owned()),
        verdict => assessment.verdict.to_string(),
        headline => summary::headline(assessment),
        findings => assessment.findings.len(),
        next => text::command_line(&assessment.next.argv),
        total => assessment.checks.len(),
        stable => assessment.checks.iter().filter(|check| is_stable(check)).count(),
        passed => counted(|counts| counts.passed),
        failed => counted(|counts| counts.failed),
        skipped => counted(|counts| counts.skipped),
        rows => assessment.checks.iter().enumerate().map(row).collect::<Vec<_>>(),
        lists => lists.map(|(title, entries)| context! {title, entries}).collect::<Vec<_>>(),
        review, cards,
        claim => text::printable(&reply.claim).into_owned(),
        content => assessment.content.to_string(),
        short_content => text::abbreviate(&assessment.content, 8).to_owned(),
        head => assessment.head.as_deref(),
        commit => summary::commit(assessment),
        signers => summary::signers(assessment),
        last_run => runs().filter_map(|run| run.started.clone()).max(),
        version => env!("CARGO_PKG_VERSION"),
    };
    // The name's ending turns escaping on.
    let mut templates = Environment::new();
    let page = templates.add_template("review.html", REVIEW);
    let page = page.and_then(|()| templates.render_named_str("report.html", TEMPLATE, values));
    page.map_err(|cause| summary::unrenderable("HTML", cause))
}

fn row((index, check): (usize, &CheckReport)) -> Value {
    let hidden = check.runs.len().saturating_sub(MAX_ROUNDS);
    let rounds: Vec<Value> = check.runs[hidden..].iter().map(round).collect();
    context! {
        index, rounds, hidden,
        name => text::one_line(&check.name).into_owned(),
        kind => check.kind.to_string(),
        subject => text::shorten(&text::one_line(&check.subject), 200).into_owned(),
        standing => summary::state(check),
        measured => summary::measured(&check.latest),
        duration => check.latest.duration_ms.map(summary::duration),
        streak => check.streak.passes,
        required => check.streak.required,
        lacking => (check.streak.required.saturating_sub(check.streak.passes) as usize).min(MAX_ROUNDS),
        caveats => summary::caveats(check),
        linked => summary::went_wrong(check),
    }
}

fn round(run: &RunReport) -> Value {
    let facts = [
        Some(run.status.to_string()),
        run.reason.as_ref().map(ToString::to_string),
        Some(summary::measured(run)).filter(|measured| !measured.is_empty()),
        run.duration_ms.map(summary::duration),
        run.started.clone(),
    ];
    let label = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    context! {status => run.status.to_string(), label}
}

/// Only a check that went wrong or took pictures has one.
fn card(
    index: usize,
    check: &CheckReport,
    source: &Reportable,
    room: &mut PictureRoom,
) -> Option<Value> {
    let run = &check.latest;
    let shown = run.artifacts.iter().filter(|artifact| artifact.path.ends_with(".png"));
    let figures: Vec<Value> = shown.map(|artifact| figure(artifact, source, room)).collect();
    let wrong = summary::went_wrong(check);
    let log = run.artifacts.iter().find(|artifact| artifact.role == ArtifactRole::Log);
    let printable = |text: &Option<String>| {
        text.as_deref().filter(|_| wrong).map(|text| text::printable(text.trim_end()).into_owned())
    };
    (wrong || !figures.is_empty()).then(|| {
        context! {
            index, figures, wrong,
            name => text::one_line(&check.name).into_owned(),
            subject => text::shorten(&text::one_line(&check.subject), 200).into_owned(),
            standing => summary::state(check),
            reason => run.reason.as_ref().map(ToString::to_string),
            cause => summary::cause(check),
            tests => summary::capped(&run.failed_tests),
            excerpt => printable(&run.excerpt),
            hint => printable(&run.hint),
            log => log.map(|log| log.path.clone()),
            receipt => run.receipt.as_ref().map(|receipt| receipt.id.to_string()),
        }
    })
}

fn figure(artifact: &ArtifactRef, source: &Reportable, room: &mut PictureRoom) -> Value {
    let caption = match &artifact.role {
        ArtifactRole::Screenshot => "Screenshot",
        ArtifactRole::Diagnostic => "Rejected picture, not evidence",
        ArtifactRole::Diff => "Difference from the baseline",
        ArtifactRole::Marked => "Warnings, marked",
        other => &other.to_string(),
    };
    context! {
        caption => caption.to_owned(),
        file => artifact.path.rsplit('/').next().unwrap_or_default().to_owned(),
        data => room.embed(source.picture(artifact)),
    }
}
