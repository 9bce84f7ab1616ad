//! Waits for as long as a page says that more is coming, and no longer.

use std::time::{Duration, Instant};

use serde_json::json;

use super::facts::Activity;
use crate::checks::{
    browser::{Exchange, Tab, Traffic, Trouble},
    site::Site,
};

/// After this long, a request is taken for a long poll and timers for clocks.
const PATIENCE: Duration = Duration::from_millis(2500);
/// After this long, changes to the DOM are taken for an animation.
const PATIENCE_WITH_CHANGES: Duration = Duration::from_millis(800);
pub const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct Patience<'a> {
    pub site: &'a Site,
    /// For the project's own scripts, styles, fonts and images.
    pub with_assets: Duration,
    pub with_data: Duration,
    pub with_timers: Duration,
}

impl<'a> Patience<'a> {
    pub fn new(site: &'a Site, timeout: Duration) -> Self {
        let usual = PATIENCE.min(timeout / 2);
        Self { site, with_assets: timeout / 2, with_data: usual, with_timers: usual }
    }

    pub fn without_timers(self) -> Self {
        Self { with_timers: Duration::ZERO, ..self }
    }

    pub fn awaits_requests(&self, traffic: &Traffic) -> bool {
        traffic
            .exchanges
            .values()
            .any(|exchange| exchange.is_open && self.awaits(exchange, traffic))
    }

    fn awaits(&self, exchange: &Exchange, traffic: &Traffic) -> bool {
        let age = exchange.started.elapsed();
        match &*exchange.kind {
            "Fetch" | "XHR" => {
                let is_poll = |earlier: &Exchange| {
                    !earlier.is_open
                        && earlier.method == exchange.method
                        && earlier.url == exchange.url
                };
                age < self.with_data
                    && traffic.exchanges.values().filter(|earlier| is_poll(earlier)).count() < 2
            }
            "Document" | "Script" | "Stylesheet" | "Font" | "Image" => {
                age < if self.site.owns(&exchange.url) { self.with_assets } else { self.with_data }
            }
            _ => false,
        }
    }
}

/// Does not complete while the document is still arriving.
pub async fn settle(tab: &Tab, patience: Patience<'_>) -> Result<(), Trouble> {
    let mut parsed: Option<(String, Instant)> = None;
    loop {
        let before = {
            let traffic = tab.traffic();
            if traffic.is_navigating() {
                None
            } else if traffic.unreachable.is_some() || traffic.loader.is_empty() {
                return Ok(());
            } else {
                Some(traffic.changes)
            }
        };
        let activity = match before {
            None => Activity::default(),
            Some(_) => match tab.ask("pulse", json!([])).await {
                Err(Trouble::Rejected(_)) => Activity::default(),
                answer => answer?,
            },
        };
        let (loader, has_news, is_fetching) = {
            let traffic = tab.traffic();
            (
                traffic.loader.clone(),
                Some(traffic.changes) != before,
                traffic.is_navigating() || patience.awaits_requests(&traffic),
            )
        };
        if activity.parsed {
            parsed.take_if(|(known, _)| *known != loader);
            let waited = parsed.get_or_insert_with(|| (loader, Instant::now())).1.elapsed();
            let is_busy = (is_fetching && waited < patience.with_assets)
                || (activity.has_timers && waited < patience.with_timers)
                || (activity.is_leaving && waited < patience.with_assets);
            if !is_busy {
                // What has just arrived gets a frame in which to show.
                if !(activity.is_changing || has_news) || waited > PATIENCE_WITH_CHANGES {
                    return Ok(());
                }
                continue;
            }
        }
        tokio::time::sleep(POLL).await;
    }
}
