//! Whether a picture is of the page that was asked for, and whether that page works. Pure.
//!
//! The first rule that applies gives the reason.

mod arrival;
mod emptiness;
mod error_page;
mod faults;
mod scene;
mod wording;

pub use arrival::timed_out;
pub use faults::{caveat, fault, outcome};

use super::{facts::Facts, route::Route};
use crate::{
    checks::{refusal::Refusal, site::Site},
    config::Page,
    model::reason,
};
use scene::Scene;

pub struct Demands<'a> {
    pub page: &'a Page,
    pub site: &'a Site,
    pub route: &'a Route,
    /// A picture on the way need not be at the page's address or meet its expectations.
    pub is_end: bool,
}

impl Demands<'_> {
    fn enforce(&self, refusal: Option<Refusal>) -> Result<(), Refusal> {
        refusal.filter(|refusal| !self.page.allows(refusal.reason)).map_or(Ok(()), Err)
    }
}

pub fn judge(facts: &Facts, demands: &Demands) -> Result<(), Refusal> {
    let scene = Scene::of(facts);
    let is_picture_of_page = || {
        arrival::judge(facts, demands)?;
        demands.enforce(error_page::overlay(&scene))?;
        demands.enforce(error_page::error_page(&scene, demands))?;
        demands.enforce(emptiness::loading(&scene, demands))?;
        if !facts.survey.activity.parsed {
            return Err(timed_out(&facts.traffic, demands.page, demands.site));
        }
        demands.enforce(emptiness::blank(&scene, demands))
    };
    is_picture_of_page().map_err(|refusal| faults::with_cause(refusal, &scene, demands))?;
    fault(facts, demands)?;
    demands.enforce(unmet_expectation(facts, demands.page).filter(|_| demands.is_end))
}

/// Whether any part of it, however small, says that it is loading.
pub fn shows_waiting(facts: &Facts) -> bool {
    !emptiness::signs_of_waiting(&Scene::of(facts)).is_empty()
}

fn unmet_expectation(facts: &Facts, page: &Page) -> Option<Refusal> {
    let survey = &facts.survey;
    let text = page.expect_text.iter().zip(&survey.sightings).find(|(_, places)| places.is_empty());
    let selector = page.expect_selector.iter().zip(&survey.matches).find(|(_, matches)| !**matches);
    let detail = match (text, selector) {
        (Some((text, _)), _) => format!("the text \"{text}\" is not visible"),
        (_, Some((selector, _))) => format!("no visible element matches \"{selector}\""),
        _ => return None,
    };
    let shown: Vec<&str> =
        survey.passages.iter().take(12).map(|passage| passage.text.as_str()).collect();
    let refusal = Refusal::fail(
        reason::EXPECTATION,
        detail,
        "look at the picture, then fix the page or correct the expectation",
    );
    Some(refusal.with_excerpt(format!("the page shows: {}", shown.join(" | "))))
}
