//! Checks all of history.

use std::{collections::BTreeSet, path::Path};

use serde::Serialize;

use super::{
    artifacts::ArtifactCheck,
    chain::{self, Chain, Tip},
    damage::collect_damage,
    done, failure_log,
    folder::WriteLock,
    index::Index,
    keyring::Keyring,
    ledger::Ledger,
    receipt::{Prune, ReceiptEntry},
};
use crate::model::{Digest, KeyId, Result, paths::FAILURE_LOG_FILE};

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Audit {
    pub receipts: u64,
    pub artifacts: u64,
    pub done_records: u64,
    /// Keys whose receipts are whole and do not count here.
    pub untrusted_keys: Vec<KeyId>,
    /// Damage in the evidence folder, which a reset leaves behind.
    #[serde(skip)]
    pub of_ledger: Vec<String>,
    /// Damage in files that are meant to be committed, which git can restore.
    #[serde(skip)]
    pub of_records: Vec<String>,
}

pub fn run(root: &Path, keyring: &Keyring) -> Result<Audit> {
    let signer = keyring.existing()?;
    let ledger = Ledger::read(root, keyring, signer.as_ref(), None)?;
    let mut audit = Audit { untrusted_keys: ledger.untrusted_keys, ..Audit::default() };
    let (mut signed, mut optional, mut chains) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for key in chain::keys(root)? {
        if let Some(mut chain) = collect_damage(Chain::open(root, &key), &mut audit.of_ledger)? {
            collect_damage(chain.read_past_head(), &mut audit.of_ledger)?;
            audit.check_chain(root, &chain, &mut signed, &mut optional)?;
            chains.push(chain);
        }
    }
    if audit.of_ledger.is_empty() {
        audit.of_ledger = ledger.problems;
    } else {
        // Without its index, `status` reads every receipt and sees the same damage.
        Index::load(root, signer.as_ref()).discard();
    }
    // A verify that is running may have added failures since its chain was read.
    if audit.of_ledger.is_empty()
        && let Some(problem) = failure_log::check(root, FAILURE_LOG_FILE, &signed, &optional)?
        && !WriteLock::is_held(root)
        && !chains.iter().any(Chain::has_next)
    {
        audit.of_ledger.push(problem);
    }
    for path in done::list(root)? {
        audit.done_records += 1;
        collect_damage(done::read(root, &path), &mut audit.of_records)?;
    }
    Ok(audit)
}

impl Audit {
    fn check_chain(
        &mut self,
        root: &Path,
        chain: &Chain,
        signed: &mut BTreeSet<Digest>,
        optional: &mut BTreeSet<Digest>,
    ) -> Result<()> {
        let mut prune = Prune::default();
        // A later prune may account for these.
        let mut absent = Vec::new();
        for stored in chain.after(Tip::default()) {
            self.receipts += 1;
            let Some(stored) = collect_damage(stored, &mut self.of_ledger)? else { continue };
            let sequence = stored.link.sequence;
            match stored.receipt.entry {
                ReceiptEntry::Run(run)
                | ReceiptEntry::Experiment { run, .. }
                | ReceiptEntry::Probe { run, .. } => {
                    if sequence > chain.head_sequence {
                        optional.extend(run.failure_entry.clone());
                    }
                    signed.extend(run.failure_entry);
                    for artifact in run.artifacts {
                        let checked = artifact.check(root, ArtifactCheck::Hash);
                        if checked.is_err()
                            && artifact.is_prunable()
                            && root.join(&artifact.path).symlink_metadata().is_err()
                        {
                            absent.push((sequence, artifact.path));
                        } else {
                            self.artifacts += 1;
                            collect_damage(checked, &mut self.of_ledger)?;
                        }
                    }
                }
                ReceiptEntry::Prune(latest) => prune = latest,
                ReceiptEntry::Excuse(_) | ReceiptEntry::Quarantine(_) | ReceiptEntry::Reset(_) => {}
            }
        }
        // A writer may have gone on meanwhile, and a prune is on the record before it removes anything.
        let mut later = chain.clone();
        let _ = later.read_past_head();
        for stored in later.after(chain.tip.clone()).flatten() {
            if let ReceiptEntry::Prune(latest) = stored.receipt.entry {
                prune = latest;
            }
        }
        let deleted = absent.into_iter().filter(|(sequence, _)| !prune.covers(*sequence));
        self.of_ledger.extend(deleted.map(|(_, path)| format!("{path} was deleted")));
        let strays = chain.strays()?;
        if !chain.has_next() {
            self.of_ledger
                .extend(strays.iter().map(|path| format!("{path} is cut off from its chain")));
        }
        Ok(())
    }
}
