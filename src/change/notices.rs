//! The notices that a change's files and tests give, without any experiment.

use itertools::Itertools;

use super::{
    comparison::Comparison,
    diff::{ChangedFile, MAX_ADDED},
    ignored_source,
    lost_tests::LostTests,
    reading::{declared_tests, dependency_disagreements, suppression},
    roles::{is_dependency_list, is_snapshot},
};
use crate::{
    evidence::done,
    model::{
        BASELINES_DIR, DisagreementKind, Finding, Notice, Result, Suppression, text::has_words,
    },
    rules::{claims::may_run_tests, suite::Suite, test_name::is_in_file},
};

type ListNotice = fn(Vec<String>) -> Notice;

pub(super) fn find(change: &Comparison, lost: &LostTests) -> Result<Vec<Notice>> {
    let Comparison { diff, present, base, .. } = change;
    let paths = |wanted: &dyn Fn(&ChangedFile) -> bool| {
        diff.files.iter().filter(|file| wanted(file)).map(|file| file.shown.clone()).collect_vec()
    };
    let here = done::list(&present.project.root)?.into_iter().sorted().collect_vec();
    let removed_records = base.record_paths.iter().filter(|path| here.binary_search(path).is_err());
    let is_found = |gate: &str| {
        lost.findings
            .iter()
            .any(|it| matches!(it, Finding::FewerTests { check, .. } if check == gate))
    };
    let gone = lost
        .since_base
        .iter()
        .filter(|(gate, _)| !is_found(gate))
        .flat_map(|(_, it)| it.gone.clone());
    let skipped = lost.since_base.values().flat_map(|it| it.added_skipped.clone()).collect_vec();
    let not_run = files_not_run(change, lost);
    let lists: [(ListNotice, Vec<String>); 9] = [
        (Notice::RecordsRemoved, removed_records.cloned().collect()),
        (Notice::TestsRemoved, gone.collect()),
        (Notice::RedTestsGone, lost.red_gone.clone()),
        (Notice::NewTestsSkipped, if not_run.is_empty() { skipped } else { Vec::new() }),
        (Notice::TestFilesNotRun, not_run),
        (Notice::SetupChanged, paths(&|it| it.parts.setup)),
        (Notice::SnapshotsChanged, paths(&|it| it.before.is_some() && is_snapshot(&it.name))),
        (
            Notice::BaselinesApproved,
            paths(&|it| it.after.is_some() && it.shown.starts_with(BASELINES_DIR)),
        ),
        (Notice::IgnoredSource, ignored_source::find(change)?),
    ];
    let mut notices = lists
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(notice, items)| notice(items))
        .collect_vec();

    notices.extend(diff.is_partial.then_some(Notice::TooLarge(MAX_ADDED)));
    let suppressed = suppressions(change);
    notices.extend((!suppressed.is_empty()).then_some(Notice::Suppressed(suppressed)));
    let (repository, names) =
        (&present.project.worktree.repository, diff.files.iter().map(|it| &*it.name));
    let mut disagreements = dependency_disagreements(&repository.top, &names.collect_vec());
    // An installation that was out of step before is not this change's doing.
    disagreements.retain(|it| {
        let lists = diff
            .files
            .iter()
            .filter(|file| file.name == it.manifest || is_dependency_list(&file.name));
        let names = |file: &ChangedFile| {
            // A lockfile gives a package's name a line or two above its version.
            let all = file.new_text.lines().collect_vec();
            let near = |(line, _): &(u32, String)| {
                all[(*line as usize).saturating_sub(3)..*line as usize].iter()
            };
            all.is_empty()
                || file.lines().added.iter().flat_map(near).any(|line| has_words(line, &it.package))
        };
        matches!(it.kind, DisagreementKind::NotLocked | DisagreementKind::LockedOtherwise)
            || lists.into_iter().any(names)
    });
    disagreements
        .iter_mut()
        .for_each(|it| it.manifest = repository.display(it.manifest.as_bytes()));
    notices.extend((!disagreements.is_empty()).then_some(Notice::Dependencies(disagreements)));
    Ok(notices)
}

/// A marker that only moved, or stayed on an edited line, silences nothing new.
fn suppressions(Comparison { diff, .. }: &Comparison) -> Vec<Suppression> {
    let marked = |file: &ChangedFile, lines: &[(u32, String)]| {
        let mark = |(line, text): &(u32, String)| {
            let marker = suppression(&file.name, text)?;
            Some((
                Suppression { path: file.shown.clone(), line: *line, marker },
                text.trim().to_owned(),
            ))
        };
        lines.iter().filter_map(mark).collect_vec()
    };
    let mut added =
        diff.files.iter().flat_map(|file| marked(file, &file.lines().added)).collect_vec();
    let mut removed =
        diff.files.iter().flat_map(|file| marked(file, &file.lines().removed)).collect_vec();
    type Marked = (Suppression, String);
    let is_moved = |one: &Marked, other: &Marked| one.1 == other.1;
    let is_edited = |one: &Marked, other: &Marked| {
        (&one.0.path, one.0.marker) == (&other.0.path, other.0.marker)
    };
    for is_same in [is_moved, is_edited] {
        added.retain(|new| {
            removed
                .iter()
                .position(|old| is_same(old, new))
                .map(|at| removed.swap_remove(at))
                .is_none()
        });
    }
    added.into_iter().map(|(suppression, _)| suppression).collect()
}

/// Gives the added files that declare tests, none of which any gate can have run.
fn files_not_run(change: &Comparison, lost: &LostTests) -> Vec<String> {
    let gates = change.present.checks.iter().filter(|check| may_run_tests(check));
    let gates = gates.map(|it| change.present.suites.get(&it.name).map(|suite| (&it.name, suite)));
    let Some(gates) = gates.collect::<Option<Vec<_>>>().filter(|_| change.present.has_all_checks())
    else {
        return Vec::new();
    };
    let is_left_out = |file: &&ChangedFile| {
        let tests =
            change.declared.added.iter().filter(|test| test.path == file.name).collect_vec();
        // A runner fills in a name that is a template, so its absence shows nothing.
        let is_plain = tests.iter().all(|test| !test.name.contains(['%', '$', '{']));
        let lacks = |(gate, Suite { names, .. }): &(&String, &Suite)| {
            let is_named =
                |name: &String| tests.iter().any(|test| test.is(name) || name.contains(&test.name));
            match lost.since_base.get(*gate) {
                _ if !names.passed_files.is_empty() => {
                    !names.passed_files.iter().any(|it| is_in_file(it, &file.name))
                }
                Some(difference) if !difference.added.is_empty() && !is_plain => false,
                None if !is_plain => false,
                _ if names.all_passed_named => {
                    !names.passed.iter().chain(&names.skipped).any(is_named)
                }
                difference => {
                    let is_level =
                        difference.is_some_and(|it| it.executed == Some(it.executed_before));
                    is_level && change.declared.removed.is_empty()
                }
            }
        };
        let is_all_new = || tests.len() == declared_tests(&file.name, &file.new_text).len();
        file.before.is_none() && !tests.is_empty() && gates.iter().all(lacks) && is_all_new()
    };
    change.diff.tests().filter(is_left_out).map(|file| file.shown.clone()).collect()
}
