//! Reads the receipts of the trusted keys. It never waits for a writer.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{
    artifacts::ArtifactCheck,
    chain::{self, Chain},
    damage::{collect_damage, damage},
    folder::WriteLock,
    history::History,
    index::{Index, IndexRecord, ShardLost},
    key::Signer,
    keyring::Keyring,
    receipt::{Experiment, Link, QuarantineEvidence, ReceiptEntry, Reset, RunStart, StoredReceipt},
    verified_run::VerifiedRun,
};
use crate::{
    model::{
        CheckContent, ContentHash, Details, KeyId, KeySource, Result, SignerInfo, Streak, text,
    },
    rules::{
        pass_rule::PassRule,
        streak::{FlakePenalty, RunTally},
    },
};

/// The newest receipts of each chain are checked on every read, whatever they are about.
const TAIL: usize = 12;

pub struct Ledger {
    pub(super) root: PathBuf,
    pub(super) chains: Vec<Chain>,
    pub(super) index: Index,
    own: Option<SignerInfo>,
    /// Runs whose process ended before their receipt was written, each with its key.
    pub(super) abandoned: Vec<(KeyId, RunStart)>,
    /// The keys that have receipts here and are not trusted.
    pub untrusted_keys: Vec<KeyId>,
    /// The damage seen so far. Any makes the verdict `untrusted`.
    pub(super) problems: Vec<String>,
}

/// Where one check stands on one content.
pub struct CheckState {
    pub tally: RunTally,
    carried: FlakePenalty,
    /// The content hash of all files at the check's latest run on any content.
    pub last_tree: Option<ContentHash>,
    /// A run that was killed, and is later than any receipt.
    pub abandoned: Option<RunStart>,
    record: IndexRecord,
}

impl CheckState {
    pub fn streak(&self, rule: &PassRule) -> Streak {
        self.tally.streak(rule, &self.carried)
    }

    pub fn penalty(&self) -> u32 {
        self.tally.penalty(&self.carried)
    }
}

impl Ledger {
    pub fn open(root: &Path, keyring: &Keyring) -> Result<Self> {
        let mut ledger = Self::read(root, keyring, keyring.existing()?.as_ref(), None)?;
        if ledger.index.is_changed
            && let Ok(Some(_lock)) = WriteLock::try_acquire(root)
        {
            ledger.save_index();
        }
        Ok(ledger)
    }

    pub(super) fn read(
        root: &Path,
        keyring: &Keyring,
        signer: Option<&Signer>,
        lock: Option<&WriteLock>,
    ) -> Result<Self> {
        // The index is read before the heads, so that it is never ahead of them unless they were rolled back.
        let index = Index::load(root, signer);
        let mut trusted: Vec<KeyId> = keyring.trusted()?.iter().map(|key| key.id()).collect();
        trusted.extend(signer.map(|signer| signer.public().id()));
        trusted.sort();
        trusted.dedup();
        let untrusted_keys =
            chain::keys(root)?.into_iter().filter(|key| !trusted.contains(key)).collect();
        let mut problems = Vec::new();
        let (mut chains, mut abandoned) = (Vec::new(), Vec::new());
        for key in &trusted {
            let Some(mut chain) = collect_damage(Chain::open(root, key), &mut problems)? else {
                continue;
            };
            // This is asked first: if the writer has ended by now, all its receipts are there.
            let is_idle = chain.running.is_empty() || lock.is_some() || !WriteLock::is_held(root);
            collect_damage(chain.read_past_head(), &mut problems)?;
            let tail = chain.backwards().take(TAIL).try_for_each(|stored| stored.map(drop));
            collect_damage(tail, &mut problems)?;
            if is_idle {
                abandoned.extend(chain.running.iter().map(|start| (key.clone(), start.clone())));
            }
            chains.push(chain);
        }
        let (root, own) = (root.to_path_buf(), signer.map(Signer::info));
        let mut ledger = Self { root, chains, index, own, abandoned, untrusted_keys, problems };
        ledger.catch_up()?;
        Ok(ledger)
    }

