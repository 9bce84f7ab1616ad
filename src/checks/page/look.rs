//! Takes one picture, with the facts of the same moment.

use serde_json::{Value, json};

use super::{
    facts::{Activity, Facts, Kind, Rect, Survey},
    picture::{MAX_HEIGHT, MAX_MEGAPIXELS, Picture},
};
use crate::{
    checks::{
        browser::{Tab, Trouble},
        refusal::{Refusal, TOO_LARGE},
    },
    config::{Page, Viewport},
    model::reason,
};

pub struct Look {
    pub facts: Facts,
    /// With its masks painted.
    pub png: Vec<u8>,
    /// The hash of the picture without masks.
    pub fingerprint: String,
    /// Nothing changed while the picture was taken.
    pub is_steady: bool,
}

pub enum Hitch {
    Browser(Trouble),
    Refused(Refusal),
}

impl From<Trouble> for Hitch {
    fn from(trouble: Trouble) -> Self {
        Self::Browser(trouble)
    }
}

pub async fn look(
    tab: &Tab,
    page: &Page,
    viewport: &Viewport,
    secrets: &[&String],
) -> Result<Look, Hitch> {
    let window = Rect { x: 0.0, y: 0.0, w: viewport.width.into(), h: viewport.height.into() };
    let before = tab.traffic().changes;
    let has_document = {
        let traffic = tab.traffic();
        traffic.unreachable.is_none() && !traffic.loader.is_empty()
    };
    let wanted = json!([{
        "fullPage": page.full_page,
        "texts": page.expect_text,
        "selectors": page.expect_selector,
        "masks": page.mask,
        "secrets": secrets,
    }]);
    let survey = if has_document { survey(tab, &wanted, window).await? } else { Survey::default() };
    if let Some(selector) = &survey.bad_selector {
        let detail = format!("\"{selector}\" is not a selector");
        return Err(Hitch::Refused(Refusal::error("selector", detail, "write CSS, or text=Words")));
    }
    let whole = page.full_page && survey.height > window.h;
    let size = whole
        .then(|| within_limits(viewport.width, survey.height.ceil() as u32))
        .transpose()
        .map_err(Hitch::Refused)?;
    let png = tab.screenshot(size).await?;
    let after: Activity =
        if has_document { tab.ask("activity", json!([])).await? } else { survey.activity };
    let traffic = tab.traffic().clone();
    let is_steady = after.changes == survey.activity.changes && traffic.changes == before;
    let facts = Facts { traffic, survey, window, ink: None };
    let developed = tokio::task::spawn_blocking(move || develop(facts, png, is_steady)).await;
    developed.expect("reading a picture does not panic")
}

async fn survey(tab: &Tab, wanted: &Value, window: Rect) -> Result<Survey, Trouble> {
    let mut survey: Survey = tab.ask("survey", wanted.clone()).await?;
    if survey.things.iter().any(|thing| thing.kind == Kind::Surface) {
        let frames = tab.traffic().foreign_frames.clone();
        for (context, frame) in frames {
            // One that can't be read is judged by its pixels.
            if let Ok(origin) = tab.frame_origin(&frame).await
                && let Ok(inside) = tab.ask_in(Some(context), "survey", wanted.clone()).await
            {
                survey.include(inside, origin, window);
            }
        }
    }
    Ok(survey)
}

fn within_limits(width: u32, height: u32) -> Result<(u32, u32), Refusal> {
    let limit = MAX_HEIGHT.min(MAX_MEGAPIXELS * 1_000_000 / width);
    if height <= limit {
        return Ok((width, height));
    }
    let detail = format!(
        "the page is {height} pixels high, and the limit for `full_page` at this width is {limit}"
    );
    Err(Refusal::error(
        TOO_LARGE,
        detail,
        "remove `full_page`; `expect_text` finds text at any height",
    ))
}

fn develop(mut facts: Facts, mut png: Vec<u8>, is_steady: bool) -> Result<Look, Hitch> {
    let mut picture =
        Picture::decode(&png).map_err(|cause| Trouble::Rejected(cause.to_string()))?;
    let fingerprint = blake3::hash(picture.0.as_raw()).to_string();
    picture.confirm(&mut facts.survey);
    if facts.survey.passages.is_empty() {
        facts.ink = picture.ink();
    }
    if !facts.survey.masks.is_empty() {
        facts.survey.masks.iter().for_each(|rect| picture.paint_over(*rect));
        if facts.survey.masks.iter().any(|rect| rect.area() >= 0.95 * picture.bounds().area()) {
            let refusal = Refusal::fallback(
                reason::BLANK,
                "a mask covers the whole picture",
                "narrow `mask` to the part that changes",
            );
            return Err(Hitch::Refused(refusal));
        }
        png = picture.encode();
    }
    Ok(Look { facts, png, fingerprint, is_steady })
}
