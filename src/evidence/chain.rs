//! One key's receipts. Each holds the hash of the one before, and a signed head names the last, so
//! none can be edited, dropped or moved unseen.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    damage::{changed_after_signing, damage, read_named},
    envelope::{self, Predicate},
    key::Signer,
    receipt::{self, Link, Receipt, RunStart, StoredReceipt},
};
use crate::{
    model::{Digest, KeyId, Result, paths::CHAINS_DIR},
    sys::fs,
};

const HEAD: &str = "head";
/// Signatures are checked in parallel, this many receipts at a time.
const BATCH: u64 = 512;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tip {
    pub sequence: u64,
    pub hash: Option<Digest>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ChainHead {
    #[serde(flatten)]
    tip: Tip,
    running: Vec<RunStart>,
}

impl Predicate for ChainHead {
    const TYPE: &'static str = "urn:harness:head:v1";
}

#[derive(Clone)]
pub(super) struct Chain {
    root: PathBuf,
    pub key: KeyId,
    pub tip: Tip,
    /// The last receipt that the head names. A crash may leave whole receipts after it.
    pub head_sequence: u64,
    /// Runs that have started and have no receipt.
    pub running: Vec<RunStart>,
}

/// Lists the keys that have a chain here.
pub(super) fn keys(root: &Path) -> Result<Vec<KeyId>> {
    let names = fs::list(&root.join(CHAINS_DIR))?.into_iter();
    Ok(names.filter(|name| !name.starts_with('.')).map(KeyId).collect())
}

impl Chain {
    /// Reads the head. Call `read_past_head` next.
    pub fn open(root: &Path, key: &KeyId) -> Result<Self> {
        let folder = receipt::chain_folder(key);
        // The folder is listed first: a chain's head is written before its first receipt.
        let is_new = fs::list(&root.join(&folder))?.iter().all(|name| name.starts_with('.'));
        let ChainHead { tip, running } = if is_new {
            ChainHead::default()
        } else {
            read_signed(root, key, &format!("{folder}/{HEAD}"))?.0
        };
        Ok(Self { root: root.into(), key: key.clone(), head_sequence: tip.sequence, tip, running })
    }

    /// Takes in the receipts that were written after the head.
    pub fn read_past_head(&mut self) -> Result<()> {
        while self.has_next() {
            let stored = self.read(self.tip.sequence + 1)?;
            follows(&stored, &self.tip.hash)?;
            self.advance(&stored);
        }
        Ok(())
    }

    /// Whether a receipt has been written after the tip.
    pub fn has_next(&self) -> bool {
        self.root.join(receipt::path_of(&self.key, self.tip.sequence + 1)).exists()
    }

    fn advance(&mut self, stored: &StoredReceipt) {
        self.tip = Tip { sequence: stored.link.sequence, hash: Some(stored.link.hash.clone()) };
        if let Some(run) = stored.receipt.run() {
            self.running.retain(|start| start.folder != run.start.folder);
        }
    }

    /// Checks its signature and its number, but not its links.
    pub fn read(&self, sequence: u64) -> Result<StoredReceipt> {
        let path = receipt::path_of(&self.key, sequence);
        let (receipt, hash): (Receipt, _) = read_signed(&self.root, &self.key, &path)?;
        if receipt.sequence != sequence {
            let signed = receipt.sequence;
            return Err(damage(format!(
                "{path} is out of order: it was signed as number {signed}"
            )));
        }
        Ok(StoredReceipt { link: Link { key: self.key.clone(), sequence, hash }, receipt })
    }

    /// Reads the receipts after `known`, oldest first, with every signature and link checked.
    pub fn after(&self, known: Tip) -> impl Iterator<Item = Result<StoredReceipt>> + '_ {
        let batches = (known.sequence + 1..=self.tip.sequence).step_by(BATCH as usize);
        let receipts = batches.flat_map(|first| {
            let sequences = first..(first + BATCH).min(self.tip.sequence + 1);
            sequences.into_par_iter().map(|sequence| self.read(sequence)).collect::<Vec<_>>()
        });
        // This is `None` after a damaged receipt, whose successor has nothing to be compared with.
        let mut previous = Some(known.hash);
        receipts.map(move |stored| {
            let before = previous.take();
            let stored = stored?;
            previous = Some(Some(stored.link.hash.clone()));
            before.map_or(Ok(()), |before| follows(&stored, &before))?;
            if stored.link.sequence == self.tip.sequence
                && Some(&stored.link.hash) != self.tip.hash.as_ref()
            {
                return Err(changed_after_signing(&stored.link.path()));
            }
            Ok(stored)
        })
    }

    /// Reads from the newest receipt back, each vouched for by the one after it, up to any damage.
    pub fn backwards(&self) -> impl Iterator<Item = Result<StoredReceipt>> + '_ {
        let mut next = self.tip.clone();
        std::iter::from_fn(move || {
            let link =
                Link { key: self.key.clone(), sequence: next.sequence, hash: next.hash.take()? };
            Some(read_linked(&self.root, &link).inspect(|stored| {
                let hash = stored.receipt.previous.clone();
                next = Tip { sequence: link.sequence.saturating_sub(1), hash };
            }))
        })
    }

    /// Writes the next receipt. It counts from then on, even if the head is never written.
    pub fn append(&mut self, signer: &Signer, receipt: Receipt) -> Result<StoredReceipt> {
        if self.tip.sequence == 0 && self.running.is_empty() {
            self.write_head(signer)?;
        }
        let bytes = envelope::seal(signer, receipt.subjects(), &receipt);
        let link =
            Link { key: self.key.clone(), sequence: receipt.sequence, hash: Digest::of(&bytes) };
        fs::write_atomic(&self.root.join(link.path()), &bytes)?;
        let stored = StoredReceipt { link, receipt };
        self.advance(&stored);
        Ok(stored)
    }

    pub fn write_head(&mut self, signer: &Signer) -> Result<()> {
        let head = ChainHead { tip: self.tip.clone(), running: self.running.clone() };
        let bytes =
            envelope::seal(signer, vec![receipt::ledger_subject(self.tip.hash.as_ref())], &head);
        fs::write_atomic(&self.root.join(receipt::chain_folder(&self.key)).join(HEAD), &bytes)?;
        self.head_sequence = self.tip.sequence;
        Ok(())
    }

    /// Lists receipt files past the end of the chain, which a gap has cut off.
    pub fn strays(&self) -> Result<Vec<String>> {
        let folder = receipt::chain_folder(&self.key);
        let last = receipt::path_of(&self.key, self.tip.sequence);
        let mut strays = Vec::new();
        for group in fs::list(&self.root.join(&folder))? {
            let names = fs::list(&self.root.join(&folder).join(&group))?;
            let paths = names.iter().map(|name| format!("{folder}/{group}/{name}"));
            strays.extend(paths.filter(|path| path.ends_with(envelope::SUFFIX) && *path > last));
        }
        Ok(strays)
    }
}

