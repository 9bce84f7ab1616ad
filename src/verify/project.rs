//! A project as every command finds it: its root, config, keys and work tree.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::{Event, Listener};
use crate::{
    config::{self, Config},
    evidence::{KeyOptions, Keyring, Ledger, Recorder, WriteLock},
    model::{CONFIG_FILE, Error, Policy, Result, text},
    process::Interrupt,
    redact::Redactor,
    worktree::{Snapshot, Worktree},
};

/// How long a writer waits for another, unless it is told otherwise.
pub const LOCK_WAIT: Duration = Duration::from_secs(600);

pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    pub policy: Policy,
    /// The ids that git gives this config.
    pub config_blobs: Vec<String>,
    pub keyring: Keyring,
    pub redactor: Redactor,
    pub worktree: Worktree,
    config_bytes: Vec<u8>,
}

impl Project {
    /// Finds the root from `start` upwards.
    pub fn open(start: &Path, keys: KeyOptions, redactor: Redactor) -> Result<Self> {
        let root = config::find_root(start)?;
        let config_bytes = config::read(&root)?;
        Self::with_config(root, Config::parse(&config_bytes)?, config_bytes, keys, redactor)
    }

    /// With no checks, to read what harness has stored whatever state the config is in.
    pub fn without_config(root: PathBuf, keys: KeyOptions, redactor: Redactor) -> Result<Self> {
        Self::with_config(root, Config::default(), Vec::new(), keys, redactor)
    }

    /// With the config of a commit in place of the work tree's, and that commit's full id.
    pub fn at_commit(
        start: &Path,
        revision: &str,
        keys: KeyOptions,
        redactor: Redactor,
    ) -> Result<(Self, String)> {
        let root = config::find_root(start)?;
        let repository = Worktree::open(&root, &Config::default())?;
        let bad = |cause: &str, hint| {
            Error::refused(
                "bad-commit",
                format!("\"{}\" {cause}", text::shorten(revision, 80)),
                hint,
            )
        };
        let commit = repository.resolve_commit(revision)?;
        let commit = commit.ok_or_else(|| {
            bad(
                "names no commit in this repository",
                "run this in a clone, and fetch that commit first",
            )
        })?;
        let config = repository.config_in(&commit)?.ok_or_else(|| {
            bad(
                &format!("has no {CONFIG_FILE} in this folder"),
                "name a commit that has it, with --sha",
            )
        })?;
        Ok((Self::with_config(root, Config::parse(&config)?, config, keys, redactor)?, commit))
    }

    fn with_config(
        root: PathBuf,
        config: Config,
        config_bytes: Vec<u8>,
        keys: KeyOptions,
        redactor: Redactor,
    ) -> Result<Self> {
        let worktree = Worktree::open(&root, &config)?;
        Ok(Self {
            policy: config.policy(&|text| redactor.text(text)),
            config_blobs: worktree.blob_ids(&config_bytes),
            keyring: Keyring::new(keys, Some(&root)),
            root,
            config,
            redactor,
            worktree,
            config_bytes,
        })
    }

    pub fn scan(&self) -> Result<Snapshot> {
        let snapshot = self.worktree.scan()?;
        self.require_same_config().map(|()| snapshot)
    }

    /// A receipt must never pair one config's checks with another config's content.
    pub(super) fn require_same_config(&self) -> Result<()> {
        if config::read(&self.root)? == self.config_bytes {
            return Ok(());
        }
        Err(Error::refused(
            "config-changed",
            format!("{CONFIG_FILE} changed while harness ran"),
            "run the command again",
        ))
    }

    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::open(&self.root, &self.keyring)
    }

    /// For a short write. It waits for a `verify` that is running.
    pub fn recorder(&self, listener: &Listener) -> Result<Recorder> {
        let lock = lock(&self.root, LOCK_WAIT, &Interrupt::default(), listener)?;
        let recorder = Recorder::open(&self.root, &self.keyring, lock)?;
        recorder.ledger.require_whole().map(|()| recorder)
    }
}

pub fn lock(
    root: &Path,
    patience: Duration,
    interrupt: &Interrupt,
    listener: &Listener,
) -> Result<WriteLock> {
    let mut announced = false;
    WriteLock::acquire(root, patience, || {
        if !std::mem::replace(&mut announced, true) {
            listener(Event::Waiting);
        }
        interrupt.check()
    })
}
