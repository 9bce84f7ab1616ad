//! Reads the receipts of the trusted keys. It never waits for a writer.

use std::path::{Path, PathBuf};

use super::{
    Keyring, Loaded, Signer, WriteLock,
    chain::{self, Chain},
    index::{Index, Lost, Record},
    receipt::{Link, Reset, Start, Stored},
    tolerate,
};
use crate::{
    model::{Details, Result, SignerInfo, Status, text},
    verdict::{Carried, History, Tally},
};

/// The newest receipts of each chain are checked on every read, whatever they are about.
const TAIL: usize = 12;

pub struct Ledger {
    pub(super) root: PathBuf,
    pub(super) chains: Vec<Chain>,
    pub(super) index: Index,
    own: Option<SignerInfo>,
    /// Runs whose process ended before their receipt was written, each with its key.
    pub(super) abandoned: Vec<(String, Start)>,
    /// The keys that have receipts here and are not trusted.
    pub strangers: Vec<String>,
    /// The damage seen so far. Any makes the verdict `untrusted`.
    pub problems: Vec<String>,
}

/// Where one check stands on one content.
pub struct Standing {
    pub tally: Tally,
    carried: Carried,
    /// The content hash of all files at the check's latest run on any content.
    pub last_tree: Option<String>,
    /// A run that was killed, and is later than any receipt.
    pub abandoned: Option<Start>,
    record: Record,
}

impl Standing {
    pub fn required(&self, stable_passes: u32) -> u32 {
        self.tally.required(stable_passes, self.carried)
    }

    pub fn penalty(&self) -> u32 {
        self.tally.penalty(self.carried)
    }
}

