//! Which of the listed files are not content.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use memchr::memmem::Finder;

use super::bad_glob;
use crate::{
    config::{Config, Globs},
    model::{CONFIG_FILE, DONE_DIR, EVIDENCE_DIR, OVERVIEW_DIR, Result, TASKS_DIR},
};

pub(super) struct Rules {
    top: PathBuf,
    ignore: Globs,
    reports: Globs,
    state_folder: Finder<'static>,
}

impl Rules {
    pub fn new(root: &Path, top: &Path, prefix: &[u8], config: &Config) -> Result<Self> {
        let prefix = String::from_utf8_lossy(prefix);
        let from_root = |glob: String| match Path::new(&glob).strip_prefix(root) {
            Ok(relative) => Some(relative.to_string_lossy().into_owned()),
            Err(_) => (!glob.starts_with('/')).then_some(glob),
        };
        let reports: Vec<String> = config
            .gates
            .iter()
            .flat_map(|gate| gate.report_globs())
            .filter_map(from_root)
            .collect();
        Ok(Self {
            top: top.to_path_buf(),
            ignore: Globs::of_trees(&prefix, &config.ignore).map_err(bad_glob)?,
            reports: Globs::of_files(&prefix, &reports).map_err(bad_glob)?,
            state_folder: Finder::new(".harness/"),
        })
    }

    pub fn leaves_out(&self, path: &[u8], tracked: bool) -> bool {
        let name = OsStr::from_bytes(path);
        self.is_state(path) || self.ignore.matches(name) || (!tracked && self.reports.matches(name))
    }

    /// harness's own records, beside this config or another in the same repository.
    fn is_state(&self, path: &[u8]) -> bool {
        self.state_folder.find_iter(path).any(|start| {
            let (root, rest) = path.split_at(start);
            let is_below = |folder: &&str| {
                rest.strip_prefix(folder.as_bytes())
                    .is_some_and(|tail| matches!(tail, [] | [b'/', ..]))
            };
            matches!(root, [] | [.., b'/'])
                && [EVIDENCE_DIR, DONE_DIR, TASKS_DIR, OVERVIEW_DIR].iter().any(is_below)
                && self.top.join(OsStr::from_bytes(root)).join(CONFIG_FILE).exists()
        })
    }
}
