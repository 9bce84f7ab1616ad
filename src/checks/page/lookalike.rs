//! Good pictures that are still not of their page: `duplicate` and `catch-all`.

use std::{collections::BTreeMap, time::Duration};

use futures::future::join_all;
use url::Url;

use super::capture::{Capture, CaptureRequest, Capturer, NamedScreenshot};
use crate::{
    checks::{failure::Failure, http::Outgoing, site},
    config::{Check, Config, Page},
    model::{Digest, Reason, paths::PICTURES_FILE},
    sys::fs,
};

const MAX_CACHE_BYTES: u64 = 4 << 20;

/// The fingerprints that each page last had. They only tell which other pages to capture again, so
/// that a twin is found also when the two are not run together.
type KnownPictures = BTreeMap<String, Vec<Digest>>;

pub async fn fail_lookalikes(capturer: &Capturer<'_>, batch: &mut [Capture<'_>]) {
    let config = capturer.config;
    let cache = capturer.context.root.join(PICTURES_FILE);
    let stored = fs::read_limited(&cache, MAX_CACHE_BYTES).unwrap_or_default();
    let known: KnownPictures = serde_json::from_slice(&stored).unwrap_or_default();
    let absent = absent_twins(&known, config, batch);
    let recaptured = join_all(absent.iter().map(|request| capturer.capture(request))).await;
    let all = || batch.iter().chain(&recaptured);

    let mut updated = known.clone();
    updated.extend(all().filter(|capture| capture.result.is_ok()).map(|capture| {
        let fingerprints = ends(capture).map(|shot| shot.image.fingerprint.clone());
        (capture.page.name.clone(), fingerprints.collect())
    }));
    updated.retain(|name, _| config.check(name).is_some());
    if updated != known {
        let _ = fs::write_cache(&cache, serde_json::json!(updated).to_string().as_bytes());
    }

    let catch_all = catch_all_pages(capturer, batch).await;
    let result =
        |it: &Capture| check_own_picture(twin_of(it, all()), catch_all.contains(&it.page.name));
    let results: Vec<_> = batch.iter().map(|it| it.result.clone().and(result(it))).collect();
    batch.iter_mut().zip(results).for_each(|(capture, result)| capture.result = result);
}

fn check_own_picture(twin: Option<&Capture>, is_catch_all: bool) -> Result<(), Failure> {
    match twin {
        // Where the twin is the home page, `catch-all` says more.
        Some(twin) if !(is_catch_all && is_home(twin)) => {
            let Page { name, path, .. } = twin.page;
            let detail = format!("its picture is the same as that of page \"{name}\" ({path})");
            let hint = "check that both routes exist; if they are meant to look alike: allow = [\"duplicate\"]";
            Err(Failure::fallback(Reason::Duplicate, detail, hint))
        }
        _ if is_catch_all => {
            let detail = "it looks exactly like a path that does not exist";
            let hint = "check the path and its route; if this is the page, say what it shows: expect_text = [\"…\"]";
            Err(Failure::fallback(Reason::CatchAll, detail, hint))
        }
        _ => Ok(()),
    }
}

/// Gives the pictures that stand for the page, if it has passed so far.
fn ends<'a>(capture: &'a Capture) -> impl Iterator<Item = &'a NamedScreenshot> {
    capture.shots.iter().filter(|shot| shot.is_end && capture.result.is_ok())
}

/// Gives the pictures that could fail for this reason, with their addresses. A catch-all route
/// shows the home page, so the home page is never its victim.
fn suspects<'a>(capture: &'a Capture, reason: Reason) -> Vec<(&'a NamedScreenshot, Url)> {
    if capture.page.allows(reason) || capture.page.expect_status.expects_error() {
        return Vec::new();
    }
    let placed = ends(capture).filter_map(|shot| Some((shot, shot.image.facts.survey.address()?)));
    placed.filter(|(shot, at)| !capture.site.is_root(shot.opened.as_ref().unwrap_or(at))).collect()
}

fn is_home(capture: &Capture) -> bool {
    capture.site.is_root(&capture.site.url(&capture.page.path))
}

