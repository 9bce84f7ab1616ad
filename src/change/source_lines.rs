//! The changed lines of source code, and which of them no gate ran.

use itertools::Itertools;

use super::{
    comparison::Comparison,
    diff::{ChangedFile, Diff},
    reading::{test_lines, without_layout},
    roles::{is_accessory, is_code},
};
use crate::{
    model::{Coverage, Notice, Uncovered},
    rules::coverage,
};

/// Gives the files of the product's code in which more than comments and layout changed.
pub(super) fn changed_code(diff: &Diff) -> impl Iterator<Item = &ChangedFile> {
    diff.files.iter().filter(|file| {
        let is_unread = file.old_text.is_empty() && file.new_text.is_empty();
        let has_code = |lines| coverage::has_code(&file.name, lines);
        let is_edited = || has_code(&file.lines().added) || has_code(&file.lines().removed);
        // In Python, what a line belongs to is told by its indentation.
        let is_reformatted = || {
            !file.name.ends_with(".py")
                && without_layout(&file.old_text) == without_layout(&file.new_text)
        };
        file.parts.source
            && is_code(&file.name)
            && !is_accessory(&file.shown)
            && (is_unread || is_edited() && !is_reformatted())
    })
}

/// A report with a problem gives a notice and no lines, since it could have covered any.
pub(super) fn uncovered(change: &Comparison) -> (Option<Vec<Uncovered>>, Option<Notice>) {
    let present = change.present;
    let reports = present
        .passing
        .iter()
        .filter_map(|it| Some((&it.run.start.check.name, it.run.coverage(&present.project.root)?)));
    let (gates, reports): (Vec<&String>, Vec<Coverage>) = reports.unzip();
    if let Some((gate, problem)) =
        gates.iter().zip(&reports).find_map(|(gate, it)| Some((gate, it.problem.clone()?)))
    {
        return (None, Some(Notice::NoCoverage { check: gate.to_string(), problem }));
    }
    if let Some(gate) = gates.first().filter(|_| change.diff.is_partial) {
        let problem =
            "the change adds too many files to be read; commit the import as a task of its own"
                .into();
        return (None, Some(Notice::NoCoverage { check: gate.to_string(), problem }));
    }
    let declaring = present.project.config.gates.iter().filter(|gate| !gate.coverage.is_empty());
    if reports.is_empty() || reports.len() < declaring.count() {
        return (None, None);
    }
    let added = changed_code(&change.diff).map(|file| {
        let tests = test_lines(&file.name, &file.new_text);
        let lines =
            file.lines().added.iter().filter(|(line, _)| !tests.iter().any(|it| it.contains(line)));
        (file.shown.clone(), lines.cloned().collect_vec())
    });
    let uncovered = coverage::uncovered(&added.collect_vec(), &reports);
    let notice = (!uncovered.is_empty()).then(|| Notice::Uncovered(uncovered.clone()));
    (Some(uncovered), notice)
}
