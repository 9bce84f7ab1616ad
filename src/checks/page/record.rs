//! Finds a capture's defects, compares it with its baselines, and writes its artifacts.

use std::{fmt::Write, path::Path};

use itertools::Itertools;

use super::{
    baseline,
    capture::{Capture, NamedScreenshot},
    judge::{self, Defect},
    picture::Picture,
    shown_text,
};
use crate::{
    checks::{attempt::Attempt, context::Context, failure::Failure, site::Site},
    config::Page,
    model::{ArtifactRole, PageWarning, Reason, Result, text},
    redact::Redactor,
};

const WARNING_CHARS: usize = 300;
/// Hiding a shorter text wherever it occurs would garble the rest.
const SHORTEST_HIDDEN: usize = 4;

pub fn record(capture: Capture, folder: &Path, context: &Context) -> Result<Attempt> {
    let Capture { page, site, mut shots, result, variables, session, .. } = capture;
    let log = shots.iter().map(|shot| describe(shot, site)).join("");
    let redactor = variables.masking().with_credentials_in(&log);
    // What a `mask` hides is this page's own, and is not passed on with its session.
    let hiding = redactor.with_secrets(masked_texts(&shots));
    let result = result.map_err(|failure| hide_in(failure, &hiding));
    let mut attempt = Attempt { session, ..Attempt::new(result, redactor) };
    let defects = Vec::from_iter(shots.iter().map(|shot| match attempt.result {
        Ok(()) => judge::defects(&shot.image.facts, site, shot.opened.is_none(), &hiding),
        Err(_) => Vec::new(),
    }));
    attempt.measured.details.warnings = warnings(&shots, &defects);
    attempt.result = attempt.result.and(check_forbidden(page, &attempt.measured.details.warnings));
    // A picture that only differs from its baseline is of the page, and may become the next one.
    let is_good = attempt.result.is_ok();
    for NamedScreenshot { image, .. } in shots.iter_mut().filter(|_| is_good && page.baseline) {
        if let Some(png) = shown_text::embed(&image.png, &image.facts.survey, &attempt.redactor) {
            image.png = png;
        }
    }
    // The first picture speaks for the run: the one that failed, or else one that ends a journey.
    let ranked = shots.iter().sorted_by_key(|shot| (shot.is_good, !shot.is_end)).collect_vec();
    let role = if is_good { ArtifactRole::Screenshot } else { ArtifactRole::Diagnostic };
    for shot in &ranked {
        attempt.keep(role.clone(), &folder.join(&shot.file), &shot.image.png)?;
    }
    for (shot, defects) in shots.iter().zip(&defects) {
        if let Some(png) = marked(&shot.image.png, defects) {
            attempt.keep(
                ArtifactRole::Marked,
                &folder.join(format!("marked-{}", shot.file)),
                &png,
            )?;
        }
    }
    if is_good && page.baseline {
        compare_with_baselines(&mut attempt, page, &ranked, folder, &context.root)?;
    }
    let Some(facts) = ranked.first().map(|shot| &shot.image.facts) else { return Ok(attempt) };
    let mut keep_text = |role, path: &Path, unmasked: &str| {
        attempt.keep(role, path, text::printable(&hiding.text(unmasked)).as_bytes())
    };
    keep_text(ArtifactRole::Log, &folder.join("page.log"), &log)?;
    for NamedScreenshot { file, image, .. } in &ranked {
        let path = folder.join(file).with_extension("outline.txt");
        image.outline.iter().try_for_each(|it| keep_text(ArtifactRole::Outline, &path, it))?;
    }
    attempt.measured.http_status = facts.traffic.status();
    let caveat = judge::unused_mock(facts, page).or_else(|| judge::caveat(facts, site));
    attempt.measured.details.hint = caveat.map(|caveat| hiding.text(&caveat));
    Ok(attempt)
}

