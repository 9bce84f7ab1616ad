//! The base of a change: what HEAD would hold had this task done nothing.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::accepted::{self, Acceptance};
use crate::{
    evidence::{
        done::{self, DoneRecord},
        history::History,
    },
    model::{CommitId, ErrorCode, Result},
    project::Project,
    worktree::{
        Objects, Snapshot,
        ancestry::{self, Commit},
        merged_tree, way_to_revision,
    },
};

/// A change of more commits is judged by its base and the newest of them.
const MAX_COMMITS: usize = 1000;
/// Of the records that one commit holds, only the newest can be about its files.
const RECORDS_TRIED: usize = 3;
const MAX_UNCOMMITTED: usize = 50;

pub struct Base {
    /// The nearest accepted ancestors. Where there are several, the base is their merge.
    pub tips: Vec<Tip>,
    /// The commits from HEAD back to the tips, children first.
    pub commits: Vec<Commit>,
    /// The records that could tell of the tips, newest first.
    pub records: Vec<DoneRecord>,
    /// The paths of the records that the tips hold, or that accept them.
    pub record_paths: BTreeSet<String>,
    /// Records that are not committed yet, and whose commit has been rebased or amended.
    pub displaced: Vec<DoneRecord>,
}

#[derive(Clone)]
pub struct Tip {
    pub commit: CommitId,
    /// This is the commit to compare with.
    pub signed: CommitId,
}

impl Base {
    /// Gives `None` where nothing came before the present content.
    pub fn find(
        project: &Project,
        objects: &Objects,
        (snapshot, dirty): (&Snapshot, bool),
        history: &History,
    ) -> Result<Option<Self>> {
        let Some(head) = &snapshot.head.commit else { return Ok(None) };
        let shared = ancestry::merge_bases(
            objects,
            head,
            &ancestry::default_tips(objects, snapshot.head.branch.as_deref())?,
        );
        let mut accepted = accepted::by_history(project, objects, head, &shared)?;

        let committed: BTreeSet<String> = accepted::paths_in(objects, head)?.into_iter().collect();
        let loose = done::list(&project.root)?.into_iter().filter(|it| !committed.contains(it));
        let loose =
            loose.take(MAX_UNCOMMITTED).filter_map(|it| done::read(&project.root, &it).ok());
        let loose = loose.map(|signed| signed.predicate).collect_vec();
        let ancestors = ancestry::ancestors_among(
            objects,
            head,
            &loose.iter().map(|it| it.commit.clone()).collect_vec(),
        )?;
        let (placed, displaced): (Vec<_>, Vec<_>) =
            loose.into_iter().partition(|it| ancestors.contains(&it.commit));
        accepted.extend(placed.iter().map(|record| {
            let (commit, signed) = (record.commit.clone(), record.commit.clone());
            Acceptance { commit, signed, record: (record.path(), None) }
        }));

        let all = accepted.iter().map(|it| it.commit.clone()).chain(shared.clone()).collect_vec();
        let mut commits = ancestry::newest(objects, &all)?;
        if commits.is_empty() {
            commits.extend(first_that_ran(objects, head, dirty, history)?);
        }
        accepted.retain(|it| commits.contains(&it.commit));
        let tip = |commit: CommitId| {
            let of_record =
                accepted.iter().find(|it| it.commit == commit && !shared.contains(&commit));
            Tip { signed: of_record.map_or(commit.clone(), |it| it.signed.clone()), commit }
        };
        let tips = commits.into_iter().sorted().map(tip).collect_vec();
        if tips.is_empty() {
            return Ok(None);
        }
        let places = accepted.into_iter().map(|it| it.record).collect();
        let mut base = Self::at(project, objects, head, tips, places)?;
        base.record_paths.extend(committed);
        Ok(Some(Self { displaced, ..base }))
    }

    /// Takes the merge base with `named`, or `named` itself where a shallow clone shows none.
    pub fn named(
        project: &Project,
        objects: &Objects,
        head: &CommitId,
        named: &CommitId,
    ) -> Result<Self> {
        let mut commits = ancestry::merge_bases(objects, head, std::slice::from_ref(named));
        if commits.is_empty() {
            commits.push(named.clone());
        }
        let tips = commits.into_iter().map(|commit| Tip { signed: commit.clone(), commit });
        Self::at(project, objects, head, tips.collect(), Vec::new())
    }

