//! The pictures of one page, in each of its viewports.

use std::{path::Path, time::Duration};

use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};
use url::Url;

use super::{
    look::Look,
    route::Route,
    storage::Storage,
    visit::{GRACE, Visit},
};
use crate::{
    checks::{
        browser::{Connected, Tab, Trouble},
        refusal::Refusal,
        site::Site,
        variables::Variables,
    },
    config::{Page, Step, Viewport},
    model::text,
};

/// Opening a tab is the browser's work, and does not count against a page's timeout.
const OPEN_LIMIT: Duration = Duration::from_secs(60);

pub struct Camera<'a> {
    pub browser: Connected,
    pub root: &'a Path,
    pub turns: Semaphore,
}

pub struct Shot {
    /// Such as `desktop.png` or `mobile.after-login.png`.
    pub file: String,
    pub viewport: Viewport,
    pub look: Look,
    /// It ends its journey.
    pub is_end: bool,
    /// The address that it shows, unless a click or a key led there.
    pub opened: Option<Url>,
    pub is_good: bool,
}

#[derive(Default)]
pub struct Capture {
    pub shots: Vec<Shot>,
    pub refusal: Option<Refusal>,
    pub variables: Variables,
    /// How long its slowest viewport took.
    pub took: Duration,
}

impl From<Refusal> for Capture {
    fn from(refusal: Refusal) -> Self {
        Self { refusal: Some(refusal), ..Self::default() }
    }
}

/// What to open, and how.
#[derive(Clone)]
pub struct Trip<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    /// In place of the page's path and steps.
    pub detour: Option<Url>,
    pub viewports: Vec<Viewport>,
    pub timeout: Duration,
}

impl<'a> Trip<'a> {
    pub fn of(page: &'a Page, site: &'a Site) -> Self {
        Self { page, site, detour: None, viewports: page.viewports(), timeout: page.timeout().0 }
    }
}

impl Camera<'_> {
    pub async fn capture(&self, trip: Trip<'_>) -> Capture {
        let mut capture = Capture::default();
        for viewport in &trip.viewports {
            if let Err(mut refusal) = self.visit(&trip, viewport, &mut capture).await {
                if trip.viewports.len() > 1 {
                    refusal.detail = format!("{}: {}", viewport.name, refusal.detail);
                }
                capture.refusal = Some(refusal);
                break;
            }
        }
        capture
    }

    async fn visit(
        &self,
        trip: &Trip<'_>,
        viewport: &Viewport,
        capture: &mut Capture,
    ) -> Result<(), Refusal> {
        let Trip { page, site, .. } = *trip;
        let storage = page
            .storage_state
            .as_ref()
            .map(|file| Storage::read(self.root, file))
            .transpose()?
            .unwrap_or_default();
        storage.secrets().for_each(|secret| capture.variables.keep_secret(secret));
        let (url, steps): (Url, &[Step]) = match &trip.detour {
            Some(url) => (url.clone(), &[]),
            None => (site.url(&capture.variables.expand_braced(&page.path)?), &page.steps),
        };
        let turn = self.turns.acquire().await.ok();
        let opening = timeout(OPEN_LIMIT, Tab::open(&self.browser, viewport, page.is_dark())).await;
        let tab = opening.unwrap_or(Err(Trouble::Disconnected))?;
        let started = Instant::now();
        let (route, deadline) = (Route::new(url), started + trip.timeout);
        let mut visit = Visit {
            tab,
            page,
            site,
            viewport,
            route,
            variables: &mut capture.variables,
            deadline,
            turn,
        };
        let travelled = timeout(trip.timeout + 4 * GRACE, visit.travel(&storage, steps)).await;
        let sights = travelled.map_err(|_| visit.timed_out())?;
        let opened = Some(visit.route.opened.clone()).filter(|_| !visit.route.has_acted);
        drop(visit);
        capture.took = capture.took.max(started.elapsed());
        let mut outcome = Ok(());
        for (step, sight) in sights {
            let parts =
                [Some(viewport.name.as_str()), step].into_iter().flatten().map(text::file_stem);
            let file = format!("{}.png", parts.collect::<Vec<_>>().join("."));
            let (is_end, is_good) = (step.is_none(), sight.refusal.is_none());
            let shot = |look| Shot {
                file,
                viewport: viewport.clone(),
                look,
                is_end,
                opened: opened.clone(),
                is_good,
            };
            capture.shots.extend(sight.look.map(shot));
            outcome = sight.refusal.map_or(Ok(()), Err);
        }
        outcome
    }
}
