//! Opens a page and follows its steps.

use super::{
    judge::{self, Moment},
    steps::{StepError, arrange, open, pause_between_steps, perform},
    visit::{JudgedScreenshot, Visit},
};
use crate::{
    checks::{failure::Failure, session::Storage, site},
    config::{Step, StepAction},
    model::{Reason, Status},
    sys::temporary::TemporaryFolder,
};

/// Gives each picture with the name of its step. The one that ends the journey has no name.
pub async fn travel<'s>(
    visit: &mut Visit<'_>,
    storage: &Storage,
    steps: &'s [Step],
) -> Vec<(Option<&'s str>, JudgedScreenshot)> {
    let actions: Vec<StepAction> = steps.iter().filter_map(Step::action).collect();
    let (destination, mut taken) = (visit.route.opened.clone(), Vec::new());
    // The arrangements that lead the steps hold for the first load too.
    let leading = actions.iter().take_while(|action| action.is_arrangement()).count();
    let starts_elsewhere = matches!(actions.get(leading), Some(StepAction::Goto(_)));
    let journey = async {
        let _downloads = accept_downloads(visit, &actions).await?;
        for &action in &actions[..leading] {
            arrange(visit, action).await?;
        }
        enter(visit, storage).await?;
        for (index, &action) in actions.iter().enumerate().skip(leading) {
            if index == leading && starts_elsewhere {
                // What `path` showed before a login is not the page that is checked.
                pause_between_steps(visit).await?;
                visit.tab.traffic().clear_faults();
            }
            // A dialog holds the page up at once, so its answer is ready a step early.
            for &answer in
                actions[index + 1..].iter().take_while(|it| is_dialog(it) && !is_dialog(&action))
            {
                arrange(visit, answer).await?;
            }
            if let StepAction::Screenshot(name) = action {
                taken.push((Some(name), visit.observe(Moment::OnTheWay).await));
            } else if let Err(error) = perform(visit, action).await {
                taken.push((None, explain(visit, error, index + 1, action).await));
            }
            if taken.last().is_some_and(|(_, judged)| judged.result.is_err()) {
                return Ok(());
            }
        }
        // Steps that began at a login page were the way to `path`.
        if starts_elsewhere && visit.route.has_acted {
            pause_between_steps(visit).await?;
            if visit.route.unreached() == Some(&destination) {
                open(visit, destination, &[]).await?;
            }
        }
        taken.push((None, visit.observe(Moment::End).await));
        Ok::<_, Failure>(())
    };
    if let Err(failure) = journey.await {
        taken.push((None, failure.into()));
    }
    taken
}

fn is_dialog(action: &StepAction) -> bool {
    matches!(action, StepAction::Dialog { .. })
}

/// Only a journey that expects a download gets one. The folder goes when the journey ends.
async fn accept_downloads(
    visit: &Visit<'_>,
    actions: &[StepAction<'_>],
) -> Result<Option<TemporaryFolder>, Failure> {
    if !actions.iter().any(|action| matches!(action, StepAction::ExpectDownload(_))) {
        return Ok(None);
    }
    let folder = TemporaryFolder::new("downloads").map_err(|cause| {
        let hint = "set TMPDIR to a folder that this user can write";
        Failure::error(
            Reason::Browser,
            format!("cannot make a folder for downloads: {cause}"),
            hint,
        )
    })?;
    visit.in_time(visit.tab.download_into(folder.path())).await?;
    Ok(Some(folder))
}

async fn enter(visit: &mut Visit<'_>, storage: &Storage) -> Result<(), Failure> {
    let base = &visit.site.base;
    if base.scheme() == "https" && site::is_loopback(base) {
        visit.tab.accept_any_certificate().await?;
    }
    let cookies = storage.cookies_for_browser(visit.site);
    if !cookies.is_empty() {
        visit.tab.set_cookies(cookies).await?;
    }
    open(visit, visit.route.opened.clone(), &storage.items(&visit.route.opened)).await
}

async fn explain(
    visit: &Visit<'_>,
    error: StepError,
    number: usize,
    action: StepAction<'_>,
) -> JudgedScreenshot {
    let why = match error {
        StepError::Failed(failure) => return failure.into(),
        StepError::Stuck(why) => why,
    };
    let screenshot = visit.screenshot(visit.limits()).await.ok();
    let expected = visit.expectations(Moment::OnTheWay);
    let cause = screenshot.as_ref().and_then(|it| judge::check_page(&it.facts, &expected).err());
    let failure = match cause {
        // The page that the steps were written for never came.
        Some(cause) if !visit.route.has_acted && cause.status == Status::Fallback => cause,
        cause => {
            let limit = visit.page.timeout();
            let detail =
                format!("step {number} ({action}) could not be done within {limit}: {why}");
            let hint = "look at the picture, then correct the step or the page";
            let excerpt = cause.map(|cause| cause.detail).unwrap_or_default();
            Failure::fail(Reason::Step, detail, hint).with_excerpt(excerpt)
        }
    };
    let Some(shot) = screenshot else { return failure.into() };
    JudgedScreenshot { screenshot: Some(visit.with_outline(shot).await), result: Err(failure) }
}