    fn at(
        project: &Project,
        objects: &Objects,
        head: &CommitId,
        tips: Vec<Tip>,
        mut places: Vec<(String, Option<CommitId>)>,
    ) -> Result<Self> {
        let mut record_paths: BTreeSet<String> = places.iter().map(|it| it.0.clone()).collect();
        for Tip { commit, .. } in &tips {
            let paths = accepted::paths_in(objects, commit)?;
            places.extend(
                paths.iter().take(RECORDS_TRIED).map(|it| (it.clone(), Some(commit.clone()))),
            );
            record_paths.extend(paths);
        }
        let places = places.into_iter().unique_by(|it| it.0.clone()).collect_vec();
        let records = accepted::read(project, objects, &places)?.into_iter().flatten();
        let records = records.sorted_by_key(|record| std::cmp::Reverse(record.order)).collect();
        let stops = tips.iter().map(|tip| tip.commit.clone()).collect_vec();
        let commits = match stops.contains(head) {
            true => Vec::new(),
            false => ancestry::log(objects, std::slice::from_ref(head), &stops, MAX_COMMITS)?,
        };
        Ok(Self { tips, commits, records, record_paths, displaced: Vec::new() })
    }

    pub fn id(&self) -> &CommitId {
        &self.tips[0].signed
    }

    pub fn signed_tips(&self) -> Vec<CommitId> {
        self.tips.iter().map(|tip| tip.signed.clone()).collect()
    }

    /// Gives the tree of the base, or of its merge with one of the commits since.
    pub fn tree(&self, objects: &Objects, with: Option<&CommitId>) -> Result<String> {
        let mut merged = self.tips.iter().map(|tip| &tip.signed).chain(with).unique().collect_vec();
        let ends = self.tips.iter().map(|tip| &tip.commit).chain(with).collect_vec();
        let joins = self.having_all(&ends);
        let join = self.commits.iter().rev().map(|it| &it.id).find(|id| joins.contains(id));
        // A tip that is already behind that commit adds nothing.
        if let Some(with) = with {
            merged.retain(|it| *it == with || !self.having_all(&[it]).contains(with));
        }
        merged_tree(objects, &merged, join.unwrap_or(self.id()))
    }

    /// Gives those of the commits since the base that have, or are, each of `ends`.
    pub fn having_all(&self, ends: &[&CommitId]) -> BTreeSet<&CommitId> {
        let mut reached: HashMap<&CommitId, BTreeSet<&CommitId>> =
            ends.iter().map(|&end| (end, [end].into())).collect();
        for Commit { id, parents } in self.commits.iter().rev() {
            let inherited =
                parents.iter().filter_map(|it| reached.get(it)).flatten().copied().collect_vec();
            reached.entry(id).or_default().extend(inherited);
        }
        let count = ends.iter().unique().count();
        self.commits.iter().map(|it| &it.id).filter(|id| reached[id].len() == count).collect()
    }
}

/// With nothing accepted, the task began where the checks first ran.
fn first_that_ran(
    objects: &Objects,
    head: &CommitId,
    dirty: bool,
    history: &History,
) -> Result<Option<CommitId>> {
    let is_detached_only = history.heads.iter().all(|it| !it.is_on_branch);
    let ran = history.heads.iter().filter(|it| it.is_on_branch || is_detached_only);
    let ran =
        ancestry::ancestors_among(objects, head, &ran.map(|it| it.commit.clone()).collect_vec())?;
    match ancestry::common_ancestor(objects, &ran).filter(|oldest| oldest != head) {
        None if dirty => Ok(Some(head.clone())),
        None => Ok(ancestry::log(objects, std::slice::from_ref(head), &[], 1)?
            .pop()
            .and_then(|it| it.parents.into_iter().next())),
        oldest => Ok(oldest),
    }
}

/// The revision of `--base`. It is resolved before anything runs.
pub struct NamedRevision {
    pub revision: String,
    pub(super) commit: CommitId,
}

impl NamedRevision {
    pub fn resolve(project: &Project, revision: &str) -> Result<Self> {
        let Some(commit) = project.worktree.repository.resolve_commit(revision)? else {
            let message = format!("--base {revision} can't be read: it names no commit here");
            let hint = way_to_revision(&project.worktree.repository, revision);
            return Err(ErrorCode::BadBase.error(message, hint));
        };
        Ok(Self { revision: revision.to_owned(), commit })
    }
}
