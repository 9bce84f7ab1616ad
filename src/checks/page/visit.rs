//! One page in one tab: takes screenshots of it until it is good, or can't become so.

use std::{path::Path, time::Duration};

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::{
    sync::SemaphorePermit,
    time::{Instant, sleep, timeout, timeout_at},
};
use url::Url;

use super::{
    facts::{Activity, PageFacts},
    judge::{self, Expectations, Moment},
    picture::MAX_HEIGHT,
    route::Route,
    screenshot::{self, CaptureError, Screenshot},
    settle::{POLL, WaitLimits, settle},
};
use crate::{
    checks::{
        browser::{self, CdpError, Tab},
        failure::Failure,
        session::Storage,
        site::Site,
        variables::Variables,
    },
    config::{Page, Viewport},
    model::{Reason, WarningId},
};

/// The last screenshot starts when the time is up, and may take this long.
pub const GRACE: Duration = Duration::from_secs(5);
/// How long a page that has failed for good gets to show its own account of that.
const AFTER_FAULT: Duration = Duration::from_secs(2);
/// A canvas is drawn on without a sign, so even a silent page is looked at again.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// How long a page with a baseline gets to give the same picture twice.
const LONGEST_ENTRANCE: Duration = Duration::from_secs(3);
const MOST_RETAKES: u32 = 2;
/// The browser takes seconds over the accessibility tree of a larger document.
const MOST_OUTLINED_ELEMENTS: usize = 10_000;

pub struct Visit<'a> {
    pub tab: Tab,
    pub page: &'a Page,
    pub site: &'a Site,
    pub viewport: &'a Viewport,
    pub route: Route,
    pub variables: &'a mut Variables,
    /// The files of its steps are found from here.
    pub root: &'a Path,
    /// Whether it takes part in a session, so that what it stores is secret.
    pub is_in_session: bool,
    pub deadline: Instant,
    /// This is its turn among the pages that load at once. A page that only waits gives it up.
    pub turn: Option<SemaphorePermit<'a>>,
}

pub struct JudgedScreenshot {
    pub screenshot: Option<Screenshot>,
    pub result: Result<(), Failure>,
}

impl From<Failure> for JudgedScreenshot {
    fn from(failure: Failure) -> Self {
        Self { screenshot: None, result: Err(failure) }
    }
}

