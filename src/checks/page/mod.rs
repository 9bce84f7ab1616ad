//! Captures pages in one browser, several at once, and judges each picture.

pub mod baseline;
mod capture;
mod compare;
mod facts;
mod journey;
mod judge;
mod look;
mod lookalike;
mod picture;
mod record;
mod route;
mod settle;
mod storage;
mod visit;

use std::path::Path;

use futures::{StreamExt, future::LocalBoxFuture, stream};
use tokio::sync::Semaphore;

use super::{
    Context,
    browser::{Browser, Connected},
    refusal::Refusal,
    site::Site,
};
use crate::{
    config::{Config, Page},
    model::{Observation, Result},
    redact::Redactor,
};
use capture::{Camera, Capture, Trip};
use lookalike::Captured;

/// Tabs that are open at once, counting those that only wait.
const MOST_TABS: usize = 16;

pub(super) struct PageJob<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    pub artifacts: &'a Path,
    /// Completes when one of the page's servers has died.
    pub server_death: LocalBoxFuture<'a, Refusal>,
}

pub(super) struct Pages<'a> {
    config: &'a Config,
    context: Context,
    browser: Option<Result<Browser, Refusal>>,
}

impl<'a> Pages<'a> {
    pub fn new(config: &'a Config, context: Context) -> Self {
        Self { config, context, browser: None }
    }

    /// Lets the browser start while the servers do.
    pub fn warm_up(&mut self) -> &mut Result<Browser, Refusal> {
        self.browser.take_if(|browser| !browser.as_ref().is_ok_and(Browser::is_alive));
        self.browser.get_or_insert_with(Browser::start)
    }

    /// For each job, in order: its observation, and the redactor that knows its secrets.
    pub async fn run(&mut self, jobs: Vec<PageJob<'_>>) -> Result<Vec<(Observation, Redactor)>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let browser = match self.connect().await {
            Ok(browser) => browser,
            Err(refusal) => {
                let redactor = &self.context.redactor;
                return Ok(vec![(refusal.observation(redactor), redactor.clone()); jobs.len()]);
            }
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let camera = &Camera {
            browser,
            root: &self.context.root,
            turns: Semaphore::new((cores * 2).clamp(2, 8)),
        };
        let folders: Vec<&Path> = jobs.iter().map(|job| job.artifacts).collect();
        let captures = jobs.into_iter().enumerate().map(
            |(index, PageJob { page, site, server_death, .. })| async move {
                let capture = tokio::select! {
                    capture = camera.capture(Trip::of(page, site)) => capture,
                    refusal = server_death => Capture::from(refusal),
                };
                (index, Captured { page, site, capture })
            },
        );
        let mut finished: Vec<_> =
            stream::iter(captures).buffer_unordered(MOST_TABS).collect().await;
        finished.sort_by_key(|(index, _)| *index);
        let mut batch: Vec<Captured> = finished.into_iter().map(|(_, captured)| captured).collect();
        lookalike::refuse_lookalikes(camera, self.config, &mut batch).await;
        let record = |(captured, folder)| {
            let (mut observation, redactor) = record::record(captured, folder, &self.context)?;
            observation.tools.insert("chromium".into(), camera.browser.version.clone());
            Ok((observation, redactor))
        };
        batch.into_iter().zip(folders).map(record).collect()
    }

    async fn connect(&mut self) -> Result<Connected, Refusal> {
        match self.warm_up() {
            Ok(browser) => browser.connect().await,
            Err(refusal) => Err(refusal.clone()),
        }
    }
}