fn masked_texts(shots: &[NamedScreenshot]) -> impl Iterator<Item = String> {
    let texts = shots.iter().flat_map(|shot| &shot.image.facts.survey.masked_texts);
    // The browser folds white space in some of what it tells, and not in the rest.
    let spellings = texts.flat_map(|text| [text.trim().into(), text.split_whitespace().join(" ")]);
    spellings.filter(|text| text.chars().count() >= SHORTEST_HIDDEN)
}

fn hide_in(failure: Failure, hiding: &Redactor) -> Failure {
    let excerpt = failure.excerpt.map(|excerpt| hiding.text(&excerpt));
    Failure { detail: hiding.text(&failure.detail), excerpt, ..failure }
}

fn warnings(shots: &[NamedScreenshot], defects: &[Vec<Defect>]) -> Vec<PageWarning> {
    let each = shots.iter().zip(defects).flat_map(|(shot, defects)| {
        let place = if shots.len() > 1 { format!("{}: ", shot.file) } else { String::new() };
        defects.iter().map(move |Defect { id, message, .. }| {
            let message =
                format!("{place}{}", text::one_line(&text::shorten(message, WARNING_CHARS)));
            PageWarning { id: id.clone(), message }
        })
    });
    each.collect()
}

fn check_forbidden(page: &Page, warnings: &[PageWarning]) -> Result<(), Failure> {
    let Some(first) = warnings.iter().find(|it| page.forbids(&it.id)) else { return Ok(()) };
    let hint =
        format!("look at the marked picture, and fix it; `forbid` makes {} a failure", first.id);
    Err(Failure::fail(Reason::Defect, first.to_string(), hint))
}

/// Gives `None` where no defect has a place in the picture.
fn marked(png: &[u8], defects: &[Defect]) -> Option<Vec<u8>> {
    let mut places = defects.iter().flat_map(|defect| &defect.places).peekable();
    places.peek()?;
    let mut picture = Picture::decode(png).ok()?;
    places.for_each(|place| picture.mark(*place));
    Some(picture.encode())
}

fn compare_with_baselines(
    attempt: &mut Attempt,
    page: &Page,
    shots: &[&NamedScreenshot],
    folder: &Path,
    root: &Path,
) -> Result<()> {
    for NamedScreenshot { file, image, .. } in shots {
        let mismatch = baseline::mismatch(page, root, file, image, &attempt.redactor);
        let Some((mut failure, diff)) = mismatch else { continue };
        if let Some(png) = diff {
            attempt.keep(ArtifactRole::Diff, &folder.join(format!("diff-{file}")), &png)?;
        }
        if shots.len() > 1 {
            failure.detail = format!("{file}: {}", failure.detail);
        }
        attempt.result = attempt.result.clone().and(Err(failure));
    }
    Ok(())
}

fn describe(shot: &NamedScreenshot, site: &Site) -> String {
    let (survey, traffic) = (&shot.image.facts.survey, &shot.image.facts.traffic);
    let mut log = format!("{}: {}\ntitle: {}\n", shot.file, survey.url, survey.title);
    for exchange in traffic.exchanges.values().sorted_by_key(|exchange| exchange.order) {
        let (method, url) = (&exchange.method, site.show(&exchange.url));
        let mocked = if exchange.is_mocked { ", mocked" } else { "" };
        let _ = writeln!(log, "request: {method} {url}: {}{mocked}", exchange.outcome());
    }
    for download in &traffic.downloads {
        let _ = writeln!(log, "download: {} ({})", download.name, download.state);
    }
    let dialogs = traffic.dialogs.iter().map(|dialog| ("dialog", dialog));
    let exceptions = traffic.exceptions.iter().map(|(_, text)| ("uncaught", text));
    let logged = traffic.logged.iter().map(|logged| ("console.error", &logged.text));
    let shown = survey.blocks.iter().map(|block| ("text", &block.text));
    for (label, text) in dialogs.chain(exceptions).chain(logged).chain(shown) {
        let _ = writeln!(log, "{label}: {}", text.replace('\n', "\n  "));
    }
    log + "\n"
}
