//! Tells what the task did to a suite from what came with others' work.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    comparison::Comparison,
    diff::{ChangedFile, Diff},
    earlier_runs::{self, EarlierRun},
    roles::Parts,
};
use crate::{
    model::{Counts, Result},
    rules::{
        suite::{self, Suite, SuiteDifference, Suites},
        test_name::{file_of, is_in_file, is_spelled_in},
    },
    run::failing,
    worktree::ancestry,
};

/// The key is the gate's name.
pub(super) type Differences = BTreeMap<String, SuiteDifference>;

pub(super) fn differences(change: &Comparison, before: &Suites) -> Differences {
    let is_new = |name: &str| change.declared.added.iter().any(|test| test.is(name));
    let mut differences = suite::compare(before, change.present.suites, &is_new);
    differences.retain(|gate, _| before.contains_key(gate));
    differences
}

/// Compares with a run that may lack some of the base, and keeps what the task answers for.
pub(super) fn of_this_task(change: &Comparison, run: &EarlierRun) -> Result<Differences> {
    let Comparison { present, base, .. } = *change;
    let found = differences(change, &run.suites);
    let tips = base.tips.iter().map(|tip| &tip.commit).collect_vec();
    let has_base =
        run.commit == *base.id() && tips.len() == 1 || base.having_all(&tips).contains(&run.commit);
    let is_loss = |it: &SuiteDifference| {
        let named = it.gone.len() + it.failing_unnamed.len() + it.newly_skipped.len();
        named > 0 || it.more_skipped.is_some() || it.executed.unwrap_or(0) < it.executed_before
    };
    if has_base && run.is_counted_alike {
        return Ok(found);
    } else if !found.values().any(is_loss) {
        return Ok(Differences::new());
    }
    let is_later = base.commits.iter().any(|it| it.id == run.commit);
    let after_run =
        is_later.then(|| Comparison::new(present, base, Some(&run.commit))).transpose()?;
    let Comparison { diff, declared, .. } = after_run.as_ref().unwrap_or(change);
    // Where git lacks the run's commit, the others may have changed anything.
    let by_others = present
        .objects
        .diff(
            (&run.commit, &diff.tree),
            &format!("whole {}", present.project.config_blobs[0]),
            |_| Ok(()),
        )
        .ok()
        .map(|it| it.0);
    let others_may = |has: fn(Parts) -> bool| {
        let paths = by_others.iter().flatten().map(|it| String::from_utf8_lossy(&it.path));
        by_others.is_none() || paths.into_iter().any(|path| has(diff.roles.possible(&path)))
    };
    let removes_lines = diff.changes_setup()
        || diff.tests().any(|it| it.after.is_none() || !it.lines().removed.is_empty());
    if !others_may(|it| it.tests || it.setup)
        && diff.takes_from_tests()
        && (run.is_counted_alike || removes_lines)
    {
        return Ok(found);
    }
    let is_narrowed = diff.changes_setup() && !others_may(|it| it.setup);
    let gone = found.values().flat_map(|it| &it.gone).filter(|_| is_narrowed).collect();
    let left_out = failing::in_source(present.source(), gone);
    let took = |name: &str| left_out.iter().any(|it| it == name) || took(diff, name);
    let brought = |name: &str| {
        diff.files.iter().any(|it| it.after.is_some() && holds(it, &it.new_text, name))
    };
    let altered = |name: &str| {
        let is_on_new_line =
            |file: &ChangedFile| file.lines().added.iter().any(|it| is_spelled_in(name, &it.1));
        declared.changed.iter().any(|test| test.is(name))
            || diff.tests().any(|it| is_in_file(name, &it.name) || is_on_new_line(it))
    };
    Ok(found
        .into_iter()
        .map(|(gate, it)| (gate, it.explained_by(&took, &altered, &brought)))
        .collect())
}

/// Whether this diff removes the test from a file that had it.
pub(super) fn took(diff: &Diff, name: &str) -> bool {
    diff.files.iter().any(|file| {
        let keeps = file.after.is_some() && holds(file, &file.new_text, name);
        (file.parts.tests || file.after.is_none())
            && file.before.is_some()
            && holds(file, &file.old_text, name)
            && !keeps
    })
}

/// A test may be a whole file, and is then named by its path.
fn holds(file: &ChangedFile, text: &str, name: &str) -> bool {
    is_in_file(name, &file.name)
        || file_of(name).is_none_or(|own| is_in_file(own, &file.name)) && is_spelled_in(name, text)
}

/// For runners that name no passes, two sides' counts are added up over those of their fork.
pub(super) fn merged_counts(change: &Comparison, earlier: &[EarlierRun]) -> Result<Suites> {
    let on = |commit| earlier.iter().find(|run| run.commit == commit && run.is_counted_alike);
    let tips = change.base.tips.iter().map(|tip| tip.signed.clone()).collect_vec();
    let sides = tips.iter().cloned().map(on).collect_vec();
    let ([Some(one), Some(other)], true) = (&sides[..], change.diff.takes_from_tests()) else {
        return Ok(Suites::new());
    };
    let fork = ancestry::common_ancestor(change.present.objects, &tips);
    let fork = fork.map(|it| earlier_runs::recorded_in(change.present, &it)).transpose()?.flatten();
    let merge = |(gate, fork): (String, Suite)| {
        let [one, other] = [one, other]
            .map(|side| side.suites.get(&gate).filter(|it| !it.names.all_passed_named)?.counts);
        let (one, other, fork) = (one?, other?, fork.counts?);
        let sum = |count: fn(Counts) -> u64| {
            count(one).saturating_add(count(other)).saturating_sub(count(fork))
        };
        let counts = Counts {
            passed: sum(|it| it.executed()),
            skipped: sum(|it| it.skipped),
            ..Counts::default()
        };
        Some((gate, Suite { counts: Some(counts), ..Suite::default() }))
    };
    Ok(fork.into_iter().flatten().filter_map(merge).collect())
}
