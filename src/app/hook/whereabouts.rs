//! Finds the projects that an agent may have worked in.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{cache::Cache, payload::Payload};
use crate::{
    app::session::Session,
    config,
    model::CommitId,
    worktree::{self, Repository},
};

/// It lies in the home folder, since the agent may leave every project.
const SESSIONS_DIR: &str = "sessions";
const MAX_FOLDERS: usize = 8;

/// Where one session has been.
#[derive(Default, Serialize, Deserialize)]
pub struct Whereabouts {
    /// The latest comes first.
    folders: Vec<PathBuf>,
    /// The worktrees of those folders' repositories when the turn began, with their HEADs.
    heads: BTreeMap<PathBuf, CommitId>,
}

/// The projects in one worktree.
pub struct Checkout {
    pub top: PathBuf,
    pub roots: BTreeSet<PathBuf>,
    pub has_new_commits: bool,
    /// It was made during the turn, and the agent was not seen in it.
    pub is_unvisited: bool,
}

impl Whereabouts {
    /// A subagent answers only for where it stands, since its parent answers for the rest.
    pub fn recall(session: &Session, payload: &Payload) -> Self {
        let known = cache(session).and_then(|cache| cache.get(payload.session()));
        let Self { mut folders, heads } = known.unwrap_or_default();
        folders.retain(|_| payload.subagent().is_none());
        let folders = payload.folders().into_iter().chain(folders);
        let folders = folders.filter_map(|folder| folder.canonicalize().ok()).unique();
        Self { folders: folders.take(MAX_FOLDERS).collect(), heads }
    }

    /// Without this record the hooks still know the agent's present folder, so it may be lost.
    pub fn save(&self, session: &Session, payload: &Payload) {
        if let (Some(cache), None) = (cache(session), payload.subagent()) {
            let _ = cache.set(payload.session(), self);
        }
    }

    /// Later turns may go on in a worktree that the agent made, without the host moving there.
    pub fn follow(&mut self, folder: &Path) {
        self.folders.push(folder.to_path_buf());
    }

    pub fn note_heads(&mut self) {
        let repositories = self.folders.iter().filter_map(|it| Repository::open(it).ok());
        self.heads = repositories.flat_map(|it| worktree::worktrees(&it)).collect();
    }

    pub fn visited(&self) -> Vec<Checkout> {
        let mut checkouts: Vec<Checkout> = Vec::new();
        for found in self.folders.iter().map(|folder| self.checkout(folder)) {
            match checkouts.iter_mut().find(|known| known.top == found.top) {
                Some(known) => known.roots.extend(found.roots),
                None => checkouts.push(found),
            }
        }
        checkouts.retain(|checkout| !checkout.roots.is_empty());
        checkouts
    }

    /// Adds the worktrees that were made during the turn.
    pub fn visited_and_new(&self) -> Vec<Checkout> {
        let mut checkouts = self.visited();
        let known = checkouts.iter().filter(|it| self.heads.contains_key(&it.top));
        let repositories = known.filter_map(|it| Repository::open(&it.top).ok());
        let tops =
            BTreeSet::from_iter(repositories.flat_map(|it| worktree::worktrees(&it).into_keys()));
        for top in tops.iter().filter(|top| !self.heads.contains_key(*top)) {
            if checkouts.iter().all(|it| it.top != *top) {
                checkouts.push(Checkout { is_unvisited: true, ..self.checkout(top) });
            }
        }
        checkouts
    }

    fn checkout(&self, folder: &Path) -> Checkout {
        let own = config::find_root(folder).ok();
        let start = own.as_deref().unwrap_or(folder);
        // A repository that git can't read is reported when its project is opened.
        let repository = Repository::open(start).ok();
        let listed = repository.as_ref().map(worktree::project_roots).unwrap_or_default();
        let real = listed.iter().filter(|root| !worktree::is_sample(root, &listed));
        let roots = real.chain(&own).cloned().collect();
        Checkout {
            top: repository.as_ref().map_or(start, |it| &it.top).to_path_buf(),
            roots,
            has_new_commits: repository.is_some_and(|it| self.has_new_commits(&it)),
            is_unvisited: false,
        }
    }

    fn has_new_commits(&self, repository: &Repository) -> bool {
        if self.heads.is_empty() {
            return false;
        }
        let now = worktree::worktrees(repository);
        let is_known = now.keys().any(|top| self.heads.contains_key(top));
        let first = || is_known.then(|| worktree::first_head(repository))?;
        let then = self.heads.get(&repository.top).cloned().or_else(first);
        then.zip(now.get(&repository.top)).is_some_and(|(then, now)| then != *now)
    }
}

fn cache(session: &Session) -> Option<Cache> {
    session.keys.home.as_ref().map(|home| Cache(home.join(SESSIONS_DIR)))
}
