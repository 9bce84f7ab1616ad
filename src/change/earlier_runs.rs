//! Finds what the gates ran on the base and on the commits since, in done records and in the ledger.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::{accepted, base::Base, comparison::Present};
use crate::{
    evidence::{done::DoneRecord, receipt::COUNTING},
    model::{CommitId, Delta, Result},
    rules::suite::Suites,
    worktree::{
        Objects,
        ancestry::{self, Commit},
    },
};

/// A run this many commits before the base may still be about its files, or most of them.
const ANCESTORS_TRIED: usize = 12;
const COMMITS_TRIED: usize = 200;

pub(super) struct EarlierRun {
    pub commit: CommitId,
    pub suites: Suites,
    /// An earlier version of harness may have counted the same tests otherwise.
    pub is_counted_alike: bool,
}

/// Commits with the same place hold the same files: the same delta from one ancestor.
type Place<'a> = (&'a CommitId, Delta);

/// Those on the tips come first, then those since, oldest first, then those from before the base.
pub(super) fn find(present: &Present, base: &Base) -> Result<Vec<EarlierRun>> {
    let Present { objects, ledger, .. } = *present;
    let heads = &ledger.history().heads;
    let mut before = Vec::new();
    for tip in &base.tips {
        let mut line =
            ancestry::log(objects, std::slice::from_ref(&tip.signed), &[], ANCESTORS_TRIED)?;
        let has_run =
            |it: &Commit| heads.iter().any(|head| head.commit == it.id && !head.runs.is_empty());
        line.truncate(line.iter().rposition(has_run).unwrap_or(0) + 1);
        before.extend(line.into_iter().rev());
    }
    let since = base.commits.iter().take(COMMITS_TRIED).rev().collect_vec();
    let commits = before.iter().chain(since.iter().copied()).unique_by(|it| &it.id).collect_vec();
    let is_listed = |id: &CommitId| commits.iter().any(|it| it.id == *id);
    let pairs = commits
        .iter()
        .filter_map(|it| Some((&it.id, it.parents.first().filter(|it| is_listed(it))?)))
        .collect_vec();
    let has_runs = heads.iter().any(|head| !head.runs.is_empty() && is_listed(&head.commit));
    let deltas = if has_runs && !pairs.is_empty() {
        objects.deltas(&pairs, &present.project.config_blobs[0])?
    } else {
        Vec::new()
    };
    let steps: HashMap<_, _> = pairs.iter().map(|it| it.0).zip(deltas).collect();
    let mut places: HashMap<&CommitId, Place> = HashMap::new();
    for Commit { id, parents } in &commits {
        let parent = parents.first().and_then(|it| places.get(it)).zip(steps.get(id));
        places.insert(id, parent.map_or((id, Delta::default()), |(at, step)| (at.0, at.1 ^ *step)));
    }

    let mut receipts: HashMap<Place, BTreeMap<&str, _>> = HashMap::new();
    for head in heads {
        let Some(&(origin, delta)) = places.get(&head.commit) else { continue };
        for run in &head.runs {
            receipts
                .entry((origin, delta ^ run.uncommitted))
                .or_default()
                .insert(&run.check, &run.receipt);
        }
    }
    let mut of_ledger = |commit: &CommitId| {
        let links = receipts.remove(places.get(commit)?)?;
        let read = links
            .into_iter()
            .filter_map(|(check, link)| Some((check, ledger.earlier_run(link)?)))
            .collect_vec();
        let is_counted_alike = read.iter().all(|(_, it)| it.run.counting == COUNTING);
        let suites =
            read.into_iter().map(|(check, it)| (check.to_owned(), it.suite(&present.project.root)));
        Some(EarlierRun { commit: commit.clone(), suites: suites.collect(), is_counted_alike })
    };

    let (mut runs, mut unplaced) = (Vec::new(), base.records.iter().collect_vec());
    for tip in &base.tips {
        let about =
            unplaced.extract_if(.., |record| is_about(objects, record, &tip.signed)).collect_vec();
        let recorded = about
            .first()
            .map(|record| EarlierRun { commit: tip.signed.clone(), ..of_record(record) });
        runs.extend(best_of(recorded, of_ledger(&tip.signed)));
    }
    let is_base_known = base.tips.iter().all(|tip| runs.iter().any(|it| it.commit == tip.signed));
    // Of two commits with the same files, the later has more of the base behind it.
    let mut on_commits = since.iter().rev().filter_map(|it| of_ledger(&it.id)).collect_vec();
    on_commits.reverse();
    runs.extend(on_commits);
    if !is_base_known {
        runs.extend(before.iter().rev().find_map(|it| of_ledger(&it.id)));
        runs.extend(unplaced.first().map(|record| of_record(record)));
    }
    Ok(runs)
}

/// Gives what a done record in this commit says of the commit's own files.
pub(super) fn recorded_in(present: &Present, commit: &CommitId) -> Result<Option<Suites>> {
    let newest = accepted::paths_in(present.objects, commit)?.into_iter().take(1);
    let places = newest.map(|path| (path, Some(commit.clone()))).collect_vec();
    let records = accepted::read(present.project, present.objects, &places)?.into_iter().flatten();
    Ok(records.filter(|it| is_about(present.objects, it, commit)).map(|it| it.suites()).next())
}

fn is_about(objects: &Objects, record: &DoneRecord, commit: &CommitId) -> bool {
    let signed = || record.fingerprint.clone().or_else(|| objects.fingerprint(&record.commit).ok());
    record.commit == *commit
        || signed().is_some_and(|it| objects.fingerprint(commit).ok() == Some(it))
}

fn of_record(record: &DoneRecord) -> EarlierRun {
    let is_counted_alike = record.counting == COUNTING;
    EarlierRun { commit: record.commit.clone(), suites: record.suites(), is_counted_alike }
}

/// This machine's own run is the fairer measure, since another's may skip other tests.
fn best_of(recorded: Option<EarlierRun>, own: Option<EarlierRun>) -> Option<EarlierRun> {
    let Some(mut recorded) = recorded else { return own };
    if let Some(own) = own.filter(|own| own.is_counted_alike == recorded.is_counted_alike) {
        for (gate, suite) in own.suites {
            let is_whole = suite.is_green() && suite.names.all_passed_named;
            if is_whole || !recorded.suites.contains_key(&gate) {
                recorded.suites.insert(gate, suite);
            }
        }
    }
    Some(recorded)
}