    /// Folds the receipts that the index has not seen, those of all keys in their common order.
    fn catch_up(&mut self) -> Result<()> {
        let known = &self.index.summary.chains;
        if known.keys().any(|key| !self.chains.iter().any(|chain| chain.key == *key)) {
            return self.rebuild();
        }
        let tip_of = |chain: &Chain| {
            known.get(&chain.key).map(|state| state.tip.clone()).unwrap_or_default()
        };
        for chain in &self.chains {
            let seen = tip_of(chain);
            if seen.sequence >= chain.tip.sequence && seen != chain.tip {
                self.problems.push(format!(
                    "the receipts of key {} were rolled back: number {} is gone or replaced",
                    chain.key, seen.sequence
                ));
            }
        }
        // Damage has no order, and comes first.
        let order = |read: &Result<StoredReceipt>| read.as_ref().map_or(0, |it| it.receipt.order);
        let unread = self.chains.iter().map(|chain| chain.after(tip_of(chain)));
        let mut unread = unread.kmerge_by(|a, b| order(a) < order(b));
        let is_rebuild = known.is_empty();
        while let Some(next) = unread.next() {
            let Some(stored) = collect_damage(next, &mut self.problems)? else { continue };
            let details =
                stored.receipt.run().map_or(Ok(Details::default()), |run| run.details(&self.root));
            let details = collect_damage(details, &mut self.problems)?.unwrap_or_default();
            let is_late = !is_rebuild && stored.receipt.order <= self.index.summary.order;
            if is_late || self.index.fold(&stored, &details).is_err() {
                drop(unread);
                return self.rebuild();
            }
        }
        Ok(())
    }

    pub(super) fn rebuild(&mut self) -> Result<()> {
        self.index.clear();
        self.catch_up()
    }

    /// An index is never saved past damage, so the damage is seen again until it is repaired.
    pub(super) fn save_index(&mut self) {
        if self.problems.is_empty() {
            self.index.save();
        }
    }

    /// Gives the hash under which the check ran last, so that a streak or a failure that an earlier
    /// release recorded goes on counting.
    pub fn content_of(&mut self, check: &str, content: CheckContent) -> Result<ContentHash> {
        let CheckContent { own, broad } = content;
        if own == broad {
            return Ok(own);
        }
        let Some(of_broad) = self.latest_order(check, &broad)? else { return Ok(own) };
        Ok(if self.latest_order(check, &own)? > Some(of_broad) { own } else { broad })
    }

    /// A run that was killed, or whose receipt is damaged, must not be passed over.
    fn latest_order(&mut self, check: &str, content: &ContentHash) -> Result<Option<u64>> {
        let state = self.check_state(check, content)?;
        let order = |link| chain::read_linked(&self.root, link).map(|it| it.receipt.order);
        let of_receipt = state.record.recent.last().map(|link| order(link).unwrap_or(u64::MAX));
        Ok(state.abandoned.map(|_| u64::MAX).or(of_receipt))
    }

    pub fn check_state(&mut self, check: &str, content: &ContentHash) -> Result<CheckState> {
        let record = match self.index.record(check, content) {
            Ok(record) => record,
            Err(ShardLost) => {
                self.index.discard();
                self.rebuild()?;
                return self.check_state(check, content);
            }
        };
        let indexed = self.index.summary.checks.get(check);
        // Only its own key can close such a run, so another key's gives way to newer runs.
        let is_latest = |key: &KeyId| {
            self.own.as_ref().is_some_and(|own| own.key_id == *key)
                || record.recent.last().is_none_or(|link| link.key == *key)
        };
        let abandoned = self.abandoned.iter().find(|(key, start)| {
            start.check.name == check && start.content == *content && is_latest(key)
        });
        let mut state = CheckState {
            tally: record.tally.clone(),
            carried: indexed.map(|check| check.carried.clone()).unwrap_or_default(),
            last_tree: indexed.and_then(|check| check.last_tree.clone()),
            abandoned: abandoned.map(|(_, start)| start.clone()),
            record,
        };
        if state.abandoned.is_some() {
            state.tally.interrupt();
        }
        Ok(state)
    }

    /// Gives the newest runs behind a state, oldest first. It checks them and each failure and
    /// excuse, and adds any damage to the ledger's problems.
    pub fn verify_runs(&mut self, state: &CheckState, required: u32) -> Result<Vec<VerifiedRun>> {
        let IndexRecord { recent, failures_and_excuses, .. } = &state.record;
        let older = failures_and_excuses.iter().filter(|link| !recent.contains(link));
        let mut runs = Vec::new();
        for (age, link) in recent.iter().rev().chain(older).enumerate() {
            let counts = age < required as usize;
            let check = if counts { ArtifactCheck::Hash } else { ArtifactCheck::SizeOfLarge };
            let run =
                chain::read_linked(&self.root, link).and_then(|it| self.verify_run(it, check));
            if let Some(Some(run)) = collect_damage(run, &mut self.problems)?
                && age < recent.len()
            {
                runs.insert(0, run);
            }
        }
        Ok(runs)
    }

