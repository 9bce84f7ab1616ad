//! Compares two pictures as an eye would.

use image::{Rgb, RgbImage};

use super::picture::{MARK_COLOUR, Picture};

/// A step this small in a colour channel, 3% of its range, goes unnoticed.
const UNNOTICED: u8 = 8;
/// This radius takes in about one letter of body text, with both its ink and its background.
const GLYPH: u32 = 4;

/// Lists the pixels that differ, but for those in the colour of a `mask`. Where only one of the
/// pictures reaches, all differ.
pub fn differences(old: &Picture, new: &Picture, mask: Option<Rgb<u8>>) -> Vec<(u32, u32)> {
    let (old, new) = (&old.0, &new.0);
    let (width, height) = (old.width().max(new.width()), old.height().max(new.height()));
    let differs = |&(x, y): &(u32, u32)| {
        let pair = old.get_pixel_checked(x, y).zip(new.get_pixel_checked(x, y));
        pair.is_none_or(|(&a, &b)| {
            let shows = |at| a[at].abs_diff(b[at]) > UNNOTICED && !is_smoothing(old, new, x, y, at);
            mask != Some(a) && mask != Some(b) && (0..3).any(shows)
        })
    };
    let rows = (0..height).filter(|&y| row(old, y) != row(new, y));
    rows.flat_map(|y| (0..width).map(move |x| (x, y))).filter(differs).collect()
}

fn row(image: &RgbImage, y: u32) -> Option<&[u8]> {
    image.as_raw().chunks(image.width() as usize * 3).nth(y as usize)
}

/// Anti-aliasing takes a pixel on an edge part of the way to the colour on the edge's other side.
/// A new stroke goes all the way, and a new colour changes the extremes and the amount of ink.
fn is_smoothing(old: &RgbImage, new: &RgbImage, x: u32, y: u32, channel: usize) -> bool {
    let around = |radius: u32| {
        let columns = x.saturating_sub(radius)..=(x + radius).min(old.width().min(new.width()) - 1);
        let rows = y.saturating_sub(radius)..=(y + radius).min(old.height().min(new.height()) - 1);
        let places = rows.flat_map(move |y| columns.clone().map(move |x| (x, y)));
        places.map(|at| (i32::from(old[at][channel]), i32::from(new[at][channel])))
    };
    let (before, after) = (i32::from(old[(x, y)][channel]), i32::from(new[(x, y)][channel]));
    // A pixel in a flat area of either picture is on no edge.
    if around(1).all(|(old, _)| old == before) || around(1).all(|(_, new)| new == after) {
        return false;
    }
    let (mut darkest, mut lightest, mut gained, mut moved) = ((255, 255), (0, 0), 0, 0);
    for (old, new) in around(GLYPH) {
        darkest = (old.min(darkest.0), new.min(darkest.1));
        lightest = (old.max(lightest.0), new.max(lightest.1));
        gained += new - old;
        moved += (new - old).abs();
    }
    let contrast = lightest.0.max(lightest.1) - darkest.0.min(darkest.1);
    // The ink and the background have each stayed within an eighth of the contrast.
    let keeps_colours =
        (darkest.0 - darkest.1).abs().max((lightest.0 - lightest.1).abs()) * 8 <= contrast;
    // Ink was moved and not added: at least a third of all the change cancels out.
    let keeps_ink = gained.abs() * 3 <= moved * 2;
    // The pixel went at most two thirds of the way to the other side.
    (before - after).abs() * 3 <= contrast * 2 && (keeps_colours || keeps_ink)
}

/// Draws the new picture in the lightest quarter of the greys, with the differences in red.
pub fn draw(Picture(new): &Picture, differences: &[(u32, u32)]) -> Picture {
    let grow =
        |(width, height): (u32, u32), &(x, y): &(u32, u32)| (width.max(x + 1), height.max(y + 1));
    let size = differences.iter().fold(new.dimensions(), grow);
    let mut drawn = RgbImage::from_fn(size.0, size.1, |x, y| {
        Rgb([new.get_pixel_checked(x, y).map_or(255, |pixel| 192 + pixel[1] / 4); 3])
    });
    differences.iter().for_each(|&(x, y)| drawn.put_pixel(x, y, MARK_COLOUR));
    Picture(drawn)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(greys: &[u8]) -> Picture {
        Picture(RgbImage::from_fn(greys.len() as u32, 1, |x, _| Rgb([greys[x as usize]; 3])))
    }

    fn count(old: &[u8], new: &[u8]) -> usize {
        differences(&columns(old), &columns(new), None).len()
    }

    #[test]
    fn a_softer_edge_is_the_same_and_a_moved_one_is_not() {
        assert_eq!(count(&[255, 255, 0, 0], &[255, 170, 0, 0]), 0);
        assert_eq!(count(&[255, 0, 255, 255], &[255, 128, 128, 255]), 0);
        assert_eq!(count(&[255, 255, 0, 0], &[255, 0, 0, 0]), 1);
    }

    #[test]
    fn a_new_mark_a_new_colour_and_a_new_size_differ() {
        assert_eq!(count(&[255, 255, 255], &[255, 200, 255]), 1);
        assert_eq!(count(&[200, 200, 200], &[180, 180, 180]), 3);
        assert_eq!(count(&[200, 200, 200], &[203, 203, 203]), 0);
        assert_eq!(count(&[255, 0, 255], &[255, 90, 255]), 1);
        assert_eq!(count(&[200], &[200, 200, 200]), 2);
    }
}
