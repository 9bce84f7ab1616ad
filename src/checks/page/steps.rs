//! Does one step of a journey.

use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use super::{settle::POLL, visit::Visit};
use crate::{
    checks::{
        browser::{CdpError, DialogAnswer, Mock, Traffic, input},
        failure::Failure,
        session::StoredItem,
        site,
    },
    config::StepAction,
    model::{Reason, text},
    redact,
};

/// What a function of `script/act.js` returns.
#[derive(Deserialize)]
#[serde(untagged)]
enum ScriptAnswer<T> {
    Done(T),
    NotYet(String),
}

pub enum StepError {
    /// The step could not be done in time, for this reason.
    Stuck(String),
    Failed(Failure),
}

impl<T: Into<Failure>> From<T> for StepError {
    fn from(failure: T) -> Self {
        Self::Failed(failure.into())
    }
}

pub async fn open(visit: &mut Visit<'_>, url: Url, items: &[&StoredItem]) -> Result<(), Failure> {
    match items {
        [] => visit.in_time(visit.tab.navigate(&url)).await?,
        _ => visit.in_time(visit.tab.navigate_with_storage(&url, &items)).await?,
    }
    visit.route.open(url);
    Ok(())
}

/// Lets the last step take effect, and the page's scripts attach their handlers.
pub async fn pause_between_steps(visit: &mut Visit<'_>) -> Result<(), Failure> {
    visit.settle(visit.limits().without_timers()).await?;
    note_address(visit).await;
    Ok(())
}

async fn note_address(visit: &mut Visit<'_>) {
    if let Some(at) = visit.address().await {
        let is_served = visit.tab.traffic().status().is_some_and(|status| status < 400);
        visit.route.pass(&at, is_served);
    }
}

/// Tells the tab how to answer a dialog or a request that is still to come.
pub async fn arrange(visit: &mut Visit<'_>, step: StepAction<'_>) -> Result<(), Failure> {
    match step {
        StepAction::Dialog { accepts, value } => {
            let text = value.map(|value| visit.variables.expand(value)).transpose()?;
            visit.tab.answer_a_dialog(DialogAnswer { accepts, text });
        }
        StepAction::Mock { path, status, body } => {
            let body =
                body.map(|body| body.as_str().map_or_else(|| body.to_string(), str::to_owned));
            let mock = Mock { pattern: path.to_owned(), status, body: body.unwrap_or_default() };
            visit.in_time(visit.tab.mock(mock)).await?;
        }
        _ => {}
    }
    Ok(())
}

pub async fn perform(visit: &mut Visit<'_>, step: StepAction<'_>) -> Result<(), StepError> {
    use StepAction::*;
    match step {
        ExpectText(_) | WaitFor(_) | Dialog { .. } => {}
        // Something is absent only once it has had its time to come.
        ExpectNoText(_) => visit.settle(visit.limits()).await?,
        _ => pause_between_steps(visit).await?,
    }
    match step {
        Goto(path) => {
            let url = visit.site.url(&visit.variables.expand_braced(path)?);
            return Ok(open(visit, url, &[]).await?);
        }
        Reload => return reload(visit).await,
        Scroll(target) => return until_done(visit, "scrollToward", json!([target])).await,
        WaitFor(path) if path.starts_with('/') => return await_path(visit, path).await,
        WaitFor(selector) => return until_done(visit, "awaitVisible", json!([selector])).await,
        WaitGone(selector) => return until_done(visit, "awaitGone", json!([selector])).await,
        ExpectText(texts) => return until_done(visit, "awaitTexts", json!([texts])).await,
        ExpectNoText(texts) => return until_done(visit, "awaitNoTexts", json!([texts])).await,
        ExpectDownload(name) => return await_traffic(visit, |it| lacking_download(it, name)).await,
        Mock { .. } => return Ok(arrange(visit, step).await?),
        Dialog { .. } | Screenshot(_) => return Ok(()),
        Click(selector) | DoubleClick(selector) => {
            let at = until_done(visit, "aim", json!([selector])).await?;
            let times = if matches!(step, Click(_)) { 1 } else { 2 };
            visit.in_time(input::click(&visit.tab, at, times)).await?;
        }
        Hover(selector) => {
            let at = until_done(visit, "aim", json!([selector])).await?;
            visit.in_time(input::move_to(&visit.tab, at)).await?;
        }
        Drag { selector, to } => {
            let (from, to) = until_done(visit, "aimAtBoth", json!([selector, to])).await?;
            visit.in_time(input::drag(&visit.tab, from, to)).await?;
        }
        Fill { selector, value } | Select { selector, value } => {
            let function = if matches!(step, Fill { .. }) { "fillIn" } else { "choose" };
            let value = visit.variables.expand(value)?;
            if redact::is_credential(selector, &value) {
                visit.variables.keep_secret(&value);
            }
            until_done::<()>(visit, function, json!([selector, value])).await?;
        }
        Upload { selector, files } => {
            let files: Vec<PathBuf> =
                files.iter().map(|file| file_to_upload(visit, file)).try_collect()?;
            until_done::<()>(visit, "findFileField", json!([selector])).await?;
            visit.in_time(visit.tab.upload(&files)).await?;
        }
        Press { key, selector } => {
            let hint = "write one such as Enter, Tab, ArrowDown or Control+a";
            let unknown = || Failure::error(Reason::Step, format!("\"{key}\" is not a key"), hint);
            let chord = input::Chord::parse(key).ok_or_else(unknown)?;
            if let Some(selector) = selector {
                until_done::<()>(visit, "focusOn", json!([selector])).await?;
            }
            visit.in_time(input::press(&visit.tab, &chord)).await?;
        }
    }
    visit.route.has_acted = true;
    Ok(())
}

