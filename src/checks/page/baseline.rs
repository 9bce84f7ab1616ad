//! Approved pictures: where they are kept, and whether a new one matches.

use std::path::Path;

use super::{compare, picture::Picture};
use crate::{
    checks::refusal::Refusal,
    config::Page,
    fs,
    model::{BASELINES_DIR, reason, text},
};

const MAX_FILE_BYTES: u64 = 128 << 20;

/// The folder of a page's baselines, relative to the root. Each has the name of its artifact.
pub fn folder(page: &str) -> String {
    let stem = text::file_stem(page);
    // Two names must not share a folder, also where the file system ignores case.
    let suffix = if stem.to_lowercase() == page {
        String::new()
    } else {
        format!("-{}", &blake3::hash(page.as_bytes()).to_hex()[..8])
    };
    format!("{BASELINES_DIR}/{stem}{suffix}")
}

/// Why the picture does not match, with a picture of the difference where there is one.
pub fn mismatch(
    page: &Page,
    root: &Path,
    file: &str,
    png: &[u8],
    has_masks: bool,
) -> Option<(Refusal, Option<Vec<u8>>)> {
    let path = format!("{}/{file}", folder(&page.name));
    let approve = text::command_line(&["harness", "baseline", "approve", &page.name]);
    let lacking = |detail: String| {
        Some((
            Refusal::fail(
                reason::NO_BASELINE,
                detail,
                format!("look at the picture; if it is right: {approve}"),
            ),
            None,
        ))
    };
    let stored = match fs::read_limited(&root.join(&path), MAX_FILE_BYTES) {
        Ok(stored) if stored == png => return None,
        Ok(stored) => stored,
        Err(cause) if fs::is_absent(&cause) => {
            return lacking(format!("there is no baseline {path} yet"));
        }
        Err(cause) => return lacking(format!("the baseline {path} can't be read: {cause}")),
    };
    let (old, new) = match (Picture::decode(&stored), Picture::decode(png)) {
        (Ok(old), Ok(new)) => (old, new),
        (Err(cause), _) | (_, Err(cause)) => {
            return lacking(format!("the baseline {path} is no picture: {cause}"));
        }
    };
    let hint = format!("look at the diff; if the change is meant: {approve}");
    let ((old_width, old_height), (width, height)) = (old.0.dimensions(), new.0.dimensions());
    let resized =
        format!("the picture is {width}x{height}, and its baseline {old_width}x{old_height}");
    if old_width != width {
        return Some((Refusal::fail(reason::VISUAL_DIFF, resized, hint), None));
    }
    let differences = compare::differences(&old, &new, has_masks);
    let share = differences.len() as f64 / old.bounds().area().max(new.bounds().area());
    if share <= page.baseline_tolerance.unwrap_or(0.0) {
        return None;
    }
    let detail = match old_height == height {
        true => format!(
            "{} ({:.3}%) changed from the baseline",
            text::plural(differences.len() as u64, "pixel"),
            share * 100.0
        ),
        false => resized,
    };
    let hint = format!("{hint}; if that part changes by itself: mask = [\"SELECTOR\"]");
    Some((
        Refusal::fail(reason::VISUAL_DIFF, detail, hint),
        Some(compare::draw(&new, &differences).encode()),
    ))
}
