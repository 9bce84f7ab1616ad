//! A screenshot's pixels.

use std::{io::Cursor, ops::Range};

use image::{ImageFormat, ImageReader, ImageResult, Rgb, RgbImage};

use super::facts::{
    ElementKind::{Canvas, Spinner, Surface},
    Rect, Survey,
};

pub const MAX_HEIGHT: u32 = 16_384;
pub const MAX_MEGAPIXELS: u32 = 40;
pub const MASK_COLOUR: Rgb<u8> = Rgb([255, 0, 255]);
pub const MARK_COLOUR: Rgb<u8> = Rgb([230, 0, 0]);
const MARK_WIDTH: f64 = 3.0;

/// This step between two neighbours makes an edge. A gradient's steps are 1 or 2.
const FAINT_EDGE: u8 = 5;
const LEGIBLE_EDGE: u8 = 14;

pub struct Picture(pub RgbImage);

impl Picture {
    pub fn decode(png: &[u8]) -> ImageResult<Self> {
        let mut reader = ImageReader::with_format(Cursor::new(png), ImageFormat::Png);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(u64::from(MAX_MEGAPIXELS) * 4_000_000);
        reader.limits(limits);
        Ok(Self(reader.decode()?.into_rgb8()))
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut png = Cursor::new(Vec::new());
        self.0.write_to(&mut png, ImageFormat::Png).expect("what was decoded can be encoded");
        png.into_inner()
    }

    pub fn bounds(&self) -> Rect {
        Rect { x: 0.0, y: 0.0, w: self.0.width().into(), h: self.0.height().into() }
    }

    /// Drops what the DOM claims and the pixels do not show.
    pub fn confirm(&self, survey: &mut Survey) {
        let is_legible = |rect: Rect| self.edges(rect, LEGIBLE_EDGE).nth(3).is_some();
        survey.blocks.retain(|block| is_legible(block.rect));
        for sightings in &mut survey.sightings {
            sightings.retain(|rect| rect.is_none_or(is_legible));
        }
        // A border does not make an empty canvas a drawing, and neither does a caption over it.
        let is_drawn_on = |surface: Rect| {
            let texts = survey.blocks.iter().map(|block| block.bounds.grown(3.0));
            let captions = Vec::from_iter(texts.filter(|text| text.meets(surface)));
            let edges = self.edges(surface.grown(-4.0), FAINT_EDGE);
            let is_own = |&(x, y): &_| !captions.iter().any(|it| it.contains(x as f64, y as f64));
            edges.filter(is_own).nth(16).is_some()
        };
        let unseen = survey.elements.extract_if(.., |element| match element.kind {
            Surface | Canvas => !is_drawn_on(element.rect),
            // One that fades in and out may have been stopped while it was out.
            Spinner if element.is_moving => false,
            _ => self.edges(element.rect.grown(2.0), FAINT_EDGE).next().is_none(),
        });
        survey.undrawn = unseen.filter(|it| it.kind == Canvas).map(|it| it.rect).collect();
    }

    /// Finds the box around every edge.
    pub fn ink(&self) -> Option<Rect> {
        let corners = self.edges(self.bounds(), FAINT_EDGE).map(|(x, y)| (x, y, x, y));
        let (left, top, right, bottom) =
            corners.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1), a.2.max(b.2), a.3.max(b.3)))?;
        let [x, y, w, h] = [left, top, right - left, bottom - top].map(|length| length as f64);
        Some(Rect { x, y, w, h })
    }

    pub fn paint_over(&mut self, rect: Rect) {
        self.fill(rect, MASK_COLOUR);
    }

    /// Draws a frame around as much of the box as is in the picture.
    pub fn mark(&mut self, rect: Rect) {
        let (columns, rows) = self.spans(rect.grown(MARK_WIDTH + 1.0));
        let [x, y, w, h] =
            [columns.start, rows.start, columns.len(), rows.len()].map(|it| it as f64);
        let (across, down) =
            (Rect { x, y, w, h: h.min(MARK_WIDTH) }, Rect { x, y, w: w.min(MARK_WIDTH), h });
        let far = [Rect { y: y + h - across.h, ..across }, Rect { x: x + w - down.w, ..down }];
        [across, down].into_iter().chain(far).for_each(|side| self.fill(side, MARK_COLOUR));
    }

    fn fill(&mut self, rect: Rect, colour: Rgb<u8>) {
        let (columns, rows) = self.spans(rect);
        for y in rows {
            columns.clone().for_each(|x| self.0.put_pixel(x as u32, y as u32, colour));
        }
    }

    /// Lists the pixels that differ by `step` from the one to their left or above.
    fn edges(&self, rect: Rect, step: u8) -> impl Iterator<Item = (usize, usize)> {
        let (columns, rows) = self.spans(rect);
        let (bytes, stride, left) = (self.0.as_raw(), self.0.width() as usize * 3, columns.start);
        let row = move |y: usize| &bytes[y * stride..][columns.start * 3..columns.end * 3];
        let top = rows.start;
        rows.flat_map(move |y| {
            let (here, above) = (row(y), row(y.saturating_sub(1).max(top)));
            // Most rows repeat the one above, whose edges stand for theirs.
            let end = if y > top && here == above { 0 } else { here.len() };
            let is_edge = move |at: &usize| {
                here[*at].abs_diff(here[at - 3]) >= step || here[*at].abs_diff(above[*at]) >= step
            };
            (3..end).filter(is_edge).map(move |at| (left + at / 3, y))
        })
    }

    fn spans(&self, rect: Rect) -> (Range<usize>, Range<usize>) {
        let span = |start: f64, length: f64, limit: u32| {
            let within = |at: f64| (at as usize).min(limit as usize);
            within(start.floor())..within((start + length).ceil()).max(within(start.floor()))
        };
        (span(rect.x, rect.w, self.0.width()), span(rect.y, rect.h, self.0.height()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gradient_has_no_ink_and_a_mark_on_it_has() {
        let mut picture = Picture(RgbImage::from_fn(200, 100, |x, y| Rgb([x as u8, y as u8, 90])));
        assert_eq!(picture.ink(), None);
        let mark = Rect { x: 20.0, y: 30.0, w: 10.0, h: 5.0 };
        picture.paint_over(mark);
        assert_eq!(picture.ink(), Some(mark));
    }

    #[test]
    fn boxes_outside_the_picture_are_harmless() {
        let mut picture = Picture(RgbImage::new(10, 10));
        for (x, w) in [(-50.0, 20.0), (50.0, 20.0), (5.0, -8.0), (f64::NAN, 1.0), (1e300, 1e300)] {
            let rect = Rect { x, y: x, w, h: w };
            picture.paint_over(rect);
            assert_eq!(picture.edges(rect, 1).count(), 0);
        }
    }
}
