//! Finds what the checks demanded before: in done records, in committed configs and in past runs.

use std::collections::BTreeSet;

use super::{Project, Question};
use crate::{
    config::Config,
    evidence::done::{self, DoneRecord},
    model::{CONFIG_FILE, DONE_DIR, Error, Policy, Result, TASKS_DIR},
    verdict::{Branch, History},
    worktree::Snapshot,
};

/// The config and the done records of `--base REV`.
pub(super) struct Base {
    pub revision: String,
    pub policy: Option<Policy>,
    pub newest: Option<DoneRecord>,
    pub record_paths: BTreeSet<String>,
}

impl Base {
    pub fn read(project: &Project, question: &Question) -> Result<Option<Self>> {
        let Some(revision) = &question.base else { return Ok(None) };
        let unreadable = |cause: &str| {
            let remote_name = revision.strip_prefix("origin/").unwrap_or(revision);
            let hint = format!(
                "fetch it first: git fetch origin {remote_name} (in GitHub Actions, check out with fetch-depth: 0)"
            );
            Error::runtime("bad-base", format!("--base {revision} can't be read: {cause}"), hint)
        };
        let commit = project
            .worktree
            .resolve_commit(revision)?
            .ok_or_else(|| unreadable("it names no commit here"))?;
        let files = project
            .worktree
            .files_in(&commit, &[CONFIG_FILE, DONE_DIR, TASKS_DIR])
            .map_err(|error| unreadable(&error.message))?;
        let records = || files.iter().filter(|(path, _)| done::order_in(path).is_some());
        let bytes_of = |(path, id): &(String, String)| {
            project
                .worktree
                .blobs(&[id])?
                .pop()
                .flatten()
                .ok_or_else(|| unreadable(&format!("git lacks its {path}")))
        };
        let of_base = |error: Error| {
            Error::runtime(
                "bad-base",
                format!("--base {revision}: {}", error.message),
                "repair that file on the base branch, or name another revision",
            )
        };
        let config = files
            .iter()
            .find(|(path, _)| path == CONFIG_FILE)
            .map(|file| Config::parse(&bytes_of(file)?).map_err(of_base))
            .transpose()?;
        let newest = records()
            .max_by_key(|(path, _)| done::order_in(path))
            .map(|file| done::parse(&file.0, &bytes_of(file)?).map_err(of_base))
            .transpose()?;
        Ok(Some(Self {
            revision: revision.clone(),
            policy: config.map(|config| project.policy_of(&config)),
            newest: newest.map(|signed| signed.predicate),
            record_paths: records().map(|(path, _)| path.clone()).collect(),
        }))
    }
}

impl Project {
    fn policy_of(&self, config: &Config) -> Policy {
        config.policy(&|text| self.redactor.text(text))
    }

    /// The branches whose runs after `order` led to this checkout: itself, and those that it contains.
    pub(super) fn branches_behind<'a>(
        &self,
        history: &'a History,
        snapshot: &Snapshot,
        order: u64,
    ) -> Result<Vec<&'a Branch>> {
        let own = History::key(snapshot.head.branch.as_deref(), snapshot.head.commit.as_deref());
        // Runs from before `git init` have no name.
        let (here, others): (Vec<_>, Vec<_>) = history
            .branches
            .iter()
            .filter(|(_, branch)| branch.last > order)
            .partition(|(name, _)| *name == own || name.is_empty());
        let revisions: Vec<String> = others
            .iter()
            .flat_map(|(name, branch)| {
                [(*name).clone(), branch.head.clone().unwrap_or_else(|| (*name).clone())]
            })
            .collect();
        let answers = self.worktree.in_history(&revisions)?;
        // A branch that has been deleted goes by the last commit that it ran on.
        let contained = others
            .into_iter()
            .zip(answers.chunks(2))
            .filter(|(_, answers)| answers[0].or(answers[1]) == Some(true));
        Ok(here
            .into_iter()
            .chain(contained.map(|(branch, _)| branch))
            .map(|(_, branch)| branch)
            .collect())
    }

    /// The committed configs that these branches ran with after `order`, in the order of first use.
    /// `None` stands for the present one.
    pub(super) fn committed_configs(
        &self,
        branches: &[&Branch],
        order: u64,
        is_clean: bool,
    ) -> Result<Vec<Option<Policy>>> {
        let mut used: Vec<_> = branches
            .iter()
            .flat_map(|branch| &branch.configs)
            .filter(|config| config.last > order)
            .collect();
        used.sort_by_key(|config| config.first);
        if is_clean && used.iter().all(|config| config.blobs == self.config_blobs) {
            return Ok(vec![None]);
        }
        let ids: Vec<&str> =
            used.iter().flat_map(|config| &config.blobs).map(String::as_str).collect();
        let found = ids.iter().zip(self.worktree.blobs(&ids)?).filter_map(|(id, bytes)| {
            let is_present = self.config_blobs.iter().any(|present| present == id);
            let bytes = bytes?;
            if is_present {
                Some(None)
            } else {
                Config::parse(&bytes).ok().map(|config| Some(self.policy_of(&config)))
            }
        });
        Ok(found.collect())
    }
}
