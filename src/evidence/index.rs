//! The fold of all receipts, kept so that a verdict costs the same however long the ledger is.
//! It is authenticated with the signing key, and rebuilt from the receipts whenever it is in doubt.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    chain::Tip,
    history::History,
    key::Signer,
    receipt::{Link, Prune, QuarantineEvidence, ReceiptEntry, Reset, Run, StoredReceipt},
};
use crate::{
    model::{ContentHash, Details, Digest, KeyId, paths::INDEX_DIR, text},
    rules::streak::{FlakePenalty, RunTally},
    sys::fs,
};

const SUMMARY: &str = "summary";
const MAX_BYTES: u64 = 1 << 30;
/// How many of a check's runs on one content are remembered, unless it requires more.
const RECENT: usize = 12;
const MAX_RECENT: usize = 256;

/// One check on one content.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct IndexRecord {
    pub tally: RunTally,
    /// Its newest runs, oldest first.
    pub recent: Vec<Link>,
    /// The newest failures and excuses, which shape the requirement long after they were recent.
    #[serde(rename = "weighty")]
    pub failures_and_excuses: Vec<Link>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub experiments: Vec<Link>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct IndexedCheck {
    pub carried: FlakePenalty,
    /// The hash of all files at its latest run on any content.
    pub last_tree: Option<ContentHash>,
    /// Each test has its newest evidence.
    pub quarantines: BTreeMap<String, QuarantineEvidence>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ChainState {
    pub tip: Tip,
    pub prune: Prune,
    pub prunable_bytes: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct IndexSummary {
    pub chains: BTreeMap<KeyId, ChainState>,
    /// The `order` of the last receipt folded.
    pub order: u64,
    pub checks: BTreeMap<String, IndexedCheck>,
    pub history: History,
    pub reset: Option<(u64, Reset)>,
    /// Maps a content's first two digits to its shard's file, which is named by its own hash.
    shards: BTreeMap<String, String>,
}

type Shard = BTreeMap<String, IndexRecord>;

/// A shard can't be read, so the index must be rebuilt.
pub(super) struct ShardLost;

#[derive(Default)]
pub(super) struct Index {
    /// Where it is kept, and its secret. Without a key it lives in memory only.
    home: Option<(PathBuf, [u8; 32])>,
    pub summary: IndexSummary,
    shards: BTreeMap<String, Shard>,
    changed_shards: BTreeSet<String>,
    pub is_changed: bool,
}

impl Index {
    pub fn load(root: &Path, signer: Option<&Signer>) -> Self {
        let folder = |signer: &Signer| root.join(INDEX_DIR).join(&*signer.public().id());
        let home = signer.map(|signer| (folder(signer), signer.cache_secret()));
        let summary = home.as_ref().and_then(|(folder, secret)| {
            let bytes = fs::read_limited(&folder.join(SUMMARY), MAX_BYTES).ok()?;
            let (body, tag) = bytes.split_last_chunk::<32>()?;
            serde_json::from_slice(body).ok().filter(|_| blake3::keyed_hash(secret, body) == *tag)
        });
        Self { home, summary: summary.unwrap_or_default(), ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self { home: self.home.take(), is_changed: true, ..Self::default() };
    }

    /// Saving may fail: without it the next command is slower, and no less right.
    pub fn save(&mut self) -> Option<()> {
        let (folder, secret) = self.home.as_ref().filter(|_| self.is_changed)?;
        for name in &self.changed_shards {
            let bytes = serde_json::to_vec(self.shards.get(name)?).ok()?;
            let file = shard_file(&bytes);
            fs::write_cache(&folder.join(&file), &bytes).ok()?;
            self.summary.shards.insert(name.clone(), file);
        }
        let mut bytes = serde_json::to_vec(&self.summary).ok()?;
        bytes.extend(*blake3::keyed_hash(secret, &bytes).as_bytes());
        fs::write_cache(&folder.join(SUMMARY), &bytes).ok()?;
        let wanted: BTreeSet<&String> = self.summary.shards.values().collect();
        for old in
            fs::list(folder).ok()?.iter().filter(|name| *name != SUMMARY && !wanted.contains(name))
        {
            let _ = std::fs::remove_file(folder.join(old));
        }
        self.changed_shards.clear();
        self.is_changed = false;
        Some(())
    }

    /// Makes the next command read every receipt.
    pub fn discard(&self) {
        if let Some((folder, _)) = &self.home {
            let _ = std::fs::remove_file(folder.join(SUMMARY));
        }
    }

    pub fn record(&mut self, check: &str, content: &ContentHash) -> Result<IndexRecord, ShardLost> {
        Ok(self.shard(content)?.get(&record_key(check, content)).cloned().unwrap_or_default())
    }

    fn shard(&mut self, content: &ContentHash) -> Result<&mut Shard, ShardLost> {
        let name = text::abbreviate(content, 2);
        let vacant = match self.shards.entry(name.to_owned()) {
            btree_map::Entry::Occupied(loaded) => return Ok(loaded.into_mut()),
            btree_map::Entry::Vacant(vacant) => vacant,
        };
        let (Some(file), Some((folder, _))) = (self.summary.shards.get(name), &self.home) else {
            return Ok(vacant.insert(Shard::new()));
        };
        let bytes = fs::read_limited(&folder.join(file), MAX_BYTES)
            .ok()
            .filter(|bytes| shard_file(bytes) == *file);
        Ok(vacant.insert(serde_json::from_slice(&bytes.ok_or(ShardLost)?).map_err(|_| ShardLost)?))
    }

    fn update(
        &mut self,
        check: &str,
        content: &ContentHash,
        change: impl FnOnce(&mut IndexRecord, &mut FlakePenalty),
    ) -> Result<(), ShardLost> {
        let mut carried =
            self.summary.checks.get(check).map(|state| state.carried.clone()).unwrap_or_default();
        change(self.shard(content)?.entry(record_key(check, content)).or_default(), &mut carried);
        self.summary.checks.entry(check.to_owned()).or_default().carried = carried;
        self.changed_shards.insert(text::abbreviate(content, 2).to_owned());
        Ok(())
    }

    pub fn fold(
        &mut self,
        StoredReceipt { link, receipt }: &StoredReceipt,
        details: &Details,
    ) -> Result<(), ShardLost> {
        self.is_changed = true;
        self.summary.order = self.summary.order.max(receipt.order);
        let chain = self.summary.chains.entry(link.key.clone()).or_default();
        chain.tip = Tip { sequence: link.sequence, hash: Some(link.hash.clone()) };
        let prunable = receipt.any_run().map_or(0, Run::prunable_bytes);
        chain.prunable_bytes = chain.prunable_bytes.saturating_add(prunable);
        match &receipt.entry {
            ReceiptEntry::Run(run) => self.fold_run(link, receipt.order, run, details)?,
            ReceiptEntry::Probe { .. } => {}
            ReceiptEntry::Experiment { run, .. } => {
                self.update(&run.start.check.name, &run.start.content, |record, _| {
                    remember(&mut record.experiments, link, RECENT)
                })?;
            }
            ReceiptEntry::Excuse(excuse) => {
                self.update(&excuse.check, &excuse.content, |record, carried| {
                    record.tally.excuse(&excuse.reason, carried);
                    remember(&mut record.failures_and_excuses, link, RECENT);
                })?
            }
            ReceiptEntry::Quarantine(evidence) => {
                let check = self.summary.checks.entry(evidence.check.clone()).or_default();
                check.quarantines.insert(evidence.test.clone(), evidence.clone());
            }
            ReceiptEntry::Prune(prune) => {
                chain.prunable_bytes = chain.prunable_bytes.saturating_sub(prune.freed_bytes);
                chain.prune = prune.clone();
            }
            ReceiptEntry::Reset(reset) => self.summary.reset = Some((receipt.order, reset.clone())),
        }
        Ok(())
    }

    fn fold_run(
        &mut self,
        link: &Link,
        order: u64,
        run: &Run,
        details: &Details,
    ) -> Result<(), ShardLost> {
        let (start, check, rule) = (&run.start, &run.start.check, run.pass_rule());
        for content in run.contents() {
            self.update(&check.name, content, |record, carried| {
                record.tally.record(run.status, &details.names, &rule, carried);
                let required = record.tally.streak(&rule, carried).required as usize;
                remember(&mut record.recent, link, required.clamp(RECENT, MAX_RECENT));
                if run.status.is_failure() {
                    remember(&mut record.failures_and_excuses, link, RECENT);
                }
            })?;
        }
        self.summary.checks.entry(check.name.clone()).or_default().last_tree =
            Some(start.tree.clone());
        self.summary.history.record(link, order, run, details);
        Ok(())
    }
}

fn record_key(check: &str, content: &ContentHash) -> String {
    format!("{content} {check}")
}

fn shard_file(bytes: &[u8]) -> String {
    Digest::of(bytes)[..32].to_owned()
}

fn remember(links: &mut Vec<Link>, link: &Link, limit: usize) {
    links.push(link.clone());
    links.drain(..links.len().saturating_sub(limit));
}
