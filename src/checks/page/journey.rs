//! Opens a page and follows its steps.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use super::{
    judge::{self, Demands},
    settle::POLL,
    storage::Storage,
    visit::{Sight, Visit},
};
use crate::{
    checks::{
        browser::{Chord, Trouble},
        refusal::Refusal,
        site::{self, Site},
    },
    config::{Action, Step},
    model::{Status, reason},
};

/// What a function of `script/act.js` returns.
#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Done,
    Point { x: f64, y: f64 },
    NotYet(String),
}

enum Stop {
    /// Why the step could not be done.
    Stuck(String),
    Refused(Refusal),
}

impl<T: Into<Refusal>> From<T> for Stop {
    fn from(refusal: T) -> Self {
        Self::Refused(refusal.into())
    }
}

impl Visit<'_> {
    /// Each picture with the name of its step. The last is the one that ends the journey.
    pub async fn travel<'s>(
        &mut self,
        storage: &Storage,
        steps: &'s [Step],
    ) -> Vec<(Option<&'s str>, Sight)> {
        let actions: Vec<Action> = steps.iter().filter_map(Step::action).collect();
        let destination = self.route.opened.clone();
        let starts_elsewhere = matches!(actions.first(), Some(Action::Goto(_)));
        let mut sights = Vec::new();
        if let Err(refusal) = self.enter(storage).await {
            return vec![(None, refusal.into())];
        }
        for (index, &action) in actions.iter().enumerate() {
            let stop = match action {
                Action::Screenshot(name) => {
                    let sight = self.observe(false).await;
                    let is_refused = sight.refusal.is_some();
                    sights.push((Some(name), sight));
                    if is_refused {
                        return sights;
                    }
                    continue;
                }
                _ => self.perform(action, index == 0).await.err(),
            };
            if let Some(stop) = stop {
                sights.push((None, self.explain(stop, index + 1, action).await));
                return sights;
            }
        }
        // Steps that began at a login page were the way to `path`.
        if starts_elsewhere && self.route.has_acted {
            let returned = async {
                self.pause_between_steps().await?;
                if self.route.unreached() == Some(&destination) {
                    self.open(destination, None).await
                } else {
                    Ok(())
                }
            };
            if let Err(refusal) = returned.await {
                sights.push((None, refusal.into()));
                return sights;
            }
        }
        sights.push((None, self.observe(true).await));
        sights
    }

    async fn enter(&mut self, storage: &Storage) -> Result<(), Refusal> {
        let base = &self.site.base;
        if base.scheme() == "https" && site::is_loopback(base) {
            self.tab.accept_any_certificate().await?;
        }
        let cookies = storage.cookies(base);
        if !cookies.is_empty() {
            self.tab.set_cookies(cookies).await?;
        }
        self.open(self.route.opened.clone(), Some(storage)).await
    }

    async fn open(&mut self, url: Url, storage: Option<&Storage>) -> Result<(), Refusal> {
        let items = storage.map(|storage| storage.items(&url)).unwrap_or_default();
        let navigate = async {
            if items.is_empty() {
                self.tab.navigate(&url).await
            } else {
                self.tab.navigate_with_storage(&url, &items).await
            }
        };
        timeout_at(self.deadline, navigate).await.map_err(|_| self.timed_out())??;
        self.route.open(url);
        Ok(())
    }

    /// Lets the last step take effect, and the page's scripts attach their handlers.
    async fn pause_between_steps(&mut self) -> Result<(), Refusal> {
        self.settle(self.patience().without_timers()).await?;
        self.note_place().await;
        Ok(())
    }

    async fn note_place(&mut self) {
        if let Some(at) = self.address().await {
            let status = self.tab.traffic().document().and_then(|document| document.status);
            self.route.pass(&at, status.is_some_and(|status| status < 400));
        }
    }

    async fn perform(&mut self, action: Action<'_>, is_first: bool) -> Result<(), Stop> {
        if !matches!(action, Action::ExpectText(_) | Action::WaitFor(_)) {
            self.pause_between_steps().await?;
        }
        match action {
            Action::Goto(path) => {
                if is_first {
                    self.tab.traffic().clear_faults();
                }
                let url = self.site.url(&self.variables.expand_braced(path)?);
                return Ok(self.open(url, None).await?);
            }
            Action::WaitFor(path) if path.starts_with('/') => return self.await_path(path).await,
            Action::WaitFor(selector) => {
                return self.until_done("awaitVisible", json!([selector])).await;
            }
            Action::ExpectText(texts) => {
                return self.until_done("awaitTexts", json!([texts])).await;
            }
            Action::Screenshot(_) => return Ok(()),
            Action::Click(selector) => self.until_done("aim", json!([selector])).await?,
            Action::Fill { selector, value } | Action::Select { selector, value } => {
                let function =
                    if matches!(action, Action::Fill { .. }) { "fillIn" } else { "choose" };
                let value = self.variables.expand(value)?;
                self.until_done(function, json!([selector, value])).await?;
            }
            Action::Press { key, selector } => {
                let chord = Chord::parse(key).ok_or_else(|| {
                    Refusal::error(
                        reason::STEP,
                        format!("\"{key}\" is not a key"),
                        "write one such as Enter, Tab, ArrowDown or Control+a",
                    )
                })?;
                if let Some(selector) = selector {
                    self.until_done("focusOn", json!([selector])).await?;
                }
                timeout_at(self.deadline, self.tab.press(&chord))
                    .await
                    .map_err(|_| self.timed_out())??;
            }
        }
        self.route.has_acted = true;
        Ok(())
    }

    async fn until_done(&mut self, function: &str, arguments: Value) -> Result<(), Stop> {
        let mut obstacle = None;
        loop {
            match timeout_at(self.deadline, self.tab.ask(function, arguments.clone())).await {
                Ok(Ok(Answer::Done)) => return Ok(()),
                Ok(Ok(Answer::Point { x, y })) => {
                    return Ok(timeout_at(self.deadline, self.tab.click(x, y))
                        .await
                        .map_err(|_| self.timed_out())??);
                }
                Ok(Ok(Answer::NotYet(why))) => obstacle = Some(why),
                Ok(Err(Trouble::Rejected(why))) => drop(obstacle.get_or_insert(why)),
                Ok(Err(trouble)) => return Err(trouble.into()),
                Err(_) => return Err(obstacle.map_or_else(|| self.timed_out().into(), Stop::Stuck)),
            }
            self.turn = None;
            sleep(POLL * 2).await;
            self.note_place().await;
        }
    }

    async fn await_path(&mut self, path: &str) -> Result<(), Stop> {
        let wanted = self.site.url(path);
        let mut last = None;
        while Instant::now() < self.deadline {
            last = self.address().await.or(last);
            if last.as_ref().is_some_and(|at| {
                Site::place(at) == Site::place(&wanted) || site::same_place(&wanted, at)
            }) {
                self.note_place().await;
                return Ok(());
            }
            sleep(POLL * 2).await;
        }
        Err(last.map_or_else(
            || self.timed_out().into(),
            |at| Stop::Stuck(format!("the browser is at {}", self.site.show(&at))),
        ))
    }

    async fn explain(&mut self, stop: Stop, number: usize, action: Action<'_>) -> Sight {
        let why = match stop {
            Stop::Refused(refusal) => return refusal.into(),
            Stop::Stuck(why) => why,
        };
        let look = self.look(self.patience()).await.ok();
        let demands =
            Demands { page: self.page, site: self.site, route: &self.route, is_end: false };
        let cause = look.as_ref().and_then(|look| judge::judge(&look.facts, &demands).err());
        let refusal = match cause {
            // The page that the steps were written for never came.
            Some(cause) if !self.route.has_acted && cause.status == Status::Fallback => cause,
            cause => Refusal::fail(
                reason::STEP,
                format!(
                    "step {number} ({action}) could not be done within {}: {why}",
                    self.page.timeout()
                ),
                "look at the picture, then correct the step or the page",
            )
            .with_excerpt(cause.map(|cause| cause.detail).unwrap_or_default()),
        };
        Sight { look, refusal: Some(refusal) }
    }
}
