//! A PRD that the user brought: its numbering may be completed, and its wording is theirs.

use std::collections::BTreeSet;

use super::{PRD, prd};
use crate::{
    feature::{
        Feature,
        event::{Event, ImportedPrd},
        markdown, words,
    },
    model::{Error, Result, text},
};

/// An import never overwrites another text.
pub fn require_room_for(feature: &Feature, prd: Option<&ImportedPrd>) -> Result<()> {
    let Some(prd) = prd else { return Ok(()) };
    if prd.text.trim().is_empty() {
        let message = format!("{} is empty", prd.file_name);
        return Err(Error::usage("input", message, "give the PRD's file, or leave --prd out"));
    }
    if feature.place().path(PRD).exists() && feature.text_of(PRD) != prd.text {
        let message = format!("{} exists and holds another text", feature.place().shown(PRD));
        return Err(Error::refused("exists", message, "move it away, then import again"));
    }
    Ok(())
}

/// Completes an import, if that is the newest event.
pub fn write_imported(feature: &Feature) -> Result<()> {
    match feature.log.entries.last().map(|entry| &entry.body) {
        Some(Event::Started { prd: Some(prd), .. } | Event::Replanned { prd: Some(prd), .. })
            if !feature.place().path(PRD).exists() =>
        {
            feature.place().write(PRD, &prd.text)
        }
        _ => Ok(()),
    }
}

pub fn faults(feature: &Feature) -> Option<String> {
    let imported = feature.state.prd.as_ref()?;
    let shown = feature.place().shown(PRD);
    let cause = match feature.place().read(PRD) {
        Ok(Some(text)) => difference(&imported.text, &text)?,
        Ok(None) => format!("it is missing: copy {} there again", imported.file_name),
        Err(cause) => return Some(cause),
    };
    Some(format!("{shown} was imported, so only missing REQ-n may be inserted, but {cause}"))
}

/// A line's words, with its numbers spelled one way and those that `keep` rejects left out.
fn tokens(line: &str, keep: impl Fn(u32) -> bool) -> Vec<String> {
    let line = markdown::without_marker(line);
    let words = |text| words::split_exactly(text).into_iter().map(str::to_owned);
    let (mut tokens, mut rest) = (Vec::new(), 0);
    for (number, place) in prd::labels(line) {
        tokens.extend(words(&line[rest..place.start]));
        tokens.extend(keep(number).then(|| prd::label(number)));
        rest = place.end;
    }
    tokens.extend(words(&line[rest..]));
    tokens
}

/// Compares words, not lines, so that a formatter's wrapping is no change. Besides new numbers it
/// allows a requirement written into a skipped number, and an "Overview delta" section.
fn difference(original: &str, present: &str) -> Option<String> {
    let original = markdown::lines(original);
    let labels = original.iter().flat_map(|line| prd::labels(line.text));
    let numbers: BTreeSet<u32> = labels.map(|(number, _)| number).collect();
    let is_gap = |number: u32| !numbers.contains(&number) && numbers.last() > Some(&number);
    let placed = original.iter().enumerate().flat_map(|(index, line)| {
        tokens(line.text, |_| true).into_iter().map(move |token| (token, index))
    });
    let (expected, origins): (Vec<String>, Vec<usize>) = placed.unzip();
    let quote = |line: &str| text::shorten(line.trim(), 120).into_owned();

    let present = markdown::lines(present);
    let delta = prd::overview_delta(&present).unwrap_or_default();
    let (mut matched, mut filling) = (0, false);
    for (index, line) in present.iter().enumerate() {
        let found = tokens(line.text, |number| numbers.contains(&number));
        let fills = prd::leading_label(line.text).is_some_and(is_gap);
        if expected[matched..].starts_with(&found) {
            matched += found.len();
            filling = found.is_empty() && (filling || fills);
        } else if fills || delta.contains(&index) || std::mem::take(&mut filling) {
            continue;
        } else {
            let was = origins.get(matched).map(|&origin| quote(original[origin].text));
            let was = was.map_or("nothing".to_owned(), |was| format!("\"{was}\""));
            return Some(format!(
                "line {} is reworded or renumbered: it reads \"{}\" where the import has {was}",
                index + 1,
                quote(line.text)
            ));
        }
    }
    let lost = original[*origins.get(matched)?].text;
    Some(format!("this line of the import is reworded or gone: \"{}\"", quote(lost)))
}

#[cfg(test)]
mod tests {
    use super::difference;

    const PRD: &str = "# Export\n\n- REQ-1 导出 CSV.\n- Mask phones.\n- REQ-4 In < 2.5 s.\n";

    #[test]
    fn only_numbers_may_be_inserted() {
        for allowed in [
            PRD.replace("- Mask", "* **REQ-2**: Mask").replace('\n', "\r\n"),
            PRD.replace("phones.", "phones (REQ-5)."),
            PRD.replace("- REQ-4", "- REQ-3 Log it.\n- REQ-4"),
            format!("{PRD}\n## Overview delta\n\nAdds export.\n"),
        ] {
            assert_eq!(difference(PRD, &allowed), None, "{allowed}");
        }
        for refused in [
            PRD.replace("Mask phones", "REQ-2 Hide phones"),
            PRD.replace("REQ-4", "REQ-2"),
            PRD.replace("REQ-4", "REQ-5"),
            PRD.replace('<', ">"),
            PRD.replace("2.5", "2-5"),
            PRD.replace("2.5", "-2.5"),
            PRD.replace("导出", "导入"),
            PRD.replace("- Mask phones.\n", ""),
            format!("{PRD}- REQ-5 Also print.\n"),
        ] {
            assert!(difference(PRD, &refused).is_some(), "{refused}");
        }
    }
}
