//! Compares two pictures as an eye would.

use image::{Rgb, RgbImage};

use super::picture::{MASK_COLOUR, Picture};

/// The step in a colour channel that goes unnoticed.
const UNNOTICED: u8 = 8;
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

/// Anti-aliasing moves a pixel on an edge part of the way between the colours on its two sides.
/// A new stroke brings a colour that was not near, or goes all the way.
fn is_smoothing(old: &RgbImage, new: &RgbImage, x: u32, y: u32, channel: usize) -> bool {
    let range = |image: &RgbImage| {
        let near = (y.saturating_sub(1)..=y + 1)
            .flat_map(|y| (x.saturating_sub(1)..=x + 1).map(move |x| (x, y)));
        let values = near
            .filter_map(|(x, y)| image.get_pixel_checked(x, y))
            .map(|pixel| i32::from(pixel[channel]));
        values.fold((255, 0), |(least, most), value| (value.min(least), value.max(most)))
    };
    let (before, after) = (i32::from(old[(x, y)][channel]), i32::from(new[(x, y)][channel]));
    let (old_range, new_range) = (range(old), range(new));
    let contrast = (old_range.1 - old_range.0).min(new_range.1 - new_range.0);
    // A thin line that is spread over two pixels is lighter than it was.
    let fits = |value: i32, (least, most): (i32, i32)| {
        (least - contrast * 2 / 3..=most + contrast * 2 / 3).contains(&value)
    };
    let is_blend = |value: i32, (least, most): (i32, i32)| least < value && value < most;
    let touches_blend =
        is_blend(before, old_range) || is_blend(after, new_range) || old_range != new_range;
    touches_blend
        && fits(after, old_range)
        && fits(before, new_range)
        && (before - after).abs() * 3 <= contrast * 2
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
        assert_eq!(count(&[255, 255, 0, 0], &[255, 0, 0, 0]), 1);
    }

    #[test]
    fn a_new_mark_a_new_colour_and_a_new_size_differ() {
        assert_eq!(count(&[255, 255, 255], &[255, 200, 255]), 1);
        assert_eq!(count(&[200, 200, 200], &[180, 180, 180]), 3);
        assert_eq!(count(&[200, 200, 200], &[203, 203, 203]), 0);
        assert_eq!(count(&[200], &[200, 200, 200]), 2);
    }
}
