//! `covered`: the picture is of a dialog, and the page lies unseen behind it.

use super::{
    super::facts::PageFacts,
    expectations::Expectations,
    scene::{Scene, weight},
};
use crate::{
    checks::failure::Failure,
    config::{Step, StepAction},
    model::{Reason, text},
};

/// A dialog is the subject where a step may have opened it, or an expectation is about it.
pub fn covered(scene: &Scene, expected: &Expectations) -> Option<Failure> {
    let PageFacts { survey, .. } = scene.facts;
    let wall = survey.wall.as_ref()?;
    let last_step = expected.page.steps.last().and_then(Step::action);
    let is_asked_for = wall.holds_expected
        || survey.sightings.iter().flatten().any(Option::is_some)
        || expected.route.has_acted
        || matches!(last_step, Some(StepAction::ExpectText(_) | StepAction::WaitFor(_)));
    if is_asked_for {
        return None;
    }
    let first = survey.blocks.iter().find(|block| block.is_layer && weight(&block.text) > 0);
    let quote = first.or(scene.lead()).map(|it| format!(": \"{}\"", text::shorten(&it.text, 80)));
    let detail = format!("a dialog hides the page{}", quote.unwrap_or_default());
    let hint = "dismiss it: steps = [{ click = \"text=…\" }]; if the dialog is the page, say what it shows: expect_text = [\"…\"]";
    Some(Failure::fallback(Reason::Covered, detail, hint))
}
