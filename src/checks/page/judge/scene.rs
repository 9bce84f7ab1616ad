//! The part of a picture that is the page's own, and how much it says.

use super::{
    super::facts::{
        ElementKind::{self, *},
        PageFacts, TextBlock,
        TextRole::{self, *},
        VisibleElement, Zone,
    },
    wording,
};
use crate::model::text::is_cjk;

/// This is less than a sentence, in the units of [`weight`].
pub const SPARSE: usize = 30;

pub const IMAGES: [ElementKind; 3] = [Picture, Surface, Canvas];
pub const FIELDS: [ElementKind; 2] = [Field, Password];

pub struct Scene<'a> {
    pub facts: &'a PageFacts,
    /// These are of `main` if it shows anything; else all but the surround; else all.
    pub blocks: Vec<&'a TextBlock>,
    pub elements: Vec<&'a VisibleElement>,
    /// Nothing shows but navigation, header and footer.
    pub is_only_surround: bool,
}

impl<'a> Scene<'a> {
    pub fn of(facts: &'a PageFacts) -> Self {
        let within = |zones: &[Zone]| {
            let zone = |it: &TextBlock| if is_small_print(it) { Zone::Surround } else { it.zone };
            // A dialog is in front of `main`, wherever it stands in the markup.
            let counts = |it: &&TextBlock| {
                (it.is_layer && it.zone == Zone::Other) || zones.contains(&zone(it))
            };
            let blocks =
                facts.survey.blocks.iter().filter(counts).filter(|it| weight(&it.text) > 0);
            let elements =
                facts.survey.elements.iter().filter(|element| zones.contains(&element.zone));
            let is_only_surround = zones.contains(&Zone::Surround);
            Self { facts, blocks: blocks.collect(), elements: elements.collect(), is_only_surround }
        };
        let mut narrow = [&[Zone::Main][..], &[Zone::Main, Zone::Other]].into_iter().map(within);
        let found = narrow.find(|scene| {
            !scene.blocks.is_empty() || scene.has_imagery() || scene.count(&[Spinner, Skeleton]) > 0
        });
        found.unwrap_or_else(|| within(&[Zone::Main, Zone::Other, Zone::Band, Zone::Surround]))
    }

    pub fn count(&self, kinds: &[ElementKind]) -> usize {
        self.elements.iter().filter(|element| kinds.contains(&element.kind)).count()
    }

    pub fn with_role(&self, role: TextRole) -> impl Iterator<Item = &'a TextBlock> {
        self.blocks.iter().copied().filter(move |block| block.role == role)
    }

    /// Whether something other than text is there to be seen. One or two empty boxes are layout.
    pub fn has_imagery(&self) -> bool {
        self.count(&[Picture, Surface, Canvas, Field, Password, Button]) > 0
            || self.count(&[Shape, Slab]) >= 3
    }

    pub fn share_of(&self, kinds: &[ElementKind]) -> f64 {
        let elements = self.elements.iter().filter(|element| kinds.contains(&element.kind));
        elements.map(|element| element.rect.area()).sum::<f64>() / self.facts.window.area()
    }

    /// Finds the text that stands out most: the largest, and the first of those.
    pub fn lead(&self) -> Option<&'a TextBlock> {
        let said = self.blocks.iter().filter(|block| block.role != Control);
        said.rev().max_by(|a, b| a.size.total_cmp(&b.size)).copied()
    }

    /// Whether it shows more than the frame that is there before the data: a title, a sentence or
    /// two, a toolbar and the head of a table.
    pub fn has_data(&self) -> bool {
        let own = self.blocks.iter().filter(|block| !block.is_error_alert && !block.is_floating);
        let is_figure = |text: &str| {
            text.contains(char::is_numeric)
                && 2 * text.matches(char::is_numeric).count() >= weight(text)
        };
        let (mut entries, mut prose, sections) = (0, 0, self.with_role(Heading).count());
        for block in own.filter(|block| block.role != Control) {
            // Under a title alone, a sentence with a number is most often a count of no rows.
            let reports =
                sections >= 2 && block.role == Prose && block.text.contains(char::is_numeric);
            entries += usize::from(block.role == Item || is_figure(&block.text) || reports);
            prose += if block.role == Heading { 0 } else { weight(&block.text) };
        }
        entries >= 2
            || prose + self.facts.survey.beyond >= 5 * SPARSE
            || (sections >= 4 && prose >= SPARSE)
            || self.share_of(&IMAGES) > 0.12
            || self.count(&FIELDS) >= 4
    }

    /// How much the page delivers apart from the suspect passages. Titles and controls are there
    /// before the data is, so they count for little, and figures and rows for more.
    pub fn substance(&self, is_suspect: impl Fn(&TextBlock) -> bool) -> usize {
        let of_block = |block: &&TextBlock| {
            let (text, weight) = (&block.text, weight(&block.text));
            let has_figure = text.contains(char::is_numeric);
            match block.role {
                _ if is_suspect(block) => 0,
                Control => weight / 4,
                Heading if has_figure && text.matches(char::is_alphabetic).count() < 4 => 12,
                Heading => 0,
                Item => weight + 8,
                Code | Prose => weight + if has_figure { 12 } else { 0 },
            }
        };
        let imagery = if self.share_of(&IMAGES) > 0.12 { 2 * SPARSE } else { 0 };
        let form = 10 * self.count(&FIELDS).saturating_sub(1);
        self.blocks.iter().map(of_block).sum::<usize>() + imagery + form
    }
}

pub fn is_small_print(block: &TextBlock) -> bool {
    block.role == Prose && block.zone != Zone::Main && wording::is_legal(&block.text)
}

/// Counts letters, digits and pictographs. A Chinese character says as much as three letters.
pub fn weight(text: &str) -> usize {
    let of = |c: char| match c {
        _ if is_cjk(c) => 3,
        // So do Korean syllables, and the phonetic and enclosed signs of East Asia.
        '\u{ac00}'..='\u{d7af}' | '\u{3100}'..='\u{33ff}' => 3,
        // These are arrows, symbols and emoji.
        '\u{2190}'..'\u{3000}' | '\u{1f000}'.. => 1,
        _ => usize::from(c.is_alphanumeric()),
    };
    text.chars().map(of).sum()
}
