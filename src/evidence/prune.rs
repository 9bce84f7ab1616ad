//! Drops old artifacts. Receipts stay, and a signed entry says which artifacts may be gone.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    Recorder, done,
    receipt::{Entry, Prune, Stored},
};
use crate::{
    fs,
    model::{IoContext, Result},
};

#[derive(Default)]
pub struct PruneRule {
    /// Runs on these contents keep their artifacts, as do the runs that a record cites.
    pub current: BTreeSet<String>,
    /// Stop, oldest first, once no more than this is left.
    pub leave_bytes: u64,
    /// Keep the runs from this `order` on.
    pub keep_from: Option<u64>,
    pub dry_run: bool,
}

#[derive(Default, Serialize)]
pub struct Pruned {
    pub runs: u64,
    pub artifacts: u64,
    pub freed_bytes: u64,
}

impl Recorder {
    /// The size of this key's artifacts that could be pruned, were none of them needed.
    pub fn prunable_bytes(&self) -> u64 {
        self.ledger
            .index
            .summary
            .chains
            .get(&self.signer.public().id())
            .map_or(0, |chain| chain.prunable_bytes)
    }

    /// Only this key's artifacts: another key's reader may not trust this one's word.
    pub fn prune(&mut self, rule: &PruneRule) -> Result<Pruned> {
        let root = self.ledger.root.clone();
        let cited = done::cited(&root)?;
        let excess = self.prunable_bytes().saturating_sub(rule.leave_bytes);
        let earlier = self
            .ledger
            .index
            .summary
            .chains
            .get(&self.signer.public().id())
            .map(|chain| chain.prune.clone())
            .unwrap_or_default();
        let (chain, _) = self.chain()?;
        let mut prune = Prune { through: earlier.through, ..Prune::default() };
        let mut pruned = Pruned::default();
        let mut doomed = Vec::new();
        for sequence in earlier.kept.iter().copied().chain(earlier.through + 1..=chain.tip.sequence)
        {
            let has_enough = rule.leave_bytes > 0 && pruned.freed_bytes >= excess;
            if has_enough && sequence > earlier.through {
                break;
            }
            prune.through = prune.through.max(sequence);
            let Stored { link, receipt } = chain.read(sequence)?;
            let Some(run) = receipt.run() else { continue };
            let files: Vec<_> = run
                .artifacts
                .iter()
                .filter(|artifact| artifact.is_prunable())
                .map(|artifact| root.join(&artifact.path))
                .collect();
            let is_needed = cited.contains(&link.id())
                || run.contents().any(|content| rule.current.contains(content))
                || rule.keep_from.is_some_and(|order| receipt.order >= order);
            if is_needed || has_enough {
                prune.kept.push(sequence);
            } else if !files.is_empty() {
                pruned.runs += 1;
                pruned.artifacts += files.len() as u64;
                pruned.freed_bytes += run.prunable_bytes();
                doomed.extend(files);
            }
        }
        if rule.dry_run || doomed.is_empty() {
            return Ok(pruned);
        }
        // On the record first, so that a crash leaves spare files and never a gap.
        self.append(Entry::Prune(Prune { freed_bytes: pruned.freed_bytes, ..prune }))?;
        for path in doomed {
            match std::fs::remove_file(&path) {
                Err(cause) if !fs::is_absent(&cause) => return Err(cause).at("remove", &path),
                // Only an empty folder goes.
                _ => path
                    .ancestors()
                    .skip(1)
                    .take(2)
                    .for_each(|folder| drop(std::fs::remove_dir(folder))),
            }
        }
        Ok(pruned)
    }
}