/// A link comes from something signed, so a matching hash stands in for the signature.
pub(super) fn read_linked(root: &Path, link: &Link) -> Result<StoredReceipt> {
    let path = link.path();
    let bytes = read_named(root, &path, envelope::MAX_BYTES)?;
    if Digest::of(&bytes) != link.hash {
        return Err(changed_after_signing(&path));
    }
    let receipt = envelope::peek(&bytes).map_err(|cause| damage(format!("{path} {cause}")))?;
    Ok(StoredReceipt { link: link.clone(), receipt })
}

fn read_signed<P: Predicate>(root: &Path, key: &KeyId, path: &str) -> Result<(P, Digest)> {
    let bytes = read_named(root, path, envelope::MAX_BYTES)?;
    let signed = envelope::open::<P>(&bytes).map_err(|cause| damage(format!("{path} {cause}")))?;
    if signed.signer.id() != *key {
        return Err(damage(format!("{path} is signed by another key, {}", signed.signer.id())));
    }
    Ok((signed.predicate, Digest::of(&bytes)))
}

fn follows(stored: &StoredReceipt, previous: &Option<Digest>) -> Result<()> {
    if stored.receipt.previous == *previous {
        return Ok(());
    }
    let usual = "as when `git stash --all` or a copy has mixed two ledgers";
    Err(damage(format!("{} does not follow the receipt before it, {usual}", stored.link.path())))
}
