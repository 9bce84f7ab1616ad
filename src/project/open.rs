//! Opens a project, with the config of its work tree or of a commit.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use super::{secrets, state::StateFolder};
use crate::{
    config::{self, Config, Probe},
    evidence::KeyOptions,
    model::{BlobId, CONFIG_FILE, CommitId, ErrorCode, Policy, Result, text},
    redact::Redactor,
    worktree::{self, Repository, Snapshot, Worktree},
};

pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    /// What the config demands, as records store it.
    pub policy: Policy,
    /// The ids that git gives this config.
    pub config_blobs: Vec<BlobId>,
    config_bytes: Vec<u8>,
    pub worktree: Worktree,
    pub state: StateFolder,
    /// This one masks settings. It knows no env file, so no stored declaration depends on one.
    pub redactor: Redactor,
    full_redactor: OnceLock<Redactor>,
}

impl Project {
    pub fn open(root: PathBuf, keys: KeyOptions, redactor: Redactor) -> Result<Self> {
        let bytes = config::read(&root)?;
        Self::new(&root, Config::parse(&bytes)?, bytes, keys, redactor)
    }

    /// Has no checks, so that what harness stored can be read whatever state the config is in.
    pub fn without_config(root: PathBuf, keys: KeyOptions, redactor: Redactor) -> Result<Self> {
        Self::new(&root, Config::default(), Vec::new(), keys, redactor)
    }

    /// Takes the config of a commit in place of the work tree's.
    pub fn at_commit(
        root: &Path,
        revision: &str,
        keys: KeyOptions,
        redactor: Redactor,
    ) -> Result<(Self, CommitId)> {
        let repository = Repository::open(root)?;
        let named = text::shorten(revision, 80);
        let bad =
            |cause: &str, hint| ErrorCode::BadCommit.error(format!("\"{named}\" {cause}"), hint);
        let Some(commit) = repository.resolve_commit(revision)? else {
            let hint = "run this in a clone, and fetch that commit first";
            return Err(bad("names no commit in this repository", hint));
        };
        let Some(bytes) = repository.config_in(&commit)? else {
            let hint = "name a commit that has it, with --sha";
            return Err(bad(&format!("has no {CONFIG_FILE} in this folder"), hint));
        };
        Ok((Self::new(root, Config::parse(&bytes)?, bytes, keys, redactor)?, commit))
    }

    fn new(
        root: &Path,
        config: Config,
        bytes: Vec<u8>,
        keys: KeyOptions,
        redactor: Redactor,
    ) -> Result<Self> {
        let worktree = Worktree::new(Repository::open(root)?, &config)?;
        let redactor = redactor.with_commands(config.commands());
        Ok(Self {
            root: root.to_path_buf(),
            policy: config.policy(&|text| redactor.setting(text)),
            config,
            config_blobs: worktree.repository.blob_ids(&bytes),
            config_bytes: bytes,
            worktree,
            state: StateFolder::new(root, keys),
            redactor,
            full_redactor: OnceLock::new(),
        })
    }

    /// Gives the project as it would be with this check declared, and the check's name.
    pub fn with_probe(mut self, probe: Probe) -> Result<(Self, String)> {
        let name = probe.join(&mut self.config)?;
        // The shell may have filled an env file's secret into the probe's words.
        self.full_redactor = OnceLock::new();
        self.redactor = self.full_redactor().clone();
        self.policy = self.config.policy(&|text| self.redactor.setting(text));
        Ok((self, name))
    }

    /// Also knows the secrets in the config's `env` and in the env files, which are read on the first call.
    pub fn full_redactor(&self) -> &Redactor {
        self.full_redactor.get_or_init(|| {
            let top = &self.worktree.repository.top;
            secrets::known_in(&self.root, top, &self.config, &self.redactor)
        })
    }

    /// Gives a person's words as they may be stored or quoted.
    pub fn masked(&self, words: &str) -> String {
        self.full_redactor().text(words)
    }

    pub fn scan(&self) -> Result<Snapshot> {
        let snapshot = worktree::scan(&self.worktree)?;
        self.require_same_config().map(|()| snapshot)
    }

    /// A receipt must never pair one config's checks with another config's content.
    pub fn require_same_config(&self) -> Result<()> {
        if config::read(&self.root)? == self.config_bytes {
            return Ok(());
        }
        let message = format!("{CONFIG_FILE} changed while harness ran");
        Err(ErrorCode::ConfigChanged.error(message, "run the command again"))
    }
}
