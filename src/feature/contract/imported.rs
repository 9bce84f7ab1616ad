//! A PRD that the user brought: its numbering may be completed, and its wording is theirs.

use std::collections::BTreeSet;

use super::prd::{self, Numbering};
use crate::{
    feature::{
        event::ImportedPrd,
        files::{InputFile, PRD},
        free_text, markdown,
        store::Feature,
        words,
    },
    model::{ErrorCode, Result, text},
};

/// An import never overwrites another text. The store writes `prd.md` once the event is recorded.
pub fn import_prd(feature: &Feature, InputFile { path, text }: InputFile) -> Result<ImportedPrd> {
    let name = path.file_name().filter(|name| *name != "-");
    let file_name = name.map_or(PRD.into(), |name| name.to_string_lossy()).into_owned();
    if text.trim().is_empty() {
        let message = format!("{file_name} is empty");
        return Err(ErrorCode::Input.error(message, "give the PRD's file, or leave --prd out"));
    }
    let (project, present) = (feature.project(), feature.dir().text_of(PRD));
    if present == text
        && let Some(message) = free_text::secret_in(project, &feature.dir().shown(PRD), &text)
    {
        return Err(ErrorCode::Input.error(message, "take the secret out, then import again"));
    }
    let (file_name, text) = (project.masked(&file_name), project.masked(&text));
    if feature.dir().path(PRD).exists() && present != text {
        let message = format!("{} exists and holds another text", feature.dir().shown(PRD));
        return Err(ErrorCode::Exists.error(message, "move it away, then import again"));
    }
    Ok(ImportedPrd { file_name, text })
}

pub fn imported_numbering(feature: &Feature) -> Option<Numbering> {
    feature.state.prd.is_some().then(|| prd::numbering(&feature.dir().text_of(PRD)))
}

/// Tells of the lines of an imported PRD whose numbers are not read.
pub fn imported_warnings(feature: &Feature) -> Vec<String> {
    let unread = feature.state.prd.as_ref().map(|_| prd::unread(&feature.dir().text_of(PRD)));
    unread.map(|it| [it.certain, it.possible].concat()).unwrap_or_default()
}

pub fn imported_fault(feature: &Feature) -> Option<String> {
    let imported = feature.state.prd.as_ref()?;
    let shown = feature.dir().shown(PRD);
    let cause = match feature.dir().read(PRD) {
        Ok(Some(text)) => difference(&imported.text, &text)?,
        Ok(None) => format!("it is missing: copy {} there again", imported.file_name),
        Err(cause) => return Some(cause),
    };
    Some(format!("{shown} was imported, so only missing REQ-n may be inserted, but {cause}"))
}

/// Gives a line's words, with its numbers spelled one way and those that `keep` rejects left out.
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
    // `filling` says that the last line held only a skipped number, whose text may come next.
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
            let reads = format!("it reads \"{}\" where the import has {was}", quote(line.text));
            return Some(format!("line {} is reworded or renumbered: {reads}", index + 1));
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
