//! The part of a picture that is the page's own, and how much it says.

use super::{
    super::facts::{Facts, Kind, Passage, Role, Thing, Zone},
    wording,
};

/// Less than a sentence, in the units of [`weight`].
pub const SPARSE: usize = 30;

pub struct Scene<'a> {
    pub facts: &'a Facts,
    /// Those of `main` if it shows anything; else all but the surround; else all.
    pub passages: Vec<&'a Passage>,
    pub things: Vec<&'a Thing>,
    /// Nothing shows but navigation, header and footer.
    pub is_only_surround: bool,
}

impl<'a> Scene<'a> {
    pub fn of(facts: &'a Facts) -> Self {
        let within = |zones: &[Zone]| {
            let zone = |passage: &Passage| {
                if is_small_print(passage) { Zone::Surround } else { passage.zone }
            };
            // A dialog is in front of `main`, wherever it stands in the markup.
            let counts = |passage: &&Passage| {
                (passage.is_layer && passage.zone == Zone::Other) || zones.contains(&zone(passage))
            };
            let passages = facts
                .survey
                .passages
                .iter()
                .filter(counts)
                .filter(|passage| weight(&passage.text) > 0);
            let things = facts.survey.things.iter().filter(|thing| zones.contains(&thing.zone));
            let is_only_surround = zones.contains(&Zone::Surround);
            Self { facts, passages: passages.collect(), things: things.collect(), is_only_surround }
        };
        let mut narrow = [&[Zone::Main][..], &[Zone::Main, Zone::Other]].into_iter().map(within);
        let found = narrow.find(|scene| {
            !scene.passages.is_empty()
                || scene.has_imagery()
                || scene.count(Kind::Spinner) + scene.count(Kind::Skeleton) > 0
        });
        found.unwrap_or_else(|| within(&[Zone::Main, Zone::Other, Zone::Band, Zone::Surround]))
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.things.iter().filter(|thing| thing.kind == kind).count()
    }

    /// Whether something other than text is there to be seen. One or two empty boxes are layout.
    pub fn has_imagery(&self) -> bool {
        [Kind::Picture, Kind::Surface, Kind::Field, Kind::Button]
            .into_iter()
            .any(|kind| self.count(kind) > 0)
            || self.count(Kind::Shape) + self.count(Kind::Slab) >= 3
    }

    pub fn share_of(&self, kinds: &[Kind]) -> f64 {
        let things = self.things.iter().filter(|thing| kinds.contains(&thing.kind));
        things.map(|thing| thing.rect.area()).sum::<f64>() / self.facts.window.area()
    }

    /// The text that stands out most: the largest, and the first of those.
    pub fn lead(&self) -> Option<&'a Passage> {
        let said = self.passages.iter().filter(|passage| passage.role != Role::Control);
        said.rev().max_by(|a, b| a.size.total_cmp(&b.size)).copied()
    }

    /// How much the page delivers apart from the suspect passages. Titles and controls are there
    /// before the data is, so they count for little, and figures and rows for more.
    pub fn substance(&self, is_suspect: impl Fn(&Passage) -> bool) -> usize {
        let of_passage = |passage: &&Passage| {
            let (weight, has_figure) =
                (weight(&passage.text), passage.text.contains(|c: char| c.is_numeric()));
            match passage.role {
                _ if is_suspect(passage) => 0,
                Role::Control => weight / 4,
                Role::Heading
                    if has_figure
                        && passage.text.chars().filter(|c| c.is_alphabetic()).count() < 4 =>
                {
                    12
                }
                Role::Heading => 0,
                Role::Item => weight + 8,
                Role::Code | Role::Prose => weight + if has_figure { 12 } else { 0 },
            }
        };
        let imagery =
            if self.share_of(&[Kind::Picture, Kind::Surface]) > 0.12 { 2 * SPARSE } else { 0 };
        self.passages.iter().map(of_passage).sum::<usize>()
            + imagery
            + 10 * self.count(Kind::Field).saturating_sub(1)
    }
}

pub fn is_small_print(passage: &Passage) -> bool {
    passage.role == Role::Prose && passage.zone != Zone::Main && wording::is_legal(&passage.text)
}

/// Letters, digits and pictographs. A Chinese character says as much as three letters.
pub fn weight(text: &str) -> usize {
    let of = |c: char| match c {
        '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => 3,
        _ => usize::from(
            c.is_alphanumeric() || c >= '\u{2190}' && !('\u{3000}'..'\u{1f000}').contains(&c),
        ),
    };
    text.chars().map(of).sum()
}