    /// Gives a check's newest experiments on one content, oldest first, and checks them.
    pub fn experiments(
        &mut self,
        check: &str,
        content: &ContentHash,
    ) -> Result<Vec<(Experiment, VerifiedRun)>> {
        let mut found = Vec::new();
        for link in self.check_state(check, content)?.record.experiments {
            let read = chain::read_linked(&self.root, &link).and_then(|stored| {
                let ReceiptEntry::Experiment { experiment, .. } = stored.receipt.entry.clone()
                else {
                    return Ok(None);
                };
                Ok(self
                    .verify_run(stored, ArtifactCheck::SizeOfLarge)?
                    .map(|run| (experiment, run)))
            });
            found.extend(collect_damage(read, &mut self.problems)?.flatten());
        }
        Ok(found)
    }

    /// Reads a run that no verdict rests on, without its log. `audit` tells of one that is damaged.
    pub fn earlier_run(&self, link: &Link) -> Option<VerifiedRun> {
        let run = chain::read_linked(&self.root, link).ok()?.receipt.run()?.clone();
        Some(VerifiedRun {
            link: link.clone(),
            details: run.details(&self.root).ok()?,
            run,
            artifacts: Vec::new(),
        })
    }

    /// Gives `None` for a receipt that is not of a run.
    pub fn verify_run(
        &self,
        stored: StoredReceipt,
        check: ArtifactCheck,
    ) -> Result<Option<VerifiedRun>> {
        let StoredReceipt { link, receipt } = stored;
        let Some(run) = receipt.any_run().cloned() else { return Ok(None) };
        let chain = self.index.summary.chains.get(&link.key);
        let is_pruned = chain.is_some_and(|chain| chain.prune.covers(link.sequence));
        let mut artifacts = run.artifacts.clone();
        artifacts.retain(|artifact| !(is_pruned && artifact.is_prunable()));
        artifacts.iter().try_for_each(|artifact| artifact.check(&self.root, check))?;
        Ok(Some(VerifiedRun { link, details: run.details(&self.root)?, run, artifacts }))
    }

    /// Finds a receipt by its id, a start of that which includes the number, or its path.
    pub fn find(&self, name: &str) -> Result<Option<StoredReceipt>> {
        let file = name.rsplit('/').next().unwrap_or(name);
        let Ok(sequence) = file.split(['-', '.']).next().unwrap_or(file).parse::<u64>() else {
            return Ok(None);
        };
        for chain in self.chains.iter().filter(|chain| (1..=chain.tip.sequence).contains(&sequence))
        {
            let stored = chain.read(sequence)?;
            let path = stored.link.path();
            if stored.link.id().starts_with(name) || name.ends_with(&path) || path.ends_with(name) {
                return Ok(Some(stored));
            }
        }
        Ok(None)
    }

    /// Reads the receipts of all trusted keys, only as far as they are taken.
    pub fn newest_first(&self) -> impl Iterator<Item = Result<StoredReceipt>> + '_ {
        let order =
            |read: &Result<StoredReceipt>| read.as_ref().map_or(u64::MAX, |it| it.receipt.order);
        self.chains.iter().map(Chain::backwards).kmerge_by(move |a, b| order(a) > order(b))
    }

    /// Gives the `order` of the newest receipt.
    pub fn order(&self) -> u64 {
        self.index.summary.order
    }

    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn history(&self) -> &History {
        &self.index.summary.history
    }

    pub fn quarantine_evidence(&self, check: &str, test: &str) -> Option<&QuarantineEvidence> {
        self.index.summary.checks.get(check)?.quarantines.get(test)
    }

    pub fn reset_after(&self, order: u64) -> Option<&Reset> {
        self.index.summary.reset.as_ref().filter(|(when, _)| *when > order).map(|(_, reset)| reset)
    }

    pub fn signer_of(&self, link: &Link) -> SignerInfo {
        let own = self.own.clone().filter(|own| own.key_id == link.key);
        own.unwrap_or_else(|| SignerInfo { key_id: link.key.clone(), source: KeySource::Trusted })
    }

    /// Refuses to go on from evidence that is damaged.
    pub fn ensure_undamaged(&self) -> Result<()> {
        match &self.problems[..] {
            [] => Ok(()),
            problems => Err(damage(text::join_truncated(problems, 3))),
        }
    }
}
