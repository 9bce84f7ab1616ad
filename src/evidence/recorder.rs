//! Writes to the ledger: artifacts, then the receipt, then the failure log, then the head. A crash
//! between any two leaves a state that readers accept and that the next writer completes.

use std::{path::Path, time::Duration};

use super::{
    artifacts,
    chain::Chain,
    clock, failure_log,
    folder::WriteLock,
    key::Signer,
    keyring::Keyring,
    ledger::Ledger,
    receipt::{self, COUNTING, Experiment, Receipt, ReceiptEntry, Run, RunStart, StoredReceipt},
    reset, unsigned,
};
use crate::{
    model::{
        ArtifactFile, ArtifactRole, ContentHash, Details, EVIDENCE_DIR, ErrorCode, Measurements,
        Observation, Outcome, Result,
        paths::{FAILURE_LOG_FILE, LOCK_FILE},
    },
    sys::fs,
};

pub struct FinishedRun {
    pub observation: Observation,
    pub duration: Option<Duration>,
    pub content_after: Option<ContentHash>,
}

impl FinishedRun {
    fn with_cause_in_details(mut self) -> Self {
        let Observation { outcome, measured } = &mut self.observation;
        if let Some(cause) = outcome.cause() {
            (measured.details.detail, measured.details.hint) =
                (Some(cause.detail.clone()), Some(cause.hint.clone()));
        }
        self
    }
}

pub struct Recorder {
    pub ledger: Ledger,
    pub(super) signer: Signer,
    _lock: WriteLock,
}

impl Recorder {
    /// Nothing can be written while the ledger has problems.
    pub fn open(root: &Path, keyring: &Keyring, lock: WriteLock) -> Result<Self> {
        let signer = keyring.signer()?;
        let ledger = Ledger::read(root, keyring, Some(&signer), Some(&lock))?;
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
        if chain.head_sequence < chain.tip.sequence {
            for sequence in chain.head_sequence + 1..=chain.tip.sequence {
                let StoredReceipt { link, receipt } = chain.read(sequence)?;
                if let Some(run) = receipt.run().filter(|run| run.failure_entry.is_some()) {
                    let entry = failure_log::of_run(run, &run.details(&root)?, &link.path());
                    failure_log::append(&root.join(FAILURE_LOG_FILE), &entry)?;
                }
            }
            chain.write_head(signer)?;
        }
        if chain.tip.sequence == 0
            && let Some(reset) = reset::latest(&root)?
        {
            self.append(ReceiptEntry::Reset(reset))?;
        }
        self.abandon()?;
        let own = self.signer.public().id();
        self.ledger.abandoned.retain(|(key, _)| *key != own);
        unsigned::clear(&self.ledger, &own);
        Ok(())
    }

    pub(super) fn chain(&mut self) -> Result<(&mut Chain, &Signer)> {
        self.ledger.ensure_undamaged()?;
        let key = self.signer.public().id();
        let chain = self.ledger.chains.iter_mut().find(|chain| chain.key == key);
        Ok((chain.expect("a whole ledger has a chain for each trusted key"), &self.signer))
    }

    pub fn begin(&mut self, starts: &[RunStart]) -> Result<()> {
        let (chain, signer) = self.chain()?;
        chain.running.extend_from_slice(starts);
        chain
            .write_head(signer)
            .inspect_err(|_| chain.running.truncate(chain.running.len() - starts.len()))
    }

    /// Probes and experiments are not marked as begun. This lets the next writer clear up after a kill.
    pub fn begin_unsigned(&self, starts: &[RunStart]) {
        unsigned::note(&self.ledger, &self.signer.public().id(), starts);
    }

    pub fn finish(&mut self, start: RunStart, finished: FinishedRun) -> Result<StoredReceipt> {
        let (mut run, details) = self.store(start, finished.with_cause_in_details())?;
        let (chain, _) = self.chain()?;
        let path = receipt::path_of(&chain.key, chain.tip.sequence + 1);
        let failure = run.status.is_failure().then(|| failure_log::of_run(&run, &details, &path));
        run.failure_entry = failure.as_deref().map(failure_log::digest);
        self.write(ReceiptEntry::Run(Box::new(run)), &details, failure)
    }

