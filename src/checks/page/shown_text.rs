//! The text that a picture shows, kept inside its PNG so that a baseline is still one file.

use std::io::Cursor;

use itertools::Itertools;

use super::{
    facts::{Survey, TextBlock},
    picture::Picture,
};
use crate::{model::text, redact::Redactor};

const KEYWORD: &str = "harness:text";
const MOST_QUOTED: usize = 3;

/// What a mask hides stays hidden.
fn unmasked(survey: &Survey) -> impl Iterator<Item = &TextBlock> {
    survey.blocks.iter().filter(|block| !survey.masks.iter().any(|mask| mask.meets(block.bounds)))
}

fn line(block: &TextBlock, redactor: &Redactor) -> String {
    redactor.text(&block.text).split_whitespace().join(" ")
}

pub fn embed(png: &[u8], survey: &Survey, redactor: &Redactor) -> Option<Vec<u8>> {
    let (Picture(pixels), mut annotated) = (Picture::decode(png).ok()?, Vec::new());
    let mut encoder = png::Encoder::new(&mut annotated, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let lines = unmasked(survey).map(|block| line(block, redactor)).join("\n");
    encoder.add_itxt_chunk(KEYWORD.into(), lines).ok()?;
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(annotated)
}

fn embedded(png: &[u8]) -> Option<String> {
    let reader = png::Decoder::new(Cursor::new(png)).read_info().ok()?;
    reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD)?.get_text().ok()
}

/// Says which text differs from the baseline's. Where that has none, it says what now stands on
/// the pixels that differ.
pub fn change(
    baseline: &[u8],
    survey: &Survey,
    differences: &[(u32, u32)],
    redactor: &Redactor,
) -> Option<String> {
    let Some(old) = embedded(baseline) else {
        let sample = differences.iter().step_by(differences.len() / 2000 + 1);
        let differs = |block: &&TextBlock| {
            sample.clone().any(|&(x, y)| block.bounds.contains(x.into(), y.into()))
        };
        let there = Vec::from_iter(unmasked(survey).filter(differs).map(|it| line(it, redactor)));
        return quoted(&there).map(|there| format!("it now reads {there} there"));
    };
    let mut gone = Vec::from_iter(old.lines().map(str::to_owned));
    let mut new = Vec::from_iter(unmasked(survey).map(|block| line(block, redactor)));
    new.retain(|line| gone.iter().position(|old| old == line).map(|at| gone.remove(at)).is_none());
    Some(match (quoted(&gone), quoted(&new)) {
        (Some(gone), Some(new)) => format!("{gone} became {new}"),
        (Some(gone), None) => format!("it no longer shows {gone}"),
        (None, Some(new)) => format!("it now also shows {new}"),
        (None, None) => "its text is the same".into(),
    })
}

fn quoted(lines: &[String]) -> Option<String> {
    let each = Vec::from_iter(lines.iter().map(|line| format!("\"{}\"", text::shorten(line, 60))));
    (!each.is_empty()).then(|| text::join_truncated(&each, MOST_QUOTED))
}
