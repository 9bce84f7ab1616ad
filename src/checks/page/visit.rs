//! One page in one tab: looks at it until it is good, or can't become so.

use std::time::Duration;

use serde_json::json;
use tokio::{
    sync::SemaphorePermit,
    time::{Instant, sleep, timeout_at},
};
use url::Url;

use super::{
    facts::Activity,
    judge::{self, Demands},
    look::{Hitch, Look, look},
    picture::MAX_HEIGHT,
    route::Route,
    settle::{POLL, Patience, settle},
};
use crate::{
    checks::{
        browser::{Tab, Trouble},
        refusal::Refusal,
        site::Site,
        variables::Variables,
    },
    config::{Page, Viewport},
    model::reason,
};

/// For the last look, which starts when the time is up.
pub const GRACE: Duration = Duration::from_secs(5);
/// How long a page that has failed for good gets to show its own account of that.
const AFTER_FAULT: Duration = Duration::from_secs(2);
/// A canvas is drawn on without a sign, so even a silent page is looked at again.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// How long a page with a baseline gets to give the same picture twice.
const LONGEST_ENTRANCE: Duration = Duration::from_secs(3);
const MOST_RETAKES: u32 = 2;

pub struct Visit<'a> {
    pub tab: Tab,
    pub page: &'a Page,
    pub site: &'a Site,
    pub viewport: &'a Viewport,
    pub route: Route,
    pub variables: &'a mut Variables,
    pub deadline: Instant,
    /// Its turn among the pages that load at once. A page that only waits gives that up.
    pub turn: Option<SemaphorePermit<'a>>,
}

/// The last look, and what is wrong with it.
pub struct Sight {
    pub look: Option<Look>,
    pub refusal: Option<Refusal>,
}

impl From<Refusal> for Sight {
    fn from(refusal: Refusal) -> Self {
        Self { look: None, refusal: Some(refusal) }
    }
}

impl<'a> Visit<'a> {
    pub fn patience(&self) -> Patience<'a> {
        Patience::new(self.site, self.page.timeout().0)
    }

    pub async fn settle(&self, patience: Patience<'_>) -> Result<(), Refusal> {
        Ok(timeout_at(self.deadline, settle(&self.tab, patience)).await.unwrap_or(Ok(()))?)
    }

    pub async fn activity(&self) -> Option<Activity> {
        timeout_at(self.deadline, self.tab.ask("activity", json!([]))).await.ok()?.ok()
    }

    /// `is_end` is false for a picture on the way, of which less is demanded.
    pub async fn observe(&mut self, is_end: bool) -> Sight {
        let mut patience = self.patience();
        // A message that a step brought up may be gone when its timer has run.
        if self.route.has_acted && (self.page.has_expectation() || !is_end) {
            patience = patience.without_timers();
        }
        let (mut pause, mut retakes, mut fault_seen) = (POLL * 2, 0, None);
        loop {
            let look = match self.settled_look(patience).await {
                Ok(look) => look,
                Err(refusal) => return refusal.into(),
            };
            let demands = Demands { page: self.page, site: self.site, route: &self.route, is_end };
            let refusal = judge::judge(&look.facts, &demands).err();
            let is_doomed = judge::fault(&look.facts, &demands).is_err();
            let is_worth_waiting = match refusal.as_ref().map(|refusal| refusal.reason) {
                _ if is_doomed
                    && fault_seen.get_or_insert_with(Instant::now).elapsed() > AFTER_FAULT =>
                {
                    false
                }
                Some(reason::BLANK | reason::LOADING | reason::EXPECTATION | reason::TIMEOUT) => {
                    true
                }
                _ if !look.is_steady && retakes < MOST_RETAKES => {
                    retakes += 1;
                    true
                }
                // A part of it is still loading, or an error stands in for data that is on its way.
                None | Some(reason::ERROR_PAGE)
                    if refusal.is_some() || judge::shows_waiting(&look.facts) =>
                {
                    Patience { with_data: patience.with_assets, ..patience }
                        .awaits_requests(&look.facts.traffic)
                }
                _ => false,
            };
            if !is_worth_waiting || Instant::now() >= self.deadline {
                return Sight { look: Some(look), refusal };
            }
            if look.is_steady {
                self.turn = None;
                self.await_change(&look, pause).await;
            } else if retakes == 0 || refusal.is_some() {
                sleep(pause).await;
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn settled_look(&self, patience: Patience<'_>) -> Result<Look, Refusal> {
        self.settle(patience).await?;
        if self.page.full_page {
            let _ =
                timeout_at(self.deadline, self.tab.ask::<()>("scrollThrough", json!([MAX_HEIGHT])))
                    .await;
            self.settle(patience).await?;
        }
        let mut look = self.look(patience).await?;
        // A chart may still be growing on a canvas, which only the pixels tell.
        let limit = (Instant::now() + LONGEST_ENTRANCE).min(self.deadline);
        while self.page.baseline && Instant::now() < limit {
            self.settle(patience).await?;
            let earlier = std::mem::replace(&mut look, self.look(patience).await?);
            if earlier.png == look.png {
                break;
            }
        }
        Ok(look)
    }

    /// A navigation can come at any moment, so a look that it spoils is taken again.
    pub async fn look(&self, patience: Patience<'_>) -> Result<Look, Refusal> {
        let secrets: Vec<&String> = self.variables.secrets().collect();
        loop {
            let is_last = Instant::now() >= self.deadline;
            if is_last && self.tab.traffic().is_navigating() {
                return Err(self.timed_out());
            }
            let limit = self.deadline.max(Instant::now()) + GRACE;
            match timeout_at(limit, look(&self.tab, self.page, self.viewport, &secrets)).await {
                Ok(Ok(look)) if is_last || !look.facts.traffic.is_navigating() => return Ok(look),
                Ok(Err(Hitch::Refused(refusal))) => return Err(refusal),
                Ok(Err(Hitch::Browser(Trouble::Rejected(cause)))) if is_last => {
                    return Err(self.timed_out().with_excerpt(cause));
                }
                Ok(Ok(_) | Err(Hitch::Browser(Trouble::Rejected(_)))) => sleep(POLL).await,
                Ok(Err(Hitch::Browser(trouble))) => return Err(trouble.into()),
                Err(_) => return Err(self.timed_out()),
            }
            self.settle(patience).await?;
        }
    }

    async fn await_change(&self, look: &Look, pause: Duration) {
        let end = (Instant::now() + pause).min(self.deadline);
        while Instant::now() < end && self.tab.traffic().changes == look.facts.traffic.changes {
            sleep(POLL * 2).await;
            if self
                .activity()
                .await
                .is_none_or(|now| now.changes != look.facts.survey.activity.changes)
            {
                return;
            }
        }
    }

    pub fn timed_out(&self) -> Refusal {
        judge::timed_out(&self.tab.traffic(), self.page, self.site)
    }

    /// Where the tab is, once it has a document.
    pub async fn address(&self) -> Option<Url> {
        timeout_at(self.deadline, self.tab.ask::<String>("address", json!([])))
            .await
            .ok()?
            .ok()?
            .parse()
            .ok()
    }
}
