//! Turns a capture into an observation and its artifacts.

use std::{fmt::Write, path::Path};

use super::{baseline, capture::Shot, judge, lookalike::Captured};
use crate::{
    checks::{Context, site::Site},
    model::{IoContext, Observation, Produced, Result, role, text},
    redact::Redactor,
};

/// Also returns the redactor that knows this page's secrets.
pub fn record(
    captured: Captured,
    folder: &Path,
    context: &Context,
) -> Result<(Observation, Redactor)> {
    let Captured { page, site, capture } = captured;
    let redactor = capture.variables.masking(&context.redactor);
    let mut observation = Observation::pass();
    let mut keep = |role, name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        std::fs::write(&path, bytes)
            .at("write", &path)
            .map(|()| observation.artifacts.push(Produced { role, path }))
    };
    // A picture that only differs from its baseline is of the page, and may become the next one.
    let is_good = capture.refusal.is_none();
    let mut refusal = capture.refusal;
    let mut shots: Vec<&Shot> = capture.shots.iter().collect();
    shots.sort_by_key(|shot| (shot.is_good, !shot.is_end));
    for shot in &shots {
        keep(
            if is_good { role::SCREENSHOT } else { role::DIAGNOSTIC },
            &shot.file,
            &shot.look.png,
        )?;
    }
    for shot in shots.iter().filter(|_| is_good && page.baseline) {
        let has_masks = !page.mask.is_empty() || !shot.look.facts.survey.masks.is_empty();
        if let Some((mut mismatch, diff)) =
            baseline::mismatch(page, &context.root, &shot.file, &shot.look.png, has_masks)
        {
            diff.map(|png| keep(role::DIFF, &format!("diff-{}", shot.file), &png)).transpose()?;
            if shots.len() > 1 {
                mismatch.detail = format!("{}: {}", shot.file, mismatch.detail);
            }
            refusal.get_or_insert(mismatch);
        }
    }
    if !shots.is_empty() {
        let log: String = capture.shots.iter().map(|shot| describe(shot, site)).collect();
        keep(role::LOG, "page.log", text::printable(&redactor.text(&log)).as_bytes())?;
    }
    if let Some(facts) = shots.first().map(|shot| &shot.look.facts) {
        observation.http_status = facts.traffic.document().and_then(|document| document.status);
        observation.details.hint = judge::caveat(facts, site).map(|caveat| redactor.text(&caveat));
    }
    if let Some(refusal) = refusal {
        refusal.apply(&mut observation, &redactor);
    }
    Ok((observation, redactor))
}

fn describe(shot: &Shot, site: &Site) -> String {
    let (survey, traffic) = (&shot.look.facts.survey, &shot.look.facts.traffic);
    let mut log = format!("{}: {}\ntitle: {}\n", shot.file, survey.url, survey.title);
    let mut exchanges: Vec<_> = traffic.exchanges.values().collect();
    exchanges.sort_by_key(|exchange| exchange.order);
    for exchange in exchanges {
        let _ = writeln!(
            log,
            "request: {} {}: {}",
            exchange.method,
            site.show(&exchange.url),
            judge::outcome(exchange)
        );
    }
    let exceptions = traffic.exceptions.iter().map(|(_, text)| ("uncaught", text));
    let logged = traffic.logged.iter().map(|logged| ("console.error", &logged.text));
    let passages = survey.passages.iter().map(|passage| ("text", &passage.text));
    for (label, text) in exceptions.chain(logged).chain(passages) {
        let _ = writeln!(log, "{label}: {}", text.replace('\n', "\n  "));
    }
    log + "\n"
}
