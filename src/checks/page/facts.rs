//! What was seen of a page at one moment. `script/survey.js` writes the DOM's side of it.

use serde::Deserialize;
use url::Url;

use crate::checks::browser::Traffic;

pub struct Facts {
    pub traffic: Traffic,
    /// Holds only what the pixels confirm.
    pub survey: Survey,
    pub window: Rect,
    /// The box around all that is drawn, measured only where there is no text.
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

    pub fn grown(self, margin: f64) -> Self {
        Self {
            x: self.x - margin,
            y: self.y - margin,
            w: self.w + 2.0 * margin,
            h: self.h + 2.0 * margin,
        }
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
    /// The framework says that this is its error page.
    pub is_error_document: bool,
    pub passages: Vec<Passage>,
    pub things: Vec<Thing>,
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
    pub masks: Vec<Rect>,
    pub activity: Activity,
}

impl Survey {
    pub fn address(&self) -> Option<Url> {
        self.url.parse().ok()
    }

    /// Adds what a frame of another origin shows at this place in the window.
    pub fn include(&mut self, mut frame: Self, (x, y): (f64, f64), window: Rect) {
        let is_frame = |thing: &Thing| {
            thing.kind == Kind::Surface && (thing.rect.x - x).hypot(thing.rect.y - y) < 8.0
        };
        let Some(index) = self.things.iter().position(is_frame) else {
            return;
        };
        let surface = self.things.remove(index);
        let share = surface.rect.area() / window.area();
        let shift = |rect: &mut Rect| (rect.x, rect.y) = (rect.x + x, rect.y + y);
        for passage in &mut frame.passages {
            shift(&mut passage.rect);
            (passage.zone, passage.stage, passage.is_layer) =
                (surface.zone, passage.stage * share, false);
        }
        for thing in &mut frame.things {
            shift(&mut thing.rect);
            (thing.zone, thing.stage) = (surface.zone, thing.stage * share);
        }
        frame
            .masks
            .iter_mut()
            .chain(frame.sightings.iter_mut().flatten().flatten())
            .for_each(shift);
        self.passages.extend(frame.passages);
        self.things.extend(frame.things);
        self.masks.extend(frame.masks);
        self.sightings.iter_mut().zip(frame.sightings).for_each(|(all, more)| all.extend(more));
        self.matches.iter_mut().zip(frame.matches).for_each(|(any, more)| *any |= more);
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Activity {
    pub parsed: bool,
    /// Counts the changes to the DOM.
    pub changes: u64,
    pub is_changing: bool,
    pub has_timers: bool,
    pub is_leaving: bool,
}

/// The text of one block.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Passage {
    pub text: String,
    #[serde(rename = "box")]
    pub rect: Rect,
    /// Of its font, in pixels.
    pub size: f64,
    pub zone: Zone,
    pub role: Role,
    /// Its markup calls it an alert or an error.
    pub is_alarm: bool,
    /// It is part of something laid over the whole window.
    pub is_layer: bool,
    /// The share of the window that it has nearly to itself.
    pub stage: f64,
}

/// Something drawn that is not text.
#[derive(Debug, Deserialize)]
pub struct Thing {
    pub kind: Kind,
    #[serde(rename = "box")]
    pub rect: Rect,
    pub zone: Zone,
    pub stage: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    /// Navigation, header, sidebar and footer.
    Surround,
    /// A strip at the window's edge, which looks like those but is not marked as one.
    Band,
    Main,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Heading,
    /// A link, a button or a label.
    Control,
    Code,
    /// Of a list or a table.
    Item,
    Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Picture,
    /// A canvas, a video or a frame, which may be there with nothing drawn on it.
    Surface,
    Field,
    Button,
    /// An empty, coloured box.
    Shape,
    /// An empty, grey box.
    Slab,
    Skeleton,
    Spinner,
    /// Small and moving, but not turning.
    Pulse,
}