/// Finds a page at another address with the same picture, and prefers the home page.
fn twin_of<'a>(
    capture: &Capture,
    others: impl Iterator<Item = &'a Capture<'a>>,
) -> Option<&'a Capture<'a>> {
    let own = suspects(capture, Reason::Duplicate);
    let is_twin = |NamedScreenshot { image: theirs, .. }: &NamedScreenshot| {
        let their_key = || theirs.facts.survey.address().map(|url| site::page_key(&url));
        let mut alike = own.iter().filter(|(shot, _)| shot.image.fingerprint == theirs.fingerprint);
        alike.any(|(_, at)| their_key().is_some_and(|key| key != site::page_key(at)))
    };
    let twins = others.filter(|it| it.site.base == capture.site.base && ends(it).any(is_twin));
    twins.min_by_key(|twin| !is_home(twin))
}

/// Lists the pages outside the batch that last looked like one inside it.
fn absent_twins<'a>(
    known: &KnownPictures,
    config: &'a Config,
    batch: &[Capture<'a>],
) -> Vec<CaptureRequest<'a>> {
    let server = |page| config.server_of(Check::Page(page)).map(|server| &server.name);
    let request = |page: &'a Page| {
        let fingerprints = known.get(&page.name)?;
        let looks_alike = |capture: &&Capture| {
            let shots = suspects(capture, Reason::Duplicate);
            shots.iter().any(|(shot, _)| fingerprints.contains(&shot.image.fingerprint))
        };
        let mut near =
            batch.iter().filter(|it| server(it.page) == server(page) && it.page.path != page.path);
        Some(CaptureRequest::of(page, near.find(looks_alike)?.site))
    };
    let absent =
        config.pages.iter().filter(|page| batch.iter().all(|it| it.page.name != page.name));
    absent.filter_map(request).collect()
}

/// Names the pages that look like a path that does not exist. Pages that would get the same
/// picture of that path share one capture of it.
async fn catch_all_pages(capturer: &Capturer<'_>, batch: &[Capture<'_>]) -> Vec<String> {
    let mut probes = BTreeMap::new();
    for capture @ Capture { page, site, .. } in batch.iter().filter(|it| !it.page.has_expectation())
    {
        for (shot, _) in suspects(capture, Reason::CatchAll) {
            let Some(url) = shot.opened.as_ref().map(site::missing_sibling_url) else { continue };
            let user = (&page.storage_state, &page.session);
            let setting = (&shot.viewport, page.is_dark(), page.full_page, user);
            let key = format!("{url} {setting:?}");
            // What becomes the same picture does so in about the same time.
            let timeout = (capture.took * 2 + Duration::from_secs(1)).min(page.timeout().0);
            let viewports = vec![shot.viewport.clone()];
            let probe = CaptureRequest { page, site, url_override: Some(url), viewports, timeout };
            let (probe, pictures) = probes.entry(key).or_insert((probe, Vec::new()));
            probe.timeout = probe.timeout.max(timeout);
            pictures.push((&page.name, &shot.image.fingerprint));
        }
    }
    let caught = probes.into_values().map(async |(probe, mut pictures)| {
        let missing = fingerprint_of_missing_path(capturer, &probe).await;
        pictures.retain(|(_, fingerprint)| Some(*fingerprint) == missing.as_ref());
        pictures
    });
    join_all(caught).await.into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

/// Gives `None` where the server or the app knows that there is no such page.
async fn fingerprint_of_missing_path(
    capturer: &Capturer<'_>,
    probe: &CaptureRequest<'_>,
) -> Option<Digest> {
    let url = probe.url_override.as_ref()?;
    let request = Outgoing::new("GET", url.clone()).with_header("Accept", "text/html");
    if request.send(probe.site, probe.page.timeout().0).await.is_ok_and(|it| it.status == 404) {
        return None;
    }
    let image = capturer.capture(probe).await.shots.pop()?.image;
    site::same_place(url, &image.facts.survey.address()?).then_some(image.fingerprint)
}
