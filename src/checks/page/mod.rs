//! Captures pages in one browser, several at once, and judges each picture.

pub mod baseline;
mod capture;
mod compare;
mod facts;
mod journey;
mod judge;
mod lookalike;
mod picture;
mod record;
mod route;
mod screenshot;
mod settle;
mod shown_text;
mod steps;
mod visit;

use std::path::Path;

use capture::{Capture, CaptureRequest, Capturer};
use futures::{StreamExt, future::LocalBoxFuture, stream};
use tokio::sync::Semaphore;

use super::{
    attempt::Attempt, browser::Browser, context::Context, failure::Failure, session::Sessions,
    site::Site,
};
use crate::{
    config::{Config, Page},
    model::Result,
};

/// So many tabs are open at once, counting those that only wait.
const MOST_TABS: usize = 16;

pub(super) struct PageJob<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    pub artifacts: &'a Path,
    /// This completes when one of the page's servers has died.
    pub server_death: LocalBoxFuture<'a, Failure>,
}

pub(super) struct Pages<'a> {
    config: &'a Config,
    browser: Option<Result<Browser, Failure>>,
}

impl<'a> Pages<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, browser: None }
    }

    /// Lets the browser start while the servers do.
    pub fn warm_up(&mut self) -> &mut Result<Browser, Failure> {
        self.browser.take_if(|browser| !browser.as_ref().is_ok_and(Browser::is_alive));
        self.browser.get_or_insert_with(Browser::start)
    }

    /// Gives an attempt for each job, in order.
    pub async fn run(
        &mut self,
        jobs: Vec<PageJob<'_>>,
        sessions: &Sessions,
        context: &Context,
    ) -> Result<Vec<Attempt>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let config = self.config;
        let connected = match self.warm_up() {
            Ok(browser) => browser.connect().await,
            Err(failure) => Err(failure.clone()),
        };
        let failed =
            |failure: &Failure| Attempt::new(Err(failure.clone()), context.redactor.clone());
        let browser = match connected {
            Ok(browser) => browser,
            Err(failure) => return Ok(jobs.iter().map(|_| failed(&failure)).collect()),
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let turns = Semaphore::new((cores * 2).clamp(2, 8));
        let capturer =
            Capturer { browser, config, context, sessions, turns, spare_tabs: Default::default() };
        let folders: Vec<&Path> = jobs.iter().map(|job| job.artifacts).collect();
        let captures = stream::iter(jobs).enumerate().map(async |(index, job)| {
            let request = CaptureRequest::of(job.page, job.site);
            tokio::select! {
                capture = capturer.capture(&request) => (index, capture),
                death = job.server_death => (index, capturer.empty(&request, Err(death))),
            }
        });
        // They finish in any order, so that a slow page holds up no other.
        let mut finished: Vec<_> = captures.buffer_unordered(MOST_TABS).collect().await;
        finished.sort_by_key(|(index, _)| *index);
        let mut batch: Vec<Capture> = finished.into_iter().map(|(_, capture)| capture).collect();
        lookalike::fail_lookalikes(&capturer, &mut batch).await;
        let record = |(capture, folder)| {
            let mut attempt = record::record(capture, folder, context)?;
            attempt.measured.tools.insert("chromium".into(), capturer.browser.version.clone());
            Ok(attempt)
        };
        batch.into_iter().zip(folders).map(record).collect()
    }
}
