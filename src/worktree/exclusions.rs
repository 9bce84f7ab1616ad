//! Which of the listed files are not content.

use std::path::PathBuf;

use memchr::memmem::Finder;

use super::{declared_reports::DeclaredReports, repository::Repository};
use crate::{
    config::{Config, Globs},
    model::{
        CONFIG_FILE, DONE_DIR, EVIDENCE_DIR, Error, ErrorCode, OVERVIEW_DIR, Result, TASKS_DIR,
    },
    sys::fs::path_from_bytes,
};

pub(super) struct Exclusions {
    top: PathBuf,
    ignore: Globs,
    reports: DeclaredReports,
    state_folder: Finder<'static>,
}

impl Exclusions {
    pub fn new(repository: &Repository, config: &Config) -> Result<Self> {
        let prefix = repository.root_prefix();
        Ok(Self {
            top: repository.top.clone(),
            ignore: Globs::of_trees(&prefix, &config.ignore).map_err(bad_glob)?,
            reports: DeclaredReports::new(&repository.top, &repository.root, config)
                .map_err(bad_glob)?,
            state_folder: Finder::new(".harness/"),
        })
    }

    pub fn leaves_out(&self, path: &[u8], tracked: bool) -> bool {
        let name = path_from_bytes(path).as_os_str();
        self.is_state(path)
            || self.ignore.matches(name)
            || (!tracked && self.reports.includes(&self.top, name))
    }

    /// Whether an untracked file that is left out may be an input in the form of a report.
    pub fn is_in_doubt(&self, path: &[u8]) -> bool {
        self.reports.only_reaches(path_from_bytes(path).as_os_str()) && !self.leaves_out(path, true)
    }

    /// Whether it is one of harness's own records, beside this config or another in the same repository.
    fn is_state(&self, path: &[u8]) -> bool {
        self.state_folder.find_iter(path).any(|start| {
            let (root, rest) = path.split_at(start);
            let is_below = |folder: &&str| {
                rest.strip_prefix(folder.as_bytes())
                    .is_some_and(|tail| matches!(tail, [] | [b'/', ..]))
            };
            matches!(root, [] | [.., b'/'])
                && [EVIDENCE_DIR, DONE_DIR, TASKS_DIR, OVERVIEW_DIR].iter().any(is_below)
                && self.top.join(path_from_bytes(root)).join(CONFIG_FILE).exists()
        })
    }
}

pub(super) fn bad_glob(cause: impl std::fmt::Display) -> Error {
    let message = format!("a glob in harness.toml can't be used: {cause}");
    ErrorCode::Config.error(message, "simplify that glob")
}
