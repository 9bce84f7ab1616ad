//! Which part of a page a text belongs to, by its place in the picture.

use std::ptr;

use super::super::facts::{PageFacts, Rect, TextBlock, TextRole, Zone};

/// Finds the nearest heading above this place, other than those of a column further right.
pub fn heading_over<'a>(headings: &[&'a TextBlock], place: Rect) -> Option<&'a TextBlock> {
    let is_over = |it: &&TextBlock| it.bounds.y <= place.y && it.bounds.x < place.x + place.w;
    let over = headings.iter().copied().filter(is_over);
    over.max_by(|a, b| a.bounds.y.total_cmp(&b.bounds.y).then(a.bounds.x.total_cmp(&b.bounds.x)))
}

/// Gives the headings of the sections that stand for themselves: not the title, none with a gap
/// under it, and none in a column beside a gap that lies right under the title.
pub fn whole_sections<'a>(
    headings: &[&'a TextBlock],
    title: Option<&TextBlock>,
    gaps: &[Rect],
) -> Vec<&'a TextBlock> {
    let is_title = |heading: &TextBlock| title.is_some_and(|title| ptr::eq(title, heading));
    let spoils = |gap: Rect, heading: &TextBlock| match heading_over(headings, gap) {
        Some(owner) if is_title(owner) => headings.iter().any(|top| {
            let is_beside_gap = !is_title(top) && top.bounds.y < gap.y + gap.h;
            is_beside_gap && (top.bounds.x - heading.bounds.x).abs() < 1.0
        }),
        owner => owner.is_some_and(|owner| ptr::eq(owner, heading)),
    };
    let is_whole = |it: &&TextBlock| !is_title(it) && !gaps.iter().any(|gap| spoils(*gap, it));
    headings.iter().copied().filter(is_whole).collect()
}

/// Finds the top of a footer that is not marked as one: a few lines at the foot of a page with
/// navigation, far below all else.
pub fn unmarked_footer(facts: &PageFacts) -> Option<f64> {
    let PageFacts { survey, window, .. } = facts;
    let is_navigation = |zone| matches!(zone, Zone::Surround | Zone::Band);
    let in_flow = || survey.blocks.iter().filter(|it| !it.is_floating && !it.is_layer);
    let (low, high): (Vec<_>, Vec<_>) = in_flow().partition(|it| it.bounds.y > window.h * 0.7);
    let top = low.iter().map(|it| it.bounds.y).reduce(f64::min)?;
    let texts = high.iter().map(|it| (it.zone, it.bounds));
    let above = texts.chain(survey.elements.iter().map(|it| (it.zone, it.rect)));
    let content = above.filter(|(zone, rect)| !is_navigation(*zone) && rect.y + rect.h < top);
    let end = content.map(|(_, rect)| rect.y + rect.h).fold(0.0, f64::max);
    let is_plain = |it: &&TextBlock| {
        it.zone != Zone::Main
            && !it.is_alarm
            && matches!(it.role, TextRole::Prose | TextRole::Control)
    };
    let is_footer = survey.beyond == 0
        && top - end > window.h / 3.0
        && low.len() <= 8
        && low.iter().all(is_plain)
        && high.iter().any(|it| is_navigation(it.zone));
    is_footer.then_some(top)
}