impl Ledger {
    pub fn open(root: &Path, keyring: &Keyring) -> Result<Self> {
        let mut ledger = Self::read(root, keyring, keyring.existing()?.as_ref(), false)?;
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
        has_lock: bool,
    ) -> Result<Self> {
        // Read before the heads, so that it is never ahead of them unless they were rolled back.
        let index = Index::load(root, signer);
        let mut trusted: Vec<String> = keyring.trusted()?.iter().map(|key| key.id()).collect();
        trusted.extend(signer.map(|signer| signer.public().id()));
        trusted.sort();
        trusted.dedup();
        let strangers =
            chain::keys(root)?.into_iter().filter(|key| !trusted.contains(key)).collect();
        let mut problems = Vec::new();
        let (mut chains, mut abandoned) = (Vec::new(), Vec::new());
        for key in &trusted {
            let Some(mut chain) = tolerate(Chain::open(root, key), &mut problems)? else {
                continue;
            };
            // Asked before adopting: if the writer has ended by now, all its receipts are there.
            let is_idle = chain.running.is_empty() || has_lock || !WriteLock::is_held(root);
            tolerate(chain.adopt(), &mut problems)?;
            tolerate(
                chain.backwards().take(TAIL).try_for_each(|stored| stored.map(drop)),
                &mut problems,
            )?;
            abandoned.extend(
                chain.running.iter().filter(|_| is_idle).map(|start| (key.clone(), start.clone())),
            );
            chains.push(chain);
        }
        let mut ledger = Self {
            root: root.to_path_buf(),
            chains,
            index,
            own: signer.map(Signer::info),
            abandoned,
            strangers,
            problems,
        };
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
        let mut unread: Vec<_> =
            self.chains.iter().map(|chain| chain.after(tip_of(chain)).peekable()).collect();
        let is_rebuild = known.is_empty();
        loop {
            let orders = unread.iter_mut().enumerate().filter_map(|(position, receipts)| {
                Some((receipts.peek()?.as_ref().map_or(0, |stored| stored.receipt.order), position))
            });
            let Some(next) = orders.min().and_then(|(_, position)| unread[position].next()) else {
                return Ok(());
            };
            let Some(stored) = tolerate(next, &mut self.problems)? else { continue };
            let details =
                stored.receipt.run().map_or(Ok(Details::default()), |run| run.details(&self.root));
            let details = tolerate(details, &mut self.problems)?.unwrap_or_default();
            let is_late = !is_rebuild && stored.receipt.order <= self.index.summary.order;
            if is_late || self.index.fold(&stored, &details).is_err() {
                drop(unread);
                return self.rebuild();
            }
        }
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

    pub fn standing(&mut self, check: &str, content: &str) -> Result<Standing> {
        let record = match self.index.record(check, content) {
            Ok(record) => record,
            Err(Lost) => {
                self.index.discard();
                self.rebuild()?;
                return self.standing(check, content);
            }
        };
        let state = self.index.summary.checks.get(check);
        // Only its own key can close such a run, so another key's gives way to newer runs.
        let is_latest = |key: &String| {
            self.own.as_ref().is_some_and(|own| own.key_id == *key)
                || record.recent.last().is_none_or(|link| link.key == *key)
        };
        let abandoned = self.abandoned.iter().find(|(key, start)| {
            start.check.name == check && start.content == content && is_latest(key)
        });
        let mut standing = Standing {
            tally: record.tally.clone(),
            carried: state.map(|state| state.carried).unwrap_or_default(),
            last_tree: state.map(|state| state.last_tree.clone()),
            abandoned: abandoned.map(|(_, start)| start.clone()),
            record,
        };
        if standing.abandoned.is_some() {
            standing.tally.record(Status::Interrupted, 1, &mut standing.carried);
        }
        Ok(standing)
    }

    /// The newest runs behind a standing, oldest first. Checks them, and each failure and excuse.
    pub fn runs(&mut self, standing: &Standing, required: u32) -> Result<Vec<Loaded>> {
        let Record { recent, weighty, .. } = &standing.record;
        let older = weighty.iter().filter(|link| !recent.contains(link));
        let mut runs = Vec::new();
        for (age, link) in recent.iter().rev().chain(older).enumerate() {
            let loaded = chain::read_linked(&self.root, link)
                .and_then(|stored| self.load(stored, age < required as usize));
            runs.extend(
                tolerate(loaded, &mut self.problems)?.flatten().filter(|_| age < recent.len()),
            );
        }
        runs.reverse();
        Ok(runs)
    }

    /// By its id, a start of that which includes the number, or its path.
    pub fn find(&self, name: &str) -> Result<Option<Stored>> {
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

    /// The receipts of all trusted keys. Read only as far as they are taken.
    pub fn newest_first(&self) -> impl Iterator<Item = Result<Stored>> + '_ {
        let mut unread: Vec<_> =
            self.chains.iter().map(|chain| chain.backwards().peekable()).collect();
        std::iter::from_fn(move || {
            let orders = unread.iter_mut().enumerate().filter_map(|(position, receipts)| {
                Some((
                    receipts.peek()?.as_ref().map_or(u64::MAX, |stored| stored.receipt.order),
                    position,
                ))
            });
            let (_, position) = orders.max()?;
            unread[position].next()
        })
    }

    /// The `order` of the newest receipt.
    pub fn order(&self) -> u64 {
        self.index.summary.order
    }

    pub fn history(&self) -> &History {
        &self.index.summary.history
    }

    pub fn reset_after(&self, order: u64) -> Option<&Reset> {
        self.index.summary.reset.as_ref().filter(|(when, _)| *when > order).map(|(_, reset)| reset)
    }

    pub fn signer_of(&self, link: &Link) -> SignerInfo {
        let own = self.own.clone().filter(|own| own.key_id == link.key);
        own.unwrap_or_else(|| SignerInfo { key_id: link.key.clone(), source: "trusted".into() })
    }

    /// Refuses to go on from evidence that is damaged.
    pub fn require_whole(&self) -> Result<()> {
        match &self.problems[..] {
            [] => Ok(()),
            problems => Err(super::damage(text::some_of(problems, 3))),
        }
    }
}
