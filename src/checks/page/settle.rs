//! Waits for as long as a page says that more is coming, and no longer.

use std::time::{Duration, Instant};

use serde_json::json;

use super::facts::Activity;
use crate::checks::{
    browser::{CdpError, Exchange, Tab, Traffic},
    site::Site,
};

/// After this long, a request is taken for a long poll and timers for clocks.
const USUAL_WAIT: Duration = Duration::from_millis(2500);
/// After this long, changes to the DOM are taken for an animation.
const LONGEST_CHANGES: Duration = Duration::from_millis(800);
pub const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct WaitLimits<'a> {
    pub site: &'a Site,
    /// The assets are the project's own scripts, styles, fonts and images.
    pub for_assets: Duration,
    pub for_data: Duration,
    pub for_timers: Duration,
}

impl<'a> WaitLimits<'a> {
    pub fn new(site: &'a Site, timeout: Duration) -> Self {
        let usual = USUAL_WAIT.min(timeout / 2);
        Self { site, for_assets: timeout / 2, for_data: usual, for_timers: usual }
    }

    pub fn without_timers(self) -> Self {
        Self { for_timers: Duration::ZERO, ..self }
    }

    pub fn awaits_requests(&self, traffic: &Traffic) -> bool {
        traffic.exchanges.values().any(|it| it.is_open && self.awaits(it, traffic))
    }

    fn awaits(&self, exchange: &Exchange, traffic: &Traffic) -> bool {
        let age = exchange.started.elapsed();
        match &*exchange.kind {
            "Fetch" | "XHR" => {
                // A request that has already been answered twice is a poll.
                let is_same =
                    |it: &&Exchange| it.method == exchange.method && it.url == exchange.url;
                let answered = traffic.exchanges.values().filter(|it| !it.is_open).filter(is_same);
                age < self.for_data && answered.count() < 2
            }
            "Document" | "Script" | "Stylesheet" | "Font" | "Image" => {
                age < if self.site.owns(&exchange.url) { self.for_assets } else { self.for_data }
            }
            _ => false,
        }
    }
}

/// Does not complete while the document is still arriving.
pub async fn settle(tab: &Tab, limits: WaitLimits<'_>) -> Result<(), CdpError> {
    let mut parsed: Option<(String, Instant)> = None;
    loop {
        let (before, is_navigating) = match &*tab.traffic() {
            traffic if !traffic.is_navigating() && !traffic.has_document() => return Ok(()),
            traffic => (traffic.changes, traffic.is_navigating()),
        };
        let answer = if is_navigating { None } else { Some(tab.ask("pulse", json!([])).await) };
        let activity = match answer {
            None | Some(Err(CdpError::Rejected(_))) => Activity::default(),
            Some(answer) => answer?,
        };
        let (loader, has_news, is_fetching) = {
            let traffic = tab.traffic();
            let is_fetching = traffic.is_navigating() || limits.awaits_requests(&traffic);
            (traffic.loader.clone(), traffic.changes != before, is_fetching)
        };
        if activity.parsed {
            parsed.take_if(|(known, _)| *known != loader);
            let waited = parsed.get_or_insert_with(|| (loader, Instant::now())).1.elapsed();
            let is_busy = ((is_fetching || activity.is_leaving) && waited < limits.for_assets)
                || (activity.has_timers && waited < limits.for_timers)
                || (activity.is_working && waited < limits.for_data);
            if !is_busy {
                // What has just arrived gets a frame in which to show.
                if !(activity.is_changing || has_news) || waited > LONGEST_CHANGES {
                    return Ok(());
                }
                continue;
            }
        }
        tokio::time::sleep(POLL).await;
    }
}
