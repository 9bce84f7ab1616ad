//! `loading` and `blank`: the content has not come.

use super::{
    super::facts::{Kind, Passage, Role, Thing, Zone},
    Demands,
    scene::{SPARSE, Scene, is_small_print, weight},
    wording,
};
use crate::{checks::refusal::Refusal, model::reason};

/// Up to this size, a spinner is an icon beside some text.
const ICON: f64 = 24.0;
/// Up to this size, a drawing that is alone in the window is a spinner or a logo.
const EMBLEM: f64 = 130.0;

pub struct Sign {
    description: String,
    stage: f64,
    is_icon: bool,
    is_in_scene: bool,
}

pub fn signs_of_waiting(scene: &Scene) -> Vec<Sign> {
    let survey = &scene.facts.survey;
    let written =
        survey.passages.iter().filter(|passage| says_loading(passage)).map(|passage| Sign {
            description: format!("\"{}\"", passage.text),
            stage: passage.stage,
            is_icon: passage.role == Role::Control,
            is_in_scene: scene.passages.iter().any(|own| std::ptr::eq(*own, passage)),
        });
    let is_row_of_dots = scene.count(Kind::Pulse) >= 3;
    let drawn = survey.things.iter().filter_map(|thing| {
        let description = match thing.kind {
            Kind::Skeleton => "a skeleton",
            Kind::Spinner => "a spinner",
            Kind::Pulse if is_row_of_dots || scene.passages.is_empty() => "a spinner",
            _ => return None,
        };
        Some(Sign {
            description: description.into(),
            stage: thing.stage,
            is_icon: thing.rect.w.max(thing.rect.h) <= ICON && thing.kind == Kind::Spinner,
            is_in_scene: scene.things.iter().any(|own| std::ptr::eq(*own, thing)),
        })
    });
    written.chain(drawn).collect()
}

fn says_loading(passage: &Passage) -> bool {
    wording::is_loading(&passage.text)
}

pub fn loading(scene: &Scene, demands: &Demands) -> Option<Refusal> {
    let is_expected = demands.page.expect_text.iter().any(|text| wording::is_loading(text));
    let shown = dominant_sign(scene).or_else(|| silent_sign(scene)).filter(|_| !is_expected)?;
    Some(Refusal::fallback(
        reason::LOADING,
        format!("it still shows {shown} in place of its content"),
        "fix what it waits for, or raise `timeout`; if this is the finished page: allow = [\"loading\"]",
    ))
}

fn dominant_sign(scene: &Scene) -> Option<String> {
    let signs = signs_of_waiting(scene);
    let enough = match signs.iter().filter(|sign| sign.is_in_scene && !sign.is_icon).count() {
        _ if scene.share_of(&[Kind::Skeleton]) > 0.15 => 4 * SPARSE,
        0 => SPARSE / 3,
        1 | 2 => SPARSE,
        _ => 2 * SPARSE,
    };
    let says_nothing_else =
        !scene.passages.is_empty() && scene.passages.iter().all(|passage| says_loading(passage));
    let is_sparse = says_nothing_else || scene.substance(says_loading) < enough;
    // With half the window to itself, a sign counts beside any amount of other text. Where there
    // is hardly any, every sign has the whole window, and that tells nothing.
    let other_text = scene.facts.survey.passages.iter().filter(|passage| !says_loading(passage));
    let has_neighbours =
        other_text.map(|passage| passage.text.chars().count()).sum::<usize>() > SPARSE;
    let holds_stage =
        |sign: &Sign| sign.stage >= 0.5 && !sign.is_icon && (has_neighbours || !sign.is_in_scene);
    let dominant =
        signs.into_iter().find(|sign| holds_stage(sign) || (sign.is_in_scene && is_sparse));
    dominant.map(|sign| sign.description)
}

/// Signs that need neither markup nor a known language.
fn silent_sign(scene: &Scene) -> Option<String> {
    let is_bar = |thing: &&&Thing| {
        thing.kind == Kind::Slab && thing.rect.h >= 8.0 && thing.rect.w >= 3.0 * thing.rect.h
    };
    match scene.passages[..] {
        _ if scene.things.iter().filter(is_bar).count() >= 3
            && scene.substance(|_| false) < SPARSE / 3 =>
        {
            Some("a skeleton".into())
        }
        [only]
            if only.role != Role::Control
                && wording::trails_off(&only.text)
                && scene.substance(|_| true) == 0 =>
        {
            Some(format!("\"{}\"", only.text))
        }
        [] if scene.count(Kind::Picture) + scene.count(Kind::Surface) == 1
            && scene.count(Kind::Button) == 0 =>
        {
            let drawing = scene
                .things
                .iter()
                .find(|thing| thing.kind == Kind::Picture)
                .map(|thing| thing.rect);
            scene
                .facts
                .ink
                .or(drawing)
                .filter(|ink| ink.w.max(ink.h) <= EMBLEM)
                .map(|_| "a lone icon".into())
        }
        _ => None,
    }
}

pub fn blank(scene: &Scene, demands: &Demands) -> Option<Refusal> {
    let survey = &scene.facts.survey;
    let is_loading_allowed = demands.page.allows(reason::LOADING);
    let has_signs = is_loading_allowed && !signs_of_waiting(scene).is_empty();
    if scene.passages.is_empty() && !scene.has_imagery() && !has_signs {
        let hint = match survey.beyond {
            0 => "fix what keeps it from rendering; if it only needs longer, raise `timeout`",
            _ => "fix what hides its text; if that lies further down: full_page = true",
        };
        return Some(Refusal::fallback(reason::BLANK, "nothing is visible on it", hint));
    }
    let place = survey.empty_mount.as_deref().unwrap_or("the rest");
    (is_shell(scene) && !is_loading_allowed).then(|| {
        Refusal::fallback(
            reason::BLANK,
            format!("only its header or navigation is visible, and {place} is empty"),
            "check that the route renders something; if this is the finished page: allow = [\"loading\"]",
        )
    })
}

/// The frame of an app, with nothing in it.
fn is_shell(scene: &Scene) -> bool {
    let survey = &scene.facts.survey;
    let with_role = |role| {
        scene
            .passages
            .iter()
            .filter(move |passage| passage.role == role && !is_small_print(passage))
    };
    let prose: usize = with_role(Role::Prose)
        .chain(with_role(Role::Item))
        .chain(with_role(Role::Code))
        .map(|passage| weight(&passage.text))
        .sum();
    let (headings, controls) = (with_role(Role::Heading).count(), with_role(Role::Control).count());
    if survey.beyond > 0
        || scene.share_of(&[Kind::Picture, Kind::Surface]) > 0.05
        || scene.passages.iter().any(|passage| passage.zone == Zone::Main)
    {
        return false;
    }
    let has_band = scene.passages.iter().any(|passage| passage.zone == Zone::Band);
    match (scene.is_only_surround, survey.empty_mount.is_some()) {
        (true, true) => true,
        (true, false) => {
            prose < SPARSE && controls <= 12 && (controls >= 2 || (headings == 0 && !has_band))
        }
        (false, true) => {
            prose < SPARSE / 3 && headings == 0 && controls <= 12 && !scene.has_imagery()
        }
        (false, false) => false,
    }
}
