//! Decides whether a picture is of the page that was asked for, and whether that page works.
//! Nothing here does I/O.

mod arrival;
mod defects;
mod emptiness;
mod error_page;
mod expectations;
mod faults;
mod leaks;
mod scene;
mod sections;
mod sign_in;
#[cfg(test)]
mod tests;
mod wall;
mod wording;

pub use arrival::timed_out;
pub use defects::{Defect, defects};
pub use expectations::{Expectations, Moment};
pub use faults::{caveat, check_faults, unused_mock};
use itertools::Itertools;
use scene::Scene;

use super::facts::PageFacts;
use crate::{checks::failure::Failure, config::Page, model::Reason};

/// The first rule that applies gives the reason.
pub fn check_page(facts: &PageFacts, expected: &Expectations) -> Result<(), Failure> {
    let scene = Scene::of(facts);
    let is_picture_of_page = || {
        arrival::check_arrival(facts, expected)?;
        expected.enforce(error_page::overlay(&scene))?;
        expected.enforce(error_page::error_page(&scene, expected))?;
        expected.enforce(emptiness::loading(&scene, expected))?;
        if !facts.survey.activity.parsed {
            return Err(timed_out(&facts.traffic, expected.page, expected.site));
        }
        expected.enforce(emptiness::blank(&scene, expected))
    };
    is_picture_of_page().map_err(|failure| faults::with_cause(failure, &scene, expected))?;
    check_faults(facts, expected)?;
    match expected.moment {
        Moment::OnTheWay => Ok(()),
        Moment::End => {
            expected.enforce(sign_in::sign_in(&scene, expected))?;
            expected.enforce(unmet_expectation(facts, expected.page))?;
            expected.enforce(wall::covered(&scene, expected))
        }
    }
}

/// Whether any part of it, however small, says that it is loading.
pub fn shows_waiting(facts: &PageFacts) -> bool {
    !emptiness::signs_of_waiting(&Scene::of(facts)).is_empty()
}

fn unmet_expectation(facts: &PageFacts, page: &Page) -> Option<Failure> {
    let survey = &facts.survey;
    let text = page.expect_text.iter().zip(&survey.sightings).find(|(_, places)| places.is_empty());
    let selector = page.expect_selector.iter().zip(&survey.matches).find(|(_, matches)| !**matches);
    let detail = match (text, selector) {
        (Some((text, _)), _) => format!("the text \"{text}\" is not visible"),
        (_, Some((selector, _))) => format!("no visible element matches \"{selector}\""),
        _ => return None,
    };
    let shown = survey.blocks.iter().take(12).map(|block| &block.text).join(" | ");
    let hint = "look at the picture, then fix the page or correct the expectation";
    let failure = Failure::fail(Reason::Expectation, detail, hint);
    Some(failure.with_excerpt(format!("the page shows: {shown}")))
}
