//! Approved pictures: whether a new one matches.

use std::path::Path;

use itertools::Itertools;

use super::{
    compare,
    picture::{MASK_COLOUR, MAX_MEGAPIXELS, Picture},
    screenshot::Screenshot,
    shown_text,
};
use crate::{
    checks::failure::Failure,
    config::Page,
    model::{Invocation, Reason, paths::baseline_folder, text},
    redact::Redactor,
    sys::fs,
};

const MAX_FILE_BYTES: u64 = 128 << 20;

/// Gives the two PNGs and one of their difference. Bytes that are no picture, such as a pointer of
/// Git LFS, are dropped.
pub fn with_difference(old: Option<Vec<u8>>, new: Option<Vec<u8>>) -> [Option<Vec<u8>>; 3] {
    let decode = |png: Option<Vec<u8>>| Some((Picture::decode(png.as_ref()?).ok()?, png?));
    let ((old, old_png), (new, new_png)) = (decode(old).unzip(), decode(new).unzip());
    let difference = old.zip(new).and_then(|(old, new)| {
        let (one, other) = (old.bounds(), new.bounds());
        let fits = one.w.max(other.w) * one.h.max(other.h) <= f64::from(MAX_MEGAPIXELS) * 1e6;
        fits.then(|| compare::draw(&new, &compare::differences(&old, &new, None)).encode())
    });
    [old_png, new_png, difference]
}

/// Tells why the picture does not match, with a picture of the difference where there is one.
pub(super) fn mismatch(
    page: &Page,
    root: &Path,
    file: &str,
    new: &Screenshot,
    redactor: &Redactor,
) -> Option<(Failure, Option<Vec<u8>>)> {
    let path = format!("{}/{file}", baseline_folder(&page.name));
    let approve = Invocation::of("baseline approve").operands([&page.name]);
    let lacking = |detail: String| {
        let hint = format!("look at the picture; if it is right: {approve}");
        Some((Failure::fail(Reason::NoBaseline, detail, hint), None))
    };
    let stored = match fs::read_limited(&root.join(&path), MAX_FILE_BYTES) {
        Ok(stored) if stored == new.png => return None,
        Ok(stored) => stored,
        Err(it) if fs::is_absent(&it) => {
            return lacking(format!("there is no baseline {path} yet"));
        }
        Err(cause) => return lacking(format!("the baseline {path} can't be read: {cause}")),
    };
    let survey = &new.facts.survey;
    let has_masks = !page.mask.is_empty() || !survey.masks.is_empty();
    let decoded = Picture::decode(&stored).and_then(|old| Ok((old, Picture::decode(&new.png)?)));
    let (old, new) = match decoded {
        Ok(pictures) => pictures,
        Err(cause) => return lacking(format!("the baseline {path} is no picture: {cause}")),
    };
    let hint = format!("look at the diff; if the change is meant: {approve}");
    let ((old_width, old_height), (width, height)) = (old.0.dimensions(), new.0.dimensions());
    let resized =
        format!("the picture is {width}x{height}, and its baseline {old_width}x{old_height}");
    if old_width != width {
        return Some((Failure::fail(Reason::VisualDiff, resized, hint), None));
    }
    let differences = compare::differences(&old, &new, has_masks.then_some(MASK_COLOUR));
    let share = differences.len() as f64 / old.bounds().area().max(new.bounds().area());
    if share <= page.baseline_tolerance.unwrap_or(0.0) {
        return None;
    }
    let pixels = text::plural(differences.len() as u64, "pixel");
    let changed = format!("{pixels} ({:.3}%) changed from the baseline", share * 100.0);
    let changed =
        if old_height == height { format!("{changed}, {}", place(&differences)) } else { resized };
    let words = shown_text::change(&stored, survey, &differences, redactor);
    let detail = [changed].into_iter().chain(words).join("; ");
    let hint = format!("{hint}; if that part changes by itself: mask = [\"SELECTOR\"]");
    let diff = compare::draw(&new, &differences).encode();
    Some((Failure::fail(Reason::VisualDiff, detail, hint), Some(diff)))
}

/// Describes the box around the pixels.
fn place(pixels: &[(u32, u32)]) -> String {
    let span = |of: fn(&(u32, u32)) -> u32| {
        pixels.iter().map(of).minmax().into_option().unwrap_or_default()
    };
    let ((left, right), (top, bottom)) = (span(|at| at.0), span(|at| at.1));
    format!("in {}x{} pixels at x {left}, y {top}", right - left + 1, bottom - top + 1)
}
