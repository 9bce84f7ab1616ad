//! Finds the commits that done records accept. Records are read from git's history, so deleting
//! them changes nothing.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    evidence::done::{self, DoneRecord},
    model::{CommitId, DONE_DIR, Result, TASKS_DIR, paths::ACCEPTED_FILE},
    project::Project,
    sys::fs,
    worktree::{Objects, ancestry},
};

pub(super) const RECORD_FOLDERS: [&str; 2] = [DONE_DIR, TASKS_DIR];
/// Older records than these lie behind newer ones.
const MAX_READ: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Acceptance {
    pub commit: CommitId,
    /// The commit with the files that were signed. It is another only after an amend.
    pub signed: CommitId,
    /// The record's path, and a commit that has it.
    pub record: (String, Option<CommitId>),
}

/// The last answer. The next one builds on it, so that no history is walked twice.
#[derive(Serialize, Deserialize)]
struct Walked {
    head: CommitId,
    stops: Vec<CommitId>,
    found: Vec<Acceptance>,
}

/// Gives the nearest commits that the records committed between `stops` and `head` accept.
pub(super) fn by_history(
    project: &Project,
    objects: &Objects,
    head: &CommitId,
    stops: &[CommitId],
) -> Result<Vec<Acceptance>> {
    let path = project.root.join(ACCEPTED_FILE);
    let walked = fs::read_sealed(&path).and_then(|it| serde_json::from_slice::<Walked>(&it).ok());
    let (mut found, mut ends) = (Vec::new(), stops.to_vec());
    if let Some(walked) = walked.filter(|it| it.stops == stops && !objects.is_shallow()) {
        if walked.head == *head {
            return Ok(walked.found);
        }
        if !ancestry::ancestors_among(objects, head, std::slice::from_ref(&walked.head))?.is_empty()
        {
            ends.push(walked.head);
            found = walked.found;
        }
    }
    let added = ancestry::additions(objects, head, &ends, &RECORD_FOLDERS)?.into_iter();
    let added = added.filter(|(_, path)| done::order_in(path).is_some()).take(MAX_READ);
    let places = added.map(|(commit, path)| (path, Some(commit))).collect_vec();
    let records = read(project, objects, &places)?;
    let bound = records.iter().flatten().map(|record| record.commit.clone()).collect_vec();
    let ancestors = ancestry::ancestors_among(objects, head, &bound)?;
    for (place, record) in places.into_iter().zip(records) {
        let (Some(record), Some(brought)) = (record, place.1.clone()) else { continue };
        let commit =
            if ancestors.contains(&record.commit) { record.commit.clone() } else { brought };
        let signed = if is_amended(objects, &record.commit, &commit)? {
            record.commit
        } else {
            commit.clone()
        };
        found.push(Acceptance { commit, signed, record: place });
    }
    let newest =
        ancestry::newest(objects, &found.iter().map(|it| it.commit.clone()).collect_vec())?;
    found.retain(|it| newest.contains(&it.commit));
    let walked = Walked { head: head.clone(), stops: stops.to_vec(), found };
    if !objects.is_shallow() {
        let bytes = serde_json::to_vec(&walked).unwrap_or_default();
        project.worktree.write_cache(|_| fs::write_sealed(&path, &bytes));
    }
    Ok(walked.found)
}

/// `git commit --amend` can bring a record in together with work that it never saw.
fn is_amended(objects: &Objects, bound: &CommitId, brought: &CommitId) -> Result<bool> {
    let parents = |commit: &CommitId| {
        Some(ancestry::log(objects, std::slice::from_ref(commit), &[], 1).ok()?.pop()?.parents)
    };
    Ok(bound != brought
        && parents(bound).is_some_and(|of_bound| Some(of_bound) == parents(brought))
        && objects.fingerprint(bound)? != objects.fingerprint(brought)?)
}

/// Reads each record from the work tree, or else from its commit. A damaged one is `None`.
pub(super) fn read(
    project: &Project,
    objects: &Objects,
    places: &[(String, Option<CommitId>)],
) -> Result<Vec<Option<DoneRecord>>> {
    let here =
        |(path, _): &(String, _)| done::read(&project.root, path).ok().map(|it| it.predicate);
    let mut records = places.iter().map(here).collect_vec();
    let prefix = project.worktree.repository.root_prefix();
    let lacking = records.iter_mut().zip(places).filter(|(record, _)| record.is_none());
    let (lacking, names): (Vec<_>, Vec<String>) = lacking
        .filter_map(|(record, (path, commit))| {
            Some(((record, path), format!("{}:{prefix}{path}", commit.as_ref()?)))
        })
        .unzip();
    let blobs = objects.blobs(&names.iter().map(String::as_str).collect_vec())?;
    for ((record, path), bytes) in lacking.into_iter().zip(blobs) {
        *record = bytes.and_then(|bytes| done::parse(path, &bytes).ok()).map(|it| it.predicate);
    }
    Ok(records)
}

/// Lists the records that a commit holds, newest first.
pub(super) fn paths_in(objects: &Objects, commit: &CommitId) -> Result<Vec<String>> {
    let mut paths = objects.paths_in(commit, &RECORD_FOLDERS)?;
    paths.retain(|path| done::order_in(path).is_some());
    paths.sort_by_cached_key(|path| std::cmp::Reverse(done::order_in(path)));
    Ok(paths)
}
