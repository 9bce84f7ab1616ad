//! One checkout of a project: its repository, and which of the files there are content.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use super::{
    exclusions::{Exclusions, bad_glob},
    neighbour_reports::NamedPaths,
    repository::Repository,
    scope::Scope,
    snapshot::Snapshot,
};
use crate::{
    config::{self, Check, Config, Globs},
    model::{BASELINES_DIR, CONFIG_FILE, CommitId, Result, paths},
    sys::fs::path_from_bytes,
};

pub struct Worktree {
    pub repository: Repository,
    pub(super) exclusions: Exclusions,
    pub(super) named: NamedPaths,
    /// The files of `env_file` that lie in the repository, from its top.
    pub(super) env_files: Vec<Vec<u8>>,
    /// Git's listing of a commit, fetched before it is asked for.
    pub(super) listed_ahead: Mutex<Option<(CommitId, Vec<u8>)>>,
}

impl Worktree {
    pub fn new(repository: Repository, config: &Config) -> Result<Self> {
        let exclusions = Exclusions::new(&repository, config)?;
        let from_top = |file: &String| {
            let path = repository.root.join(file);
            paths::joined("", path.strip_prefix(&repository.top).ok()?.to_str()?)
        };
        let env_files = config.env_file.iter().filter_map(from_top).map(Vec::from).collect();
        let named = NamedPaths::of(config);
        Ok(Self { repository, exclusions, named, env_files, listed_ahead: Mutex::default() })
    }

    /// Gives the scope of every file.
    pub fn everything(&self) -> Scope {
        let baselines = self.repository.below_top(BASELINES_DIR);
        Scope {
            inputs: None,
            config: self.repository.below_top(CONFIG_FILE),
            binding: Default::default(),
            env_files: self.env_files.clone(),
            own_pictures: Some(baselines.clone()),
            baselines,
        }
    }

    pub fn scope(&self, config: &Config, check: Check) -> Result<Scope> {
        let folder = paths::baseline_folder(check.name()) + "/";
        let is_page = matches!(check, Check::Page(_));
        let own_pictures = is_page.then(|| self.repository.below_top(&folder));
        let mut scope = Scope { own_pictures, ..self.everything() };
        if !check.inputs().is_empty() {
            scope.inputs = Some(self.globs(check.inputs())?);
            scope.binding = config::binding(config, check);
        }
        Ok(scope)
    }

    /// Prepares globs of the config to match this tree's paths.
    pub(super) fn globs(&self, globs: &[String]) -> Result<Globs> {
        Globs::of_trees(&self.repository.root_prefix(), globs).map_err(bad_glob)
    }

    /// Whether a tracked file of this path is content.
    pub(super) fn counts(&self, path: &[u8]) -> bool {
        !self.exclusions.leaves_out(path, true) || path == self.repository.below_top(CONFIG_FILE)
    }

    pub(super) fn cache_folder(&self) -> PathBuf {
        self.repository.root.join(paths::CACHE_DIR)
    }

    /// Caches are written only into an evidence folder that already ignores itself.
    pub fn write_cache(&self, write: impl FnOnce(&Path)) {
        if self.repository.root.join(paths::EVIDENCE_IGNORE_FILE).exists() {
            write(&self.cache_folder());
        }
    }

    /// Whether the files in this folder, given from the root, are outside the content.
    pub fn leaves_out(&self, folder: &str, snapshot: &Snapshot) -> bool {
        let Repository { root, top, git, .. } = &self.repository;
        let Ok(folder) = root.join(folder).canonicalize() else {
            return git
                .as_ref()
                .is_some_and(|git| git.ignores(&root.join(folder).join("index.html")));
        };
        let is_visible = |path: &Path| {
            path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
        };
        let mut on_disk = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let is_inside = |path: &Path| folder.strip_prefix(top).is_ok_and(|it| path.starts_with(it));
        let mut content = snapshot.entries.iter().map(|entry| path_from_bytes(&entry.path));
        on_disk.any(|entry| is_visible(&entry.path()))
            && !content.any(|path| is_inside(path) && is_visible(path))
    }
}
