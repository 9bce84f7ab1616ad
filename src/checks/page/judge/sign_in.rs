//! `sign-in`: a login form stands in place of the page.

use super::{
    super::facts::{ElementKind::*, TextBlock, TextRole::*},
    expectations::Expectations,
    scene::{SPARSE, Scene, weight},
    wording,
};
use crate::{checks::failure::Failure, config::StepAction, model::Reason};

pub fn sign_in(scene: &Scene, expected: &Expectations) -> Option<Failure> {
    let invitation = invitation(scene).filter(|_| !is_meant(scene, expected))?;
    let detail = format!("a login form stands in its place: \"{}\"", invitation.text);
    let hint = "sign in with `session`, `steps` or `storage_state`; if this is the login page: allow = [\"sign-in\"]";
    Some(Failure::fallback(Reason::SignIn, detail, hint))
}

/// A password alone says little, since settings and sign-up forms ask for one too. The heading or
/// the button tells which form it is.
fn invitation<'a>(scene: &Scene<'a>) -> Option<&'a TextBlock> {
    let (passwords, fields) = (scene.count(&[Password]), scene.count(&[Field]));
    let is_on_button = |block: &TextBlock| {
        scene.elements.iter().any(|it| it.kind == Button && it.rect.meets(block.rect))
    };
    let invites = |block: &&TextBlock| wording::is_sign_in(&block.text);
    let title = scene.lead().filter(invites);
    let in_front = scene.blocks.iter().any(|block| block.is_layer && invites(block));
    let is_the_content =
        in_front || (scene.with_role(Item).count() < 6 && scene.substance(|_| false) < 15 * SPARSE);
    match passwords {
        1 if fields <= 4 && is_the_content => title.or(scene
            .blocks
            .iter()
            .copied()
            .filter(invites)
            .find(|it| it.role == Heading || is_on_button(it))),
        // Some ask for the address first, or send the user to a provider.
        0 if fields <= 1
            && !scene.has_data()
            && scene.with_role(Control).count() + scene.count(&[Button]) > 0 =>
        {
            title
        }
        _ => None,
    }
}

/// The path, the name, an expectation or the last click says that this is the login page.
fn is_meant(scene: &Scene, expected: &Expectations) -> bool {
    let (page, survey) = (expected.page, &scene.facts.survey);
    let address =
        survey.address().map(|at| format!("{} {}", at.path(), at.fragment().unwrap_or_default()));
    let is_of_form = |text: &String| {
        let fills = |block: &&TextBlock| {
            block.text.contains(text.as_str()) && 2 * weight(text) >= weight(&block.text)
        };
        wording::names_login(text) || scene.blocks.iter().any(fills)
    };
    let asks_for_it =
        match page.actions().filter(|action| !matches!(action, StepAction::Screenshot(_))).last() {
            Some(StepAction::ExpectText(texts)) => texts.iter().any(is_of_form),
            Some(StepAction::WaitFor(selector)) => wording::names_login(selector),
            // After a password, that click was an attempt to get past the form.
            Some(StepAction::Click(selector)) => {
                wording::names_login(selector)
                    && !page.actions().any(|it| matches!(it, StepAction::Fill { .. }))
            }
            _ => false,
        };
    address.iter().chain([&page.name]).any(|words| wording::names_login(words))
        || page.expect_text.iter().any(is_of_form)
        || page.expect_status.expects_error()
        || survey.expects_login
        || asks_for_it
}
