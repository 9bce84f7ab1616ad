//! Writes to the ledger: artifacts, then the receipt, then the failure log, then the head. A crash
//! between any two leaves a state that readers accept and that the next writer completes.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{
    Keyring, Ledger, Signer, artifacts, audit,
    chain::Chain,
    failure_log,
    receipt::{self, Entry, Receipt, Reset, Run, Start, Stored},
};
use crate::{
    fs::{self, Lock},
    model::{Details, EVIDENCE_DIR, Error, Observation, Produced, Result, Status, role},
};

pub(super) const LOCK_FILE: &str = "lock";
/// Readers hold the lock for a moment too, which is no reason to announce a wait.
const QUIET_WAIT: Duration = Duration::from_millis(150);

/// One writer at a time in a work tree.
pub struct WriteLock {
    _lock: Lock,
}

impl WriteLock {
    /// `waiting` is called on each try once the wait is noticeable, and can end it with an error.
    pub fn acquire(
        root: &Path,
        patience: Duration,
        mut waiting: impl FnMut() -> Result<()>,
    ) -> Result<Self> {
        super::create_folder(root)?;
        let started = Instant::now();
        loop {
            if let Some(lock) = Self::try_acquire(root)? {
                return Ok(lock);
            }
            if started.elapsed() > patience.max(QUIET_WAIT) {
                let message = format!(
                    "another `harness verify` is still running in this work tree after a wait of {}",
                    humantime::format_duration(patience)
                );
                return Err(Error::runtime(
                    "locked",
                    message,
                    "let it finish and try again; `harness status` never waits",
                ));
            }
            if started.elapsed() > QUIET_WAIT {
                waiting()?;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub(super) fn try_acquire(root: &Path) -> Result<Option<Self>> {
        Ok(Lock::try_acquire(&Self::path(root))?.map(|lock| Self { _lock: lock }))
    }

    pub(super) fn is_held(root: &Path) -> bool {
        Lock::is_held(&Self::path(root))
    }

    fn path(root: &Path) -> PathBuf {
        root.join(EVIDENCE_DIR).join(LOCK_FILE)
    }
}

/// The end of a run.
pub struct Finished {
    pub observation: Observation,
    pub duration: Option<Duration>,
    pub content_after: Option<String>,
}

pub struct Recorder {
    pub ledger: Ledger,
    pub(super) signer: Signer,
    _lock: WriteLock,
}

impl Recorder {
    /// Nothing can be written while `ledger.problems` has any.
    pub fn open(root: &Path, keyring: &Keyring, lock: WriteLock) -> Result<Self> {
        let signer = keyring.signer()?;
        let ledger = Ledger::read(root, keyring, Some(&signer), true)?;
        let mut recorder = Self { ledger, signer, _lock: lock };
        if recorder.ledger.problems.is_empty() {
            recorder.recover()?;
        }
        Ok(recorder)
    }

    /// Completes what a killed writer left undone.
    fn recover(&mut self) -> Result<()> {
        let root = self.ledger.root.clone();
        let (chain, signer) = self.chain()?;
        if chain.headed < chain.tip.sequence {
            for sequence in chain.headed + 1..=chain.tip.sequence {
                let Stored { link, receipt } = chain.read(sequence)?;
                if let Some(run) = receipt.run().filter(|run| run.failure_entry.is_some()) {
                    failure_log::append(
                        &root.join(failure_log::PATH),
                        &failure_log::of_run(run, &run.details(&root)?, &link.path()),
                    )?;
                }
            }
            chain.write_head(signer)?;
        }
        if chain.tip.sequence == 0
            && let Some(set_aside) = audit::last_set_aside(&root)?
        {
            self.append(Entry::Reset(Reset {
                problems: audit::problems_of(&root, &set_aside),
                set_aside,
            }))?;
        }
        self.abandon()?;
        let own = self.signer.public().id();
        self.ledger.abandoned.retain(|(key, _)| *key != own);
        Ok(())
    }

    pub(super) fn chain(&mut self) -> Result<(&mut Chain, &Signer)> {
        self.ledger.require_whole()?;
        let key = self.signer.public().id();
        let chain = self.ledger.chains.iter_mut().find(|chain| chain.key == key);
        Ok((chain.expect("a whole ledger has a chain for each trusted key"), &self.signer))
    }

    pub fn begin(&mut self, starts: &[Start]) -> Result<()> {
        let (chain, signer) = self.chain()?;
        chain.running.extend_from_slice(starts);
        chain
            .write_head(signer)
            .inspect_err(|_| chain.running.truncate(chain.running.len() - starts.len()))
    }

    pub fn finish(
        &mut self,
        start: Start,
        Finished { observation, duration, content_after }: Finished,
    ) -> Result<Stored> {
        self.require_folder(&start.check.name)?;
        let artifacts = artifacts::store(&self.ledger.root, &start.folder, &observation)?;
        let Observation {
            status,
            reason,
            exit_code,
            http_status,
            external,
            tests,
            tools,
            details,
            ..
        } = observation;
        let duration_ms = duration.map(|duration| duration.as_millis() as u64);
        let mut run = Run {
            start,
            duration_ms,
            status,
            reason,
            exit_code,
            http_status,
            external,
            tests,
            tools,
            content_after,
            artifacts,
            failure_entry: None,
        };
        let (chain, _) = self.chain()?;
        let path = receipt::path_of(&chain.key, chain.tip.sequence + 1);
        let failure = status.is_failure().then(|| failure_log::of_run(&run, &details, &path));
        run.failure_entry = failure.as_deref().map(failure_log::digest);
        self.write(Entry::Run(Box::new(run)), &details, failure)
    }

    /// Writing on would leave the end of a chain without its start, which looks like tampering.
    fn require_folder(&mut self, check: &str) -> Result<()> {
        if WriteLock::path(&self.ledger.root).exists() {
            return Ok(());
        }
        let message = format!("{EVIDENCE_DIR} was deleted while \"{check}\" ran");
        self.ledger.problems.push(message.clone());
        Err(Error::runtime(
            "evidence-deleted",
            message,
            "keep clean-ups away from it, as in: git clean -fdx -e .harness",
        ))
    }

    /// Records each run that has begun and not finished as interrupted, with the log that it left.
    pub fn abandon(&mut self) -> Result<()> {
        for start in self.chain()?.0.running.clone() {
            let folder = self.ledger.root.join(&start.folder);
            let files = fs::list(&folder)?.into_iter().map(|name| Produced {
                role: if name.ends_with(".log") { role::LOG } else { role::DIAGNOSTIC },
                path: folder.join(name),
            });
            let artifacts = files.filter(|file| file.path.is_file()).collect();
            let observation =
                Observation { status: Status::Interrupted, artifacts, ..Observation::pass() };
            self.finish(start, Finished { observation, duration: None, content_after: None })?;
        }
        Ok(())
    }

    pub fn append(&mut self, entry: Entry) -> Result<Stored> {
        self.write(entry, &Details::default(), None)
    }

    fn write(
        &mut self,
        entry: Entry,
        details: &Details,
        failure: Option<String>,
    ) -> Result<Stored> {
        let order = super::order_after(self.ledger.order());
        let log = self.ledger.root.join(failure_log::PATH);
        let (chain, signer) = self.chain()?;
        let receipt = Receipt {
            entry,
            sequence: chain.tip.sequence + 1,
            previous: chain.tip.hash.clone(),
            order,
            recorded: super::timestamp(),
            harness: env!("CARGO_PKG_VERSION").into(),
        };
        let stored = chain.append(signer, receipt)?;
        let completed = failure
            .map_or(Ok(()), |entry| failure_log::append(&log, &entry))
            .and_then(|()| chain.write_head(signer));
        if let Err(error) = completed {
            // A later head would hide that this receipt's failure is not in the log yet.
            self.ledger.problems.push(error.message.clone());
            return Err(error);
        }
        if self.ledger.index.fold(&stored, details).is_err() {
            self.ledger.rebuild()?;
        }
        Ok(stored)
    }

    /// Saves the index and releases the lock.
    pub fn close(mut self) -> Ledger {
        self.ledger.save_index();
        self.ledger
    }
}
