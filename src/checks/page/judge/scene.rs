//! The part of a picture that is the page's own, and how much it says.

use std::ptr;

use itertools::Itertools;

use super::{
    super::facts::{
        ElementKind::{self, *},
        PageFacts, Rect, TextBlock,
        TextRole::{self, *},
        VisibleElement, Zone,
    },
    sections, wording,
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
    footer_top: Option<f64>,
}

impl<'a> Scene<'a> {
    pub fn of(facts: &'a PageFacts) -> Self {
        let footer_top = sections::unmarked_footer(facts);
        let within = |zones: &[Zone]| {
            let zone = |it: &TextBlock| {
                if is_small_print(it, footer_top) { Zone::Surround } else { it.zone }
            };
            // A dialog is in front of `main`, wherever it stands in the markup.
            let counts = |it: &&TextBlock| {
                (it.is_layer && it.zone == Zone::Other) || zones.contains(&zone(it))
            };
            let blocks =
                facts.survey.blocks.iter().filter(counts).filter(|it| weight(&it.text) > 0);
            let elements =
                facts.survey.elements.iter().filter(|element| zones.contains(&element.zone));
            let is_only_surround = zones.contains(&Zone::Surround);
            let (blocks, elements) = (blocks.collect(), elements.collect());
            Self { facts, blocks, elements, is_only_surround, footer_top }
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

    pub fn is_small_print(&self, block: &TextBlock) -> bool {
        is_small_print(block, self.footer_top)
    }

    /// Whether it shows more than the frame that is there before the data: a title, a sentence or
    /// two, a toolbar and the head of a table.
    pub fn has_data(&self) -> bool {
        self.has_data_apart_from(&[])
    }

    /// A gap is the place of a spinner or an error. The sentences around it introduce what is
    /// missing there, so only another section can show that sentences are the page's data.
    pub fn has_data_apart_from(&self, gaps: &[Rect]) -> bool {
        let headings = self.with_role(Heading).collect_vec();
        let whole = sections::whole_sections(&headings, self.lead(), gaps);
        let is_in_whole_section = |block: &&TextBlock| {
            sections::heading_over(&headings, block.bounds)
                .is_some_and(|heading| whole.iter().any(|it| ptr::eq(*it, heading)))
        };
        let is_report = |it: &&TextBlock| it.role == Prose && it.text.contains(char::is_numeric);
        // Under a title alone, a sentence with a number is most often a count of no rows.
        let has_reports = self.statements().filter(is_report).any(|it| is_in_whole_section(&it))
            && self.statements().filter(|it| is_entry(it) || is_report(it)).count() >= 2;
        let has_sections = headings.len() >= 4 && whole.len() >= 2 && self.prose() >= SPARSE;
        self.has_plain_data() || has_reports || has_sections
    }

    /// Whether it has rows, figures, a long text, a large image or a form. No frame has those.
    pub fn has_plain_data(&self) -> bool {
        self.statements().filter(|block| is_entry(block)).count() >= 2
            || self.prose() + self.facts.survey.beyond >= 5 * SPARSE
            || self.share_of(&IMAGES) > 0.12
            || self.count(&FIELDS) >= 4
    }

    fn statements(&self) -> impl Iterator<Item = &'a TextBlock> {
        let is_own = |it: &&TextBlock| !it.is_error_alert && !it.is_floating;
        self.blocks.iter().copied().filter(is_own).filter(|block| block.role != Control)
    }

    fn prose(&self) -> usize {
        self.statements().filter(|it| it.role != Heading).map(|it| weight(&it.text)).sum()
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

/// It is a row or a figure.
fn is_entry(block: &TextBlock) -> bool {
    let digits = block.text.matches(char::is_numeric).count();
    block.role == Item || (digits > 0 && 2 * digits >= weight(&block.text))
}

fn is_small_print(block: &TextBlock, footer_top: Option<f64>) -> bool {
    let is_in_flow = !block.is_floating && !block.is_layer;
    (is_in_flow && footer_top.is_some_and(|top| block.bounds.y >= top))
        || (block.role == Prose && block.zone != Zone::Main && wording::is_legal(&block.text))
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
