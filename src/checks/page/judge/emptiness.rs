//! `loading` and `blank`: the content has not come.

use super::{
    super::facts::{ElementKind::*, Rect, TextBlock, TextRole::*, Zone},
    expectations::Expectations,
    scene::{IMAGES, SPARSE, Scene, weight},
    wording,
};
use crate::{checks::failure::Failure, model::Reason};

/// Up to this size, a spinner is an icon beside some text.
const ICON: f64 = 24.0;
/// Up to this size, a drawing that is alone in the window is a spinner or a logo.
const EMBLEM: f64 = 130.0;

pub struct Sign {
    description: String,
    place: Rect,
    stage: f64,
    is_icon: bool,
    /// It stands on a line of its own, and so for something that is missing there.
    is_alone: bool,
    is_in_scene: bool,
}

pub fn signs_of_waiting(scene: &Scene) -> Vec<Sign> {
    let survey = &scene.facts.survey;
    let written = survey.blocks.iter().filter(|block| says_loading(block)).map(|block| Sign {
        description: format!("\"{}\"", block.text),
        place: block.bounds,
        stage: block.stage,
        is_icon: block.role == Control,
        is_alone: block.role != Control,
        is_in_scene: scene.blocks.iter().any(|own| std::ptr::eq(*own, block)),
    });
    let is_row_of_dots = scene.count(&[Pulse]) >= 3;
    let drawn = survey.elements.iter().filter_map(|element| {
        let description = match element.kind {
            Skeleton => "a skeleton",
            Spinner => "a spinner",
            Pulse if is_row_of_dots || scene.blocks.is_empty() => "a spinner",
            _ => return None,
        };
        Some(Sign {
            description: description.into(),
            place: element.rect,
            stage: element.stage,
            is_icon: element.rect.w.max(element.rect.h) <= ICON && element.kind == Spinner,
            is_alone: element.kind != Pulse && !has_label(scene, element.rect),
            is_in_scene: scene.elements.iter().any(|own| std::ptr::eq(*own, element)),
        })
    });
    written.chain(drawn).collect()
}

/// Whether the sign is the icon of a text or a control on the same line.
fn has_label(scene: &Scene, sign: Rect) -> bool {
    let line =
        Rect { x: sign.x - 40.0, y: sign.y + sign.h * 0.4, w: sign.w + 80.0, h: sign.h * 0.2 };
    let survey = &scene.facts.survey;
    let controls = survey.elements.iter().filter(|it| matches!(it.kind, Button | Field));
    let mut neighbours = survey.blocks.iter().map(|it| it.bounds).chain(controls.map(|it| it.rect));
    sign.w.max(sign.h) <= 2.0 * ICON && neighbours.any(|neighbour| neighbour.meets(line))
}

fn says_loading(block: &TextBlock) -> bool {
    wording::is_loading(&block.text)
}

pub fn loading(scene: &Scene, expected: &Expectations) -> Option<Failure> {
    if expected.page.expect_text.iter().any(|text| wording::is_loading(text)) {
        return None;
    }
    let shown = dominant_sign(scene).or_else(|| silent_sign(scene))?;
    let detail = format!("it still shows {shown} in place of its content");
    let hint = "fix what it waits for, or raise `timeout`; if this is the finished page: allow = [\"loading\"]";
    Some(Failure::fallback(Reason::Loading, detail, hint))
}

fn dominant_sign(scene: &Scene) -> Option<String> {
    let signs = signs_of_waiting(scene);
    let enough = match signs.iter().filter(|sign| sign.is_in_scene && !sign.is_icon).count() {
        _ if scene.share_of(&[Skeleton]) > 0.15 => 4 * SPARSE,
        0 => SPARSE / 3,
        1 | 2 => SPARSE,
        _ => 2 * SPARSE,
    };
    let says_nothing_else =
        !scene.blocks.is_empty() && scene.blocks.iter().all(|block| says_loading(block));
    let is_sparse = says_nothing_else || scene.substance(says_loading) < enough;
    // With half the window to itself, a sign counts beside any amount of other text. Where there
    // is hardly any, every sign has the whole window, and that tells nothing.
    let other_text = scene.facts.survey.blocks.iter().filter(|block| !says_loading(block));
    let has_neighbours = other_text.map(|block| block.text.chars().count()).sum::<usize>() > SPARSE;
    let holds_stage =
        |sign: &Sign| sign.stage >= 0.5 && !sign.is_icon && (has_neighbours || !sign.is_in_scene);
    let gaps = signs.iter().filter(|sign| sign.is_in_scene && sign.is_alone && !sign.is_icon);
    let has_data = scene.has_data_apart_from(&gaps.map(|sign| sign.place).collect::<Vec<_>>());
    let stands_in = |sign: &Sign| is_sparse || (sign.is_alone && !has_data);
    let dominant =
        signs.into_iter().find(|it| holds_stage(it) || (it.is_in_scene && stands_in(it)));
    Some(dominant?.description)
}

