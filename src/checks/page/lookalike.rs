//! Good pictures that are still not of their page: `duplicate` and `catch-all`.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use futures::future::join_all;
use url::Url;

use super::capture::{Camera, Capture, Shot, Trip};
use crate::{
    checks::{
        http::Outgoing,
        refusal::Refusal,
        site::{self, Site},
    },
    config::{Check, Config, Page},
    fs,
    model::{EVIDENCE_DIR, reason},
};

const MAX_MEMORY_BYTES: u64 = 4 << 20;

pub struct Captured<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    pub capture: Capture,
}

impl Captured<'_> {
    /// The pictures that stand for the page, if it has passed so far.
    fn ends(&self) -> impl Iterator<Item = &Shot> {
        self.capture.shots.iter().filter(|shot| shot.is_end && self.capture.refusal.is_none())
    }

    /// A catch-all route shows the home page, so the home page is never its victim.
    fn suspects(&self, rule: &str) -> impl Iterator<Item = (&Shot, Url)> {
        let is_allowed = self.page.allows(rule) || self.page.expect_status.expects_error();
        let placed = self.ends().filter_map(|shot| Some((shot, shot.look.facts.survey.address()?)));
        placed.filter(move |(shot, at)| {
            !is_allowed && !self.site.is_root(shot.opened.as_ref().unwrap_or(at))
        })
    }

    fn is_home(&self) -> bool {
        self.site.is_root(&self.site.url(&self.page.path))
    }
}

pub async fn refuse_lookalikes(camera: &Camera<'_>, config: &Config, batch: &mut [Captured<'_>]) {
    let mut memory = Memory::load(camera.root.join(EVIDENCE_DIR).join("cache/pictures"));
    let witnesses =
        join_all(memory.absent_twins(config, batch).into_iter().map(|(page, site)| async move {
            Captured { page, site, capture: camera.capture(Trip::of(page, site)).await }
        }))
        .await;
    let all = || batch.iter().chain(&witnesses);
    memory.save(config, all());
    let twins: Vec<_> = batch.iter().map(|captured| twin_of(captured, all())).collect();
    let caught = caught_by_all(camera, batch).await;
    let refusal = |(index, twin): (usize, Option<&Captured>)| {
        match (twin, caught.contains(&index)) {
        // Where the twin is the home page, `catch-all` says more.
        (Some(twin), is_caught) if !(is_caught && twin.is_home()) => Some(Refusal::fallback(
            reason::DUPLICATE,
            format!("its picture is the same as that of page \"{}\" ({})", twin.page.name, twin.page.path),
            "check that both routes exist; if they are meant to look alike: allow = [\"duplicate\"]",
        )),
        (_, is_caught) => is_caught.then(|| {
            Refusal::fallback(
                reason::CATCH_ALL,
                "it looks exactly like a path that does not exist",
                "check the path and its route; if this is the page, say what it shows: expect_text = [\"…\"]",
            )
        }),
    }
    };
    let refusals: Vec<_> = twins.into_iter().enumerate().map(refusal).collect();
    for (Captured { capture, .. }, refusal) in batch.iter_mut().zip(refusals) {
        capture.refusal = capture.refusal.take().or(refusal);
    }
}

/// A page at another address with the same picture: the home page, if that is one.
fn twin_of<'a>(
    captured: &Captured,
    others: impl Iterator<Item = &'a Captured<'a>>,
) -> Option<&'a Captured<'a>> {
    let own: Vec<_> = captured.suspects(reason::DUPLICATE).collect();
    let is_twin = |theirs: &Shot| {
        own.iter().any(|(shot, at)| {
            theirs.look.fingerprint == shot.look.fingerprint
                && theirs
                    .look
                    .facts
                    .survey
                    .address()
                    .is_some_and(|url| Site::place(&url) != Site::place(at))
        })
    };
    let twins =
        others.filter(|other| other.site.base == captured.site.base && other.ends().any(is_twin));
    twins.min_by_key(|twin| !twin.is_home())
}

