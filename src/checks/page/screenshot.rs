//! Takes one picture, with the facts of the same moment.

use serde_json::{Value, json};

use super::{
    facts::{Activity, ElementKind::Surface, PageFacts, Rect, Survey},
    picture::{MAX_HEIGHT, MAX_MEGAPIXELS, Picture},
};
use crate::{
    checks::{
        browser::{CdpError, Tab},
        failure::Failure,
    },
    config::{Page, Viewport},
    model::{Digest, Reason},
    redact::Redactor,
};

pub struct Screenshot {
    pub facts: PageFacts,
    /// Its masks are painted over.
    pub png: Vec<u8>,
    /// This is the hash of the pixels before they were masked.
    pub fingerprint: Digest,
    /// Nothing changed while the picture was taken.
    pub is_steady: bool,
    /// The accessibility tree is read only for a picture that is kept.
    pub outline: Option<String>,
}

pub enum CaptureError {
    Browser(CdpError),
    Failed(Failure),
}

impl From<CdpError> for CaptureError {
    fn from(error: CdpError) -> Self {
        Self::Browser(error)
    }
}

pub async fn take(
    tab: &Tab,
    page: &Page,
    viewport: &Viewport,
    redactor: &Redactor,
) -> Result<Screenshot, CaptureError> {
    let window = Rect { x: 0.0, y: 0.0, w: viewport.width.into(), h: viewport.height.into() };
    let before = tab.traffic().changes;
    let has_document = tab.traffic().has_document();
    let wanted = json!([{
        "fullPage": page.full_page,
        "texts": page.expect_text,
        "selectors": page.expect_selector,
        "masks": page.mask,
    }]);
    let survey = if has_document {
        survey(tab, &wanted, window, redactor).await?
    } else {
        Survey::default()
    };
    if let Some(selector) = &survey.bad_selector {
        let detail = format!("\"{selector}\" is not a selector");
        let failure = Failure::error(Reason::Selector, detail, "write CSS, or text=Words");
        return Err(CaptureError::Failed(failure));
    }
    let (width, height) = (viewport.width, survey.height.ceil() as u32);
    let is_tall = page.full_page && survey.height > window.h;
    let limit = MAX_HEIGHT.min(MAX_MEGAPIXELS * 1_000_000 / width);
    if is_tall && height > limit {
        let detail = format!(
            "the page is {height} pixels high, and the limit for `full_page` at this width is {limit}"
        );
        let hint = "remove `full_page`; `expect_text` finds text at any height";
        return Err(CaptureError::Failed(Failure::error(Reason::TooLarge, detail, hint)));
    }
    let png = tab.screenshot(is_tall.then_some((width, height))).await?;
    let after: Activity =
        if has_document { tab.ask("activity", json!([])).await? } else { survey.activity };
    let traffic = tab.traffic().clone();
    let is_steady = after.changes == survey.activity.changes && traffic.changes == before;
    let facts = PageFacts { traffic, survey, window, ink: None };
    let decoding = tokio::task::spawn_blocking(move || decode_and_mask(facts, png, is_steady));
    decoding.await.expect("reading a picture does not panic")
}

async fn survey(
    tab: &Tab,
    wanted: &Value,
    window: Rect,
    redactor: &Redactor,
) -> Result<Survey, CdpError> {
    let mut survey = survey_document(tab, None, wanted, redactor).await?;
    if survey.elements.iter().any(|element| element.kind == Surface) {
        let frames = tab.traffic().foreign_frames.clone();
        for (context, frame) in frames {
            // One that can't be read is judged by its pixels.
            if let Ok(origin) = tab.frame_origin(&frame).await
                && let Ok(inside) = survey_document(tab, Some(context), wanted, redactor).await
            {
                survey.include(inside, origin, window);
            }
        }
    }
    Ok(survey)
}

/// The secrets are looked for here and not in the page, which must never be told one.
async fn survey_document(
    tab: &Tab,
    context: Option<i64>,
    wanted: &Value,
    redactor: &Redactor,
) -> Result<Survey, CdpError> {
    let mut survey: Survey = tab.ask_in(context, "survey", wanted.clone()).await?;
    let text = std::mem::take(&mut survey.text);
    // JavaScript counts in UTF-16 units.
    let (mut bytes, mut units) = (0, 0);
    let mut in_units = |at: usize| {
        let at = text.floor_char_boundary(at);
        units += text[std::mem::replace(&mut bytes, at)..at].encode_utf16().count();
        units
    };
    let spans = redactor.with_credentials_in(&text).spans(text.as_bytes());
    let stretches = Vec::from_iter(spans.iter().map(|it| [it.start, it.end].map(&mut in_units)));
    if !stretches.is_empty() {
        let places: Vec<Rect> = tab.ask_in(context, "placesOf", json!([stretches])).await?;
        survey.masks.extend(places);
    }
    Ok(survey)
}

fn decode_and_mask(
    mut facts: PageFacts,
    mut png: Vec<u8>,
    is_steady: bool,
) -> Result<Screenshot, CaptureError> {
    let mut picture = Picture::decode(&png).map_err(CdpError::rejected)?;
    let fingerprint = Digest::of(picture.0.as_raw());
    picture.confirm(&mut facts.survey);
    if facts.survey.blocks.is_empty() {
        facts.ink = picture.ink();
    }
    if !facts.survey.masks.is_empty() {
        facts.survey.masks.iter().for_each(|rect| picture.paint_over(*rect));
        if facts.survey.masks.iter().any(|rect| rect.area() >= 0.95 * picture.bounds().area()) {
            let hint = "narrow `mask` to the part that changes";
            let failure = Failure::fallback(Reason::Blank, "a mask covers the whole picture", hint);
            return Err(CaptureError::Failed(failure));
        }
        png = picture.encode();
    }
    Ok(Screenshot { facts, png, fingerprint, is_steady, outline: None })
}