    /// An experiment is never marked as begun, since one that is killed must cost no streak.
    pub fn finish_experiment(
        &mut self,
        experiment: Experiment,
        start: RunStart,
        finished: FinishedRun,
    ) -> Result<StoredReceipt> {
        let run = Box::new(self.store(start, finished)?.0);
        self.append(ReceiptEntry::Experiment { experiment, run })
    }

    /// Like an experiment, a probe is never marked as begun.
    pub fn finish_probe(
        &mut self,
        probe: String,
        start: RunStart,
        finished: FinishedRun,
    ) -> Result<StoredReceipt> {
        let run = Box::new(self.store(start, finished.with_cause_in_details())?.0);
        self.append(ReceiptEntry::Probe { probe, run })
    }

    fn store(&mut self, start: RunStart, finished: FinishedRun) -> Result<(Run, Details)> {
        self.require_folder(&start.check.name)?;
        let Observation { outcome, measured } = finished.observation;
        let (status, mut details) = (outcome.status(), measured.details);
        let root = &self.ledger.root;
        let run = Run {
            artifacts: artifacts::store(root, &start.folder, measured.artifacts, &mut details)?,
            start,
            duration_ms: finished.duration.map(|duration| duration.as_millis() as u64),
            status,
            reason: outcome.cause().map(|cause| cause.reason.clone()),
            exit_code: measured.exit_code,
            http_status: measured.http_status,
            external: measured.external,
            tests: measured.tests.map(Into::into),
            tools: measured.tools,
            content_after: finished.content_after,
            counting: COUNTING,
            failure_entry: None,
        };
        Ok((run, details))
    }

    /// Writing on would leave the end of a chain without its start, which looks like tampering.
    fn require_folder(&mut self, check: &str) -> Result<()> {
        if self.ledger.root.join(LOCK_FILE).exists() {
            return Ok(());
        }
        let message = format!("{EVIDENCE_DIR} was deleted while \"{check}\" ran");
        self.ledger.problems.push(message.clone());
        let hint = "keep clean-ups away from it, as in: git clean -fdx -e .harness";
        Err(ErrorCode::EvidenceDeleted.error(message, hint))
    }

    /// Records each run that has begun and not finished as interrupted, with the log that it left.
    pub fn abandon(&mut self) -> Result<()> {
        for start in self.chain()?.0.running.clone() {
            let folder = self.ledger.root.join(&start.folder);
            let files = fs::list(&folder)?.into_iter().map(|name| ArtifactFile {
                role: if name.ends_with(".log") {
                    ArtifactRole::Log
                } else {
                    ArtifactRole::Diagnostic
                },
                path: folder.join(name),
            });
            let artifacts = files.filter(|file| file.path.is_file()).collect();
            let measured = Measurements { artifacts, ..Measurements::default() };
            let observation = Observation { outcome: Outcome::Interrupted, measured };
            self.finish(start, FinishedRun { observation, duration: None, content_after: None })?;
        }
        Ok(())
    }

    pub fn append(&mut self, entry: ReceiptEntry) -> Result<StoredReceipt> {
        self.write(entry, &Details::default(), None)
    }

    fn write(
        &mut self,
        entry: ReceiptEntry,
        details: &Details,
        failure: Option<String>,
    ) -> Result<StoredReceipt> {
        let order = clock::order_after(self.ledger.order());
        let log = self.ledger.root.join(FAILURE_LOG_FILE);
        let (chain, signer) = self.chain()?;
        let receipt = Receipt {
            entry,
            sequence: chain.tip.sequence + 1,
            previous: chain.tip.hash.clone(),
            order,
            recorded: clock::timestamp(),
            harness: env!("CARGO_PKG_VERSION").into(),
        };
        let stored = chain.append(signer, receipt)?;
        tracing::debug!(receipt = %stored.link.path(), "recorded");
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