/// The indexes of the pages that look like a path that does not exist. Pages that can share the
/// picture of that path do.
async fn caught_by_all(camera: &Camera<'_>, batch: &[Captured<'_>]) -> Vec<usize> {
    let mut probes = BTreeMap::new();
    for (index, captured) in
        batch.iter().enumerate().filter(|(_, captured)| !captured.page.has_expectation())
    {
        let Captured { page, site, capture } = captured;
        for (shot, _) in captured.suspects(reason::CATCH_ALL) {
            let Some(nowhere) = shot.opened.as_ref().map(site::nowhere_beside) else {
                continue;
            };
            let key = format!(
                "{nowhere} {:?}",
                (&shot.viewport, page.is_dark(), page.full_page, &page.storage_state)
            );
            let trip = Trip {
                page,
                site,
                detour: Some(nowhere),
                viewports: vec![shot.viewport.clone()],
                timeout: Duration::ZERO,
            };
            let (trip, shots) = probes.entry(key).or_insert((trip, Vec::<(usize, &Shot)>::new()));
            // What becomes the same picture does so in about the same time.
            trip.timeout =
                trip.timeout.max((capture.took * 2 + Duration::from_secs(1)).min(page.timeout().0));
            shots.push((index, shot));
        }
    }
    let caught = probes.into_values().map(|(trip, shots)| async move {
        let fingerprint = picture_of_nowhere(camera, trip).await;
        shots
            .into_iter()
            .filter(move |(_, shot)| Some(&shot.look.fingerprint) == fingerprint.as_ref())
            .map(|(index, _)| index)
    });
    join_all(caught).await.into_iter().flatten().collect()
}

/// `None` where the server or the app knows that there is no such page.
async fn picture_of_nowhere(camera: &Camera<'_>, trip: Trip<'_>) -> Option<String> {
    let nowhere = trip.detour.clone()?;
    let request = Outgoing::new("GET", nowhere.clone()).with_header("Accept", "text/html");
    let answer = request.send(trip.site, trip.page.timeout().0).await;
    if answer.is_ok_and(|answer| answer.status.as_u16() == 404) {
        return None;
    }
    let look = camera.capture(trip).await.shots.pop()?.look;
    site::same_place(&nowhere, &look.facts.survey.address()?).then_some(look.fingerprint)
}

/// The fingerprints that each page last had. They only tell which other pages to capture again, so
/// that a twin is found also when the two are not run together.
struct Memory {
    path: PathBuf,
    pages: BTreeMap<String, Vec<String>>,
}

impl Memory {
    fn load(path: PathBuf) -> Self {
        let pages = fs::read_limited(&path, MAX_MEMORY_BYTES)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, pages: pages.unwrap_or_default() }
    }

    fn absent_twins<'a>(
        &self,
        config: &'a Config,
        batch: &[Captured<'a>],
    ) -> Vec<(&'a Page, &'a Site)> {
        let server = |page| config.server_of(Check::Page(page)).map(|server| &server.name);
        let absent = config
            .pages
            .iter()
            .filter(|page| batch.iter().all(|captured| captured.page.name != page.name));
        let with_site = |page: &'a Page| {
            let known = self.pages.get(&page.name)?;
            let mut neighbours = batch.iter().filter(|captured| {
                server(captured.page) == server(page) && captured.page.path != page.path
            });
            let twin = neighbours.find(|captured| {
                captured
                    .suspects(reason::DUPLICATE)
                    .any(|(shot, _)| known.contains(&shot.look.fingerprint))
            })?;
            Some((page, twin.site))
        };
        absent.filter_map(with_site).collect()
    }

    fn save<'a>(&mut self, config: &Config, seen: impl Iterator<Item = &'a Captured<'a>>) {
        let before = self.pages.clone();
        for captured in seen.filter(|captured| captured.capture.refusal.is_none()) {
            self.pages.insert(
                captured.page.name.clone(),
                captured.ends().map(|shot| shot.look.fingerprint.clone()).collect(),
            );
        }
        self.pages.retain(|name, _| config.check(name).is_some());
        if self.pages != before {
            let _ =
                fs::write_cache(&self.path, serde_json::json!(self.pages).to_string().as_bytes());
        }
    }
}
