//! What was seen of a page at one moment. `script/survey.js` writes the DOM's side of it.

use serde::Deserialize;
use url::Url;

use crate::{checks::browser::Traffic, model::WarningId};

pub struct PageFacts {
    pub traffic: Traffic,
    /// It holds only what the pixels confirm.
    pub survey: Survey,
    pub window: Rect,
    /// This box surrounds all that is drawn. It is measured only where there is no text.
    pub ink: Option<Rect>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

impl Rect {
    pub fn area(self) -> f64 {
        self.w * self.h
    }

    pub fn contains(self, x: f64, y: f64) -> bool {
        (self.x..self.x + self.w).contains(&x) && (self.y..self.y + self.h).contains(&y)
    }

    pub fn meets(self, other: Self) -> bool {
        let across = self.x < other.x + other.w && other.x < self.x + self.w;
        across && self.y < other.y + other.h && other.y < self.y + self.h
    }

    pub fn grown(self, margin: f64) -> Self {
        let Self { x, y, w, h } = self;
        Self { x: x - margin, y: y - margin, w: w + 2.0 * margin, h: h + 2.0 * margin }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub url: String,
    pub content_type: String,
    pub title: String,
    pub height: f64,
    /// The text of a dev server's error overlay.
    pub overlay: Option<String>,
    pub wall: Option<Wall>,
    /// The framework says that this is its error page.
    pub is_error_document: bool,
    pub blocks: Vec<TextBlock>,
    pub elements: Vec<VisibleElement>,
    /// How much text lies outside the picture.
    pub beyond: usize,
    /// The element that an app renders into, if it is empty.
    pub empty_mount: Option<String>,
    /// The addresses of the broken images and of the backgrounds that a user would see.
    pub images: Vec<String>,
    /// For each expected text, where it shows. `None` is a place outside the picture.
    pub sightings: Vec<Vec<Option<Rect>>>,
    /// For each expected selector, whether a visible element matches.
    pub matches: Vec<bool>,
    pub bad_selector: Option<String>,
    /// This is all the rendered text of the document, in the picture or not.
    pub text: String,
    pub masks: Vec<Rect>,
    /// These are the texts and the fields' values inside the elements that `mask` names.
    pub masked_texts: Vec<String>,
    /// The defects that only the browser can measure.
    pub flaws: Vec<Flaw>,
    pub styling: Styling,
    /// The page quotes code, so a word such as `undefined` may be its subject.
    pub is_about_code: bool,
    /// A table has its head, and no row.
    pub has_empty_table: bool,
    /// The texts under which the navigation lists this very page.
    pub own_links: Vec<String>,
    /// An expected selector matches a part of a login form.
    pub expects_login: bool,
    /// This counts the document's elements.
    pub size: usize,
    /// The canvases on which the pixels show nothing.
    #[serde(skip)]
    pub undrawn: Vec<Rect>,
    pub activity: Activity,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Flaw {
    pub id: WarningId,
    /// It reads like `<td.price>`.
    pub element: String,
    pub text: String,
    #[serde(rename = "box")]
    pub rect: Rect,
    /// The element that it overlaps.
    pub other: Option<String>,
    /// The width of a page that overflows.
    pub pixels: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Styling {
    /// The body has the browser's own font, margin and background.
    pub looks_bare: bool,
    /// Many elements have a class, and there is no stylesheet.
    pub awaits_rules: bool,
}

/// An opaque dialog, or one with an opaque backdrop, that hides nearly all of the window.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wall {
    /// An expected text or element is inside it.
    pub holds_expected: bool,
}

impl Survey {
    pub fn address(&self) -> Option<Url> {
        self.url.parse().ok()
    }

    /// Adds what a frame of another origin shows at this place in the window.
    pub fn include(&mut self, mut frame: Self, (x, y): (f64, f64), window: Rect) {
        let is_there = |rect: Rect| (rect.x - x).hypot(rect.y - y) < 8.0;
        let is_frame = |it: &VisibleElement| it.kind == ElementKind::Surface && is_there(it.rect);
        let Some(index) = self.elements.iter().position(is_frame) else { return };
        let surface = self.elements.remove(index);
        let share = surface.rect.area() / window.area();
        let shift = |rect: &mut Rect| (rect.x, rect.y) = (rect.x + x, rect.y + y);
        for block in &mut frame.blocks {
            shift(&mut block.rect);
            shift(&mut block.bounds);
            (block.zone, block.stage, block.is_layer) = (surface.zone, block.stage * share, false);
        }
        for element in &mut frame.elements {
            shift(&mut element.rect);
            (element.zone, element.stage) = (surface.zone, element.stage * share);
        }
        let sightings = frame.sightings.iter_mut().flatten().flatten();
        frame.masks.iter_mut().chain(sightings).for_each(shift);
        self.blocks.extend(frame.blocks);
        self.elements.extend(frame.elements);
        self.masks.extend(frame.masks);
        self.masked_texts.extend(frame.masked_texts);
        self.sightings.iter_mut().zip(frame.sightings).for_each(|(all, more)| all.extend(more));
        self.matches.iter_mut().zip(frame.matches).for_each(|(any, more)| *any |= more);
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Activity {
    pub parsed: bool,
    /// This counts the changes to the DOM.
    pub changes: u64,
    pub is_changing: bool,
    /// Its scripts left the browser no idle moment, as while a framework hydrates.
    pub is_working: bool,
    pub has_timers: bool,
    pub is_leaving: bool,
}

/// The text of one block.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextBlock {
    pub text: String,
    /// It reads like `<td.price>`.
    pub element: String,
    /// This box holds its widest line.
    #[serde(rename = "box")]
    pub rect: Rect,
    /// This box holds all its lines.
    pub bounds: Rect,
    /// A part of it is set as code.
    pub has_code: bool,
    /// This is the size of its font, in pixels.
    pub size: f64,
    pub zone: Zone,
    pub role: TextRole,
    /// Its markup calls it an alert or an error.
    pub is_alarm: bool,
    /// It is in an alert or a toast that is named or coloured as an error.
    pub is_error_alert: bool,
    /// It stays in place when the page scrolls, as a toast does.
    pub is_floating: bool,
    /// It is part of something laid over the whole window.
    pub is_layer: bool,
    /// The share of the window that it has nearly to itself.
    pub stage: f64,
}

/// Something drawn that is not text.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VisibleElement {
    pub kind: ElementKind,
    #[serde(rename = "box")]
    pub rect: Rect,
    pub zone: Zone,
    pub stage: f64,
    /// What a field shows.
    pub value: String,
    /// It is animated without end.
    pub is_moving: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    /// Navigation, header, sidebar and footer.
    Surround,
    /// A strip at the window's edge, which looks like those but is not marked as one.
    Band,
    Main,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextRole {
    Heading,
    /// A link, a button or a label.
    Control,
    Code,
    /// An entry of a list or a table.
    Item,
    #[default]
    Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementKind {
    Picture,
    /// A video or a frame, which may be there with nothing drawn on it.
    Surface,
    /// A canvas that is more than decoration. It too may be empty.
    Canvas,
    Field,
    /// A field for a password that the user already has.
    Password,
    Button,
    /// An empty, coloured box.
    Shape,
    /// An empty, grey box.
    Slab,
    Skeleton,
    Spinner,
    /// Something small that moves, but does not turn.
    Pulse,
}