fn file_to_upload(visit: &Visit, file: &str) -> Result<PathBuf, Failure> {
    Some(visit.root.join(file)).filter(|path| path.is_file()).ok_or_else(|| {
        let hint = "give the path of a file, from the folder of harness.toml";
        Failure::error(Reason::Step, format!("there is no file {file} to upload"), hint)
    })
}

/// The command returns before the old document has gone.
async fn reload(visit: &mut Visit<'_>) -> Result<(), StepError> {
    let old = visit.tab.traffic().loader.clone();
    visit.in_time(visit.tab.reload()).await?;
    await_traffic(visit, |it| (it.loader == old).then(|| "the page did not come again".into()))
        .await
}

fn lacking_download(traffic: &Traffic, name: &str) -> Option<String> {
    let all = &traffic.downloads;
    if all.iter().any(|it| it.state == "completed" && text::matches_wildcards(name, &it.name)) {
        return None;
    }
    let seen = all.iter().map(|it| format!("{} ({})", it.name, it.state)).join(", ");
    Some(if all.is_empty() {
        "no download began".into()
    } else {
        format!("the downloads are: {seen}")
    })
}

/// `obstacle` says why the wait is not over yet.
async fn await_traffic(
    visit: &mut Visit<'_>,
    obstacle: impl Fn(&Traffic) -> Option<String>,
) -> Result<(), StepError> {
    loop {
        let Some(why) = obstacle(&visit.tab.traffic()) else { return Ok(()) };
        if Instant::now() >= visit.deadline {
            return Err(StepError::Stuck(why));
        }
        visit.turn = None;
        sleep(POLL).await;
    }
}

/// Calls a function of `script/act.js` until nothing is in its way.
async fn until_done<T: DeserializeOwned>(
    visit: &mut Visit<'_>,
    function: &str,
    args: Value,
) -> Result<T, StepError> {
    let mut obstacle = None;
    while let Ok(answer) = timeout_at(visit.deadline, visit.tab.ask(function, args.clone())).await {
        match answer {
            Ok(ScriptAnswer::Done(found)) => return Ok(found),
            Ok(ScriptAnswer::NotYet(why)) => obstacle = Some(why),
            Err(CdpError::Rejected(why)) => obstacle = obstacle.or(Some(why)),
            Err(error) => return Err(error.into()),
        }
        visit.turn = None;
        sleep(POLL * 2).await;
        note_address(visit).await;
    }
    Err(obstacle.map_or_else(|| visit.timed_out().into(), StepError::Stuck))
}

async fn await_path(visit: &mut Visit<'_>, path: &str) -> Result<(), StepError> {
    let (wanted, mut last) = (visit.site.url(path), None);
    let is_wanted =
        |at: &Url| site::page_key(at) == site::page_key(&wanted) || site::same_place(&wanted, at);
    while Instant::now() < visit.deadline {
        last = visit.address().await.or(last);
        if last.as_ref().is_some_and(is_wanted) {
            note_address(visit).await;
            return Ok(());
        }
        sleep(POLL * 2).await;
    }
    let at = last.ok_or_else(|| visit.timed_out())?;
    Err(StepError::Stuck(format!("the browser is at {}", visit.site.show(&at))))
}