impl<'a> Visit<'a> {
    pub fn limits(&self) -> WaitLimits<'a> {
        WaitLimits::new(self.site, self.page.timeout().0)
    }

    pub fn expectations(&self, moment: Moment) -> Expectations<'_> {
        Expectations { page: self.page, site: self.site, route: &self.route, moment }
    }

    pub async fn settle(&self, limits: WaitLimits<'_>) -> Result<(), Failure> {
        Ok(timeout_at(self.deadline, settle(&self.tab, limits)).await.unwrap_or(Ok(()))?)
    }

    /// Judges one screenshot after another, for as long as waiting may change the result.
    pub async fn observe(&mut self, moment: Moment) -> JudgedScreenshot {
        use Reason::{Blank, Covered, ErrorPage, Expectation, Loading, SignIn, Timeout};
        let mut limits = self.limits();
        // A message that a step brought up may be gone when its timer has run.
        if self.route.has_acted && (self.page.has_expectation() || moment == Moment::OnTheWay) {
            limits = limits.without_timers();
        }
        let (mut pause, mut retakes, mut fault_seen) = (POLL * 2, 0, None);
        loop {
            let shot = match self.settled_screenshot(limits).await {
                Ok(shot) => shot,
                Err(failure) => return failure.into(),
            };
            let (facts, expected) = (&shot.facts, self.expectations(moment));
            let result = judge::check_page(facts, &expected);
            // No wait takes back an exception or a broken resource.
            let is_lost = judge::check_faults(facts, &expected).is_err()
                && fault_seen.get_or_insert_with(Instant::now).elapsed() > AFTER_FAULT;
            let for_slow_data = WaitLimits { for_data: limits.for_assets, ..limits };
            let is_worth_waiting = match result.as_ref().map_err(|failure| &failure.reason) {
                _ if is_lost => false,
                // The content may still come.
                Err(Blank | Loading | Expectation | Timeout) => true,
                Err(SignIn) if self.page.has_expectation() => true,
                // The facts and the pixels may be of different moments.
                _ if !shot.is_steady && retakes < MOST_RETAKES => {
                    retakes += 1;
                    true
                }
                // An error or a dialog stands in for data that is on its way, or a part is loading.
                Err(ErrorPage | Covered | SignIn) => for_slow_data.awaits_requests(&facts.traffic),
                Ok(()) => {
                    (judge::shows_waiting(facts) || self.page.forbids(&WarningId::Pending))
                        && for_slow_data.awaits_requests(&facts.traffic)
                }
                Err(_) => false,
            };
            if !is_worth_waiting || Instant::now() >= self.deadline {
                return JudgedScreenshot {
                    screenshot: Some(self.with_outline(shot).await),
                    result,
                };
            }
            // A good picture that was only unsteady is taken again at once.
            if shot.is_steady {
                self.turn = None;
                self.await_change(facts, pause).await;
            } else if retakes == 0 || result.is_err() {
                sleep(pause).await;
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// An outline is no part of the verdict, so a picture does without one that can't be had.
    pub async fn with_outline(&self, mut shot: Screenshot) -> Screenshot {
        shot.outline = match shot.facts.survey.size {
            0 => None,
            1..=MOST_OUTLINED_ELEMENTS => {
                timeout(GRACE, browser::outline(&self.tab)).await.ok().and_then(Result::ok)
            }
            size => Some(format!(
                "[left out: the page has {size} elements, and the limit is {MOST_OUTLINED_ELEMENTS}]\n"
            )),
        };
        shot
    }

    async fn settled_screenshot(&self, limits: WaitLimits<'_>) -> Result<Screenshot, Failure> {
        self.settle(limits).await?;
        if self.page.full_page {
            self.ask::<()>("scrollThrough", json!([MAX_HEIGHT])).await;
            self.settle(limits).await?;
        }
        let mut shot = self.screenshot(limits).await?;
        // A chart may still be growing on a canvas, which only the pixels tell.
        let end = (Instant::now() + LONGEST_ENTRANCE).min(self.deadline);
        while self.page.baseline && Instant::now() < end {
            self.settle(limits).await?;
            let earlier = std::mem::replace(&mut shot, self.screenshot(limits).await?);
            if earlier.png == shot.png {
                break;
            }
        }
        Ok(shot)
    }

    /// A navigation can come at any moment, so a screenshot that it spoils is taken again.
    pub async fn screenshot(&self, limits: WaitLimits<'_>) -> Result<Screenshot, Failure> {
        loop {
            let stored = self.session_after(&Storage::default()).await.ok().flatten();
            let of_session = stored.map(|storage| storage.secrets()).unwrap_or_default();
            let asked = self.tab.traffic().exchanges.values().map(|it| &it.url).join("\n");
            let redactor = self.variables.masking().with_secrets(of_session);
            let redactor = redactor.with_credentials_in(&asked);
            let is_last = Instant::now() >= self.deadline;
            if is_last && self.tab.traffic().is_navigating() {
                return Err(self.timed_out());
            }
            let end = self.deadline.max(Instant::now()) + GRACE;
            let taking = screenshot::take(&self.tab, self.page, self.viewport, &redactor);
            match timeout_at(end, taking).await.map_err(|_| self.timed_out())? {
                Ok(shot) if is_last || !shot.facts.traffic.is_navigating() => return Ok(shot),
                Err(CaptureError::Browser(CdpError::Rejected(cause))) if is_last => {
                    return Err(self.timed_out().with_excerpt(cause));
                }
                Ok(_) | Err(CaptureError::Browser(CdpError::Rejected(_))) => sleep(POLL).await,
                Err(CaptureError::Browser(error)) => return Err(error.into()),
                Err(CaptureError::Failed(failure)) => return Err(failure),
            }
            self.settle(limits).await?;
        }
    }

    /// Gives the cookies and storage that the tab holds now, if it takes part in a session.
    pub async fn session_after(&self, start: &Storage) -> Result<Option<Storage>, Failure> {
        if !self.is_in_session {
            return Ok(None);
        }
        let end = Instant::now() + GRACE;
        loop {
            match timeout_at(end, start.after_visit(&self.tab)).await {
                Ok(Ok(storage)) => return Ok(Some(storage)),
                Ok(Err(CdpError::Rejected(_))) if Instant::now() < end => sleep(POLL).await,
                Ok(Err(error)) => return Err(error.into()),
                Err(_) => return Err(self.timed_out()),
            }
        }
    }

    async fn await_change(&self, seen: &PageFacts, pause: Duration) {
        let end = (Instant::now() + pause).min(self.deadline);
        while Instant::now() < end && self.tab.traffic().changes == seen.traffic.changes {
            sleep(POLL * 2).await;
            let now = self.ask::<Activity>("activity", json!([])).await;
            if now.is_none_or(|now| now.changes != seen.survey.activity.changes) {
                return;
            }
        }
    }

    pub fn timed_out(&self) -> Failure {
        judge::timed_out(&self.tab.traffic(), self.page, self.site)
    }

    /// Awaits a command of the tab's until the deadline.
    pub async fn in_time(
        &self,
        call: impl Future<Output = Result<(), CdpError>>,
    ) -> Result<(), Failure> {
        Ok(timeout_at(self.deadline, call).await.map_err(|_| self.timed_out())??)
    }

    /// Tells where the tab is, once it has a document.
    pub async fn address(&self) -> Option<Url> {
        self.ask::<String>("address", json!([])).await?.parse().ok()
    }

    async fn ask<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Option<T> {
        timeout_at(self.deadline, self.tab.ask(function, arguments)).await.ok()?.ok()
    }
}
