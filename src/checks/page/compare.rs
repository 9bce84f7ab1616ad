//! Compares two pictures as an eye would.

use image::{Rgb, RgbImage};

use super::picture::{MASK_COLOUR, Picture};

/// The step in a colour channel that goes unnoticed.
const UNNOTICED: u8 = 8;
/// A radius that takes in about one letter.
const GLYPH: u32 = 4;
const MARK: Rgb<u8> = Rgb([230, 0, 0]);

/// The pixels that differ. Where only one of the pictures reaches, all do.
pub fn differences(
    Picture(old): &Picture,
    Picture(new): &Picture,
    has_masks: bool,
) -> Vec<(u32, u32)> {
    let (width, height) = (old.width().max(new.width()), old.height().max(new.height()));
    let differs =
        |&(x, y): &(u32, u32)| match (old.get_pixel_checked(x, y), new.get_pixel_checked(x, y)) {
            (Some(a), Some(b)) => {
                let is_masked = has_masks && (*a == MASK_COLOUR || *b == MASK_COLOUR);
                !is_masked
                    && (0..3).any(|channel| {
                        a[channel].abs_diff(b[channel]) > UNNOTICED
                            && !is_smoothing(old, new, x, y, channel)
                    })
            }
            _ => true,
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
    let keeps_colours =
        (darkest.0 - darkest.1).abs().max((lightest.0 - lightest.1).abs()) * 8 <= contrast;
    let keeps_ink = gained.abs() * 3 <= moved * 2;
    (before - after).abs() * 3 <= contrast * 2 && (keeps_colours || keeps_ink)
}

/// The new picture, faded, with the differences in red.
pub fn draw(Picture(new): &Picture, differences: &[(u32, u32)]) -> Picture {
    let size = differences
        .iter()
        .fold(new.dimensions(), |(width, height), (x, y)| (width.max(x + 1), height.max(y + 1)));
    let mut drawn = RgbImage::from_fn(size.0, size.1, |x, y| {
        Rgb([new.get_pixel_checked(x, y).map_or(255, |pixel| 192 + pixel[1] / 4); 3])
    });
    differences.iter().for_each(|&(x, y)| drawn.put_pixel(x, y, MARK));
    Picture(drawn)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(greys: &[u8]) -> Picture {
        Picture(RgbImage::from_fn(greys.len() as u32, 1, |x, _| Rgb([greys[x as usize]; 3])))
    }

    fn count(old: &[u8], new: &[u8]) -> usize {
        differences(&columns(old), &columns(new), false).len()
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
