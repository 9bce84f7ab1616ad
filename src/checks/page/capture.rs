//! The pictures of one page, in each of its viewports.

use std::{cell::RefCell, time::Duration};

use itertools::Itertools;
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};
use url::Url;

use super::{
    journey,
    route::Route,
    screenshot::Screenshot,
    visit::{GRACE, JudgedScreenshot, Visit},
};
use crate::{
    checks::{
        browser::{CdpError, Connected, Tab},
        context::Context,
        failure::Failure,
        session::{Sessions, Storage},
        site::Site,
        variables::Variables,
    },
    config::{Config, Page, Viewport},
    model::text,
};

/// Opening a tab is the browser's work, and does not count against a page's timeout.
const OPEN_LIMIT: Duration = Duration::from_secs(60);
const WIPE_LIMIT: Duration = Duration::from_secs(1);

pub struct Capturer<'a> {
    pub browser: Connected,
    pub config: &'a Config,
    pub context: &'a Context,
    pub sessions: &'a Sessions,
    pub turns: Semaphore,
    /// These have been wiped, and wait for another page.
    pub spare_tabs: RefCell<Vec<Tab>>,
}

pub struct CaptureRequest<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    /// This address takes the place of the page's path and steps.
    pub url_override: Option<Url>,
    pub viewports: Vec<Viewport>,
    pub timeout: Duration,
}

impl<'a> CaptureRequest<'a> {
    pub fn of(page: &'a Page, site: &'a Site) -> Self {
        let (viewports, timeout) = (page.viewports(), page.timeout().0);
        Self { page, site, url_override: None, viewports, timeout }
    }
}

pub struct Capture<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    pub shots: Vec<NamedScreenshot>,
    pub result: Result<(), Failure>,
    pub variables: Variables,
    /// What its last viewport ended with, if it takes part in a session.
    pub session: Option<Storage>,
    /// How long its slowest viewport took.
    pub took: Duration,
}

pub struct NamedScreenshot {
    /// It reads like `desktop.png` or `mobile.after-login.png`.
    pub file: String,
    pub viewport: Viewport,
    pub image: Screenshot,
    /// It ends its journey.
    pub is_end: bool,
    /// It shows this address. There is none if a click or a key led there.
    pub opened: Option<Url>,
    pub is_good: bool,
}

impl Capturer<'_> {
    pub fn empty<'a>(
        &self,
        request: &CaptureRequest<'a>,
        result: Result<(), Failure>,
    ) -> Capture<'a> {
        let (CaptureRequest { page, site, .. }, variables) =
            (request, Variables::new(self.context));
        let (shots, took) = (Vec::new(), Duration::ZERO);
        Capture { page, site, shots, result, variables, session: None, took }
    }

    pub async fn capture<'a>(&self, request: &CaptureRequest<'a>) -> Capture<'a> {
        let mut capture = self.empty(request, Ok(()));
        for viewport in &request.viewports {
            capture.result = self.visit(request, viewport, &mut capture).await;
            let Err(failure) = &mut capture.result else { continue };
            if request.viewports.len() > 1 {
                failure.detail = format!("{}: {}", viewport.name, failure.detail);
            }
            break;
        }
        capture
    }

    async fn tab_for(&self, page: &Page, viewport: &Viewport) -> Result<Tab, CdpError> {
        let spare = self.spare_tabs.borrow_mut().pop();
        let tab = match spare {
            Some(tab) => tab,
            None => Tab::open(self.browser.client.clone()).await?,
        };
        tab.emulate(page, viewport).await.map(|()| tab)
    }

    async fn visit(
        &self,
        request: &CaptureRequest<'_>,
        viewport: &Viewport,
        capture: &mut Capture<'_>,
    ) -> Result<(), Failure> {
        let (page, site, variables) = (request.page, request.site, &mut capture.variables);
        let storage = match &page.storage_state {
            Some(file) => Storage::of_file(file, &self.context.root)?,
            None => self.sessions.start(page.session.as_deref()),
        };
        storage.secrets().iter().for_each(|secret| variables.keep_secret(secret));
        let is_in_session = page.session.is_some() || self.config.gives_session(&page.name);
        let (url, steps) = match &request.url_override {
            Some(url) => (url.clone(), &[][..]),
            None => (site.url(&variables.expand_braced(&page.path)?), &page.steps[..]),
        };
        let turn = self.turns.acquire().await.ok();
        let opening = timeout(OPEN_LIMIT, self.tab_for(page, viewport));
        let tab = opening.await.unwrap_or(Err(CdpError::Disconnected))?;
        let started = Instant::now();
        let (route, deadline) = (Route::new(url), started + request.timeout);
        let root = &self.context.root;
        let mut visit = Visit {
            tab,
            page,
            site,
            viewport,
            route,
            variables,
            root,
            is_in_session,
            deadline,
            turn,
        };
        let journey = journey::travel(&mut visit, &storage, steps);
        let taken = timeout(request.timeout + 4 * GRACE, journey).await;
        let taken = taken.map_err(|_| visit.timed_out())?;
        let ended = visit.session_after(&storage).await;
        for secret in ended.iter().flatten().flat_map(Storage::secrets) {
            visit.variables.keep_secret(&secret);
        }
        capture.session = ended.clone().ok().flatten();
        let opened = (!visit.route.has_acted).then_some(visit.route.opened);
        capture.took = capture.took.max(started.elapsed());
        // Steps and sessions set more in a tab than a wipe undoes.
        let is_plain = steps.is_empty() && !is_in_session && page.storage_state.is_none();
        if is_plain && site.base.scheme() == "http" && taken.iter().all(|(_, it)| it.result.is_ok())
        {
            let wiped = timeout(WIPE_LIMIT, visit.tab.wipe()).await;
            self.spare_tabs.borrow_mut().extend(wiped.ok().flatten());
        }
        for (step, JudgedScreenshot { screenshot, result }) in taken {
            if let Some(image) = screenshot {
                let parts = [viewport.name.as_str()].into_iter().chain(step);
                let file = parts.map(text::file_stem).join(".") + ".png";
                let (viewport, opened) = (viewport.clone(), opened.clone());
                let (is_end, is_good) = (step.is_none(), result.is_ok());
                capture.shots.push(NamedScreenshot {
                    file,
                    viewport,
                    image,
                    is_end,
                    opened,
                    is_good,
                });
            }
            result?;
        }
        ended.map(drop)
    }
}