/// Finds the signs that need neither markup nor a known language.
fn silent_sign(scene: &Scene) -> Option<String> {
    let rects = |kind| scene.elements.iter().filter(move |it| it.kind == kind).map(|it| it.rect);
    let bars = rects(Slab).filter(|Rect { w, h, .. }| *h >= 8.0 && *w >= 3.0 * h).count();
    match scene.blocks[..] {
        _ if bars >= 3 && scene.substance(|_| false) < SPARSE / 3 => Some("a skeleton".into()),
        [only] if only.role != Control && wording::trails_off(&only.text) => {
            (scene.substance(|_| true) == 0).then(|| format!("\"{}\"", only.text))
        }
        [] if scene.count(&IMAGES) == 1 && scene.count(&[Button]) == 0 => {
            let ink = scene.facts.ink.or(rects(Picture).next())?;
            (ink.w.max(ink.h) <= EMBLEM).then(|| "a lone icon".into())
        }
        _ => None,
    }
}

pub fn blank(scene: &Scene, expected: &Expectations) -> Option<Failure> {
    let survey = &scene.facts.survey;
    let is_loading_allowed = expected.page.allows(Reason::Loading);
    let has_signs = is_loading_allowed && !signs_of_waiting(scene).is_empty();
    if scene.blocks.is_empty() && !scene.has_imagery() && !has_signs {
        let hint = match survey.beyond {
            0 => "fix what keeps it from rendering; if it only needs longer, raise `timeout`",
            _ => "fix what hides its text; if that lies further down: full_page = true",
        };
        return Some(Failure::fallback(Reason::Blank, "nothing is visible on it", hint));
    }
    if is_canvas_undrawn(scene) && !is_loading_allowed {
        let hint = "fix what should draw on it; if it is meant to be empty: allow = [\"loading\"]";
        return Some(Failure::fallback(Reason::Blank, "nothing is drawn on its canvas", hint));
    }
    let place = survey.empty_mount.as_deref().unwrap_or("the rest");
    let detail = format!("only its header or navigation is visible, and {place} is empty");
    let hint = "check that the route renders something; if this is the finished page: allow = [\"loading\"]";
    (is_shell(scene) && !is_loading_allowed).then(|| Failure::fallback(Reason::Blank, detail, hint))
}

/// An empty canvas with tools beside it is there for the user to draw on, unless a script complained.
fn is_canvas_undrawn(scene: &Scene) -> bool {
    let facts = scene.facts;
    let area: f64 = facts.survey.undrawn.iter().map(|canvas| canvas.area()).sum();
    let has_tools = scene.count(&[Button, Field]) > 0;
    area > 0.15 * facts.window.area()
        && !scene.has_data()
        && (!has_tools || !facts.traffic.logged.is_empty())
}

/// Whether it is the frame of an app, with nothing in it.
fn is_shell(scene: &Scene) -> bool {
    let survey = &scene.facts.survey;
    let with_role = |role| scene.with_role(role).filter(|block| !scene.is_small_print(block));
    let prose = [Prose, Item, Code].into_iter().flat_map(with_role);
    let prose: usize = prose.map(|block| weight(&block.text)).sum();
    let (headings, controls) = (with_role(Heading).count(), with_role(Control).count());
    let has = |zone| scene.blocks.iter().any(|block| block.zone == zone);
    if survey.beyond > 0 || scene.share_of(&IMAGES) > 0.05 || has(Zone::Main) {
        return false;
    }
    let is_navigation = controls >= 2 || (headings == 0 && !has(Zone::Band));
    match (scene.is_only_surround, survey.empty_mount.is_some()) {
        (true, true) => true,
        (true, false) => controls <= 12 && prose < SPARSE && is_navigation,
        (false, true) => {
            // A lone button there folds the sidebar.
            let has_more = scene.has_imagery()
                && !matches!(scene.elements[..], [only] if only.kind == Button && only.rect.w <= 2.0 * ICON);
            controls <= 12 && prose < SPARSE / 3 && headings == 0 && !has_more
        }
        (false, false) => false,
    }
}
