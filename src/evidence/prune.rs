//! Drops old artifacts. Receipts stay, and a signed entry says which artifacts may be gone.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    damage::collect_damage,
    done,
    receipt::{Prune, ReceiptEntry, StoredReceipt},
    recorder::Recorder,
};
use crate::{
    model::{ContentHash, IoContext, Result},
    sys::fs,
};

#[derive(Default)]
pub struct PruneRule {
    /// Runs on these contents keep their artifacts, as do the runs that a record cites.
    pub current: BTreeSet<ContentHash>,
    /// Stop, oldest first, once no more than this is left.
    pub leave_bytes: u64,
    /// Keep the runs from this `order` on.
    pub keep_from: Option<u64>,
    pub dry_run: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pruned {
    pub runs: u64,
    pub artifacts: u64,
    pub freed_bytes: u64,
}

/// Past `limit` bytes, prunes down to half of it, so that this happens seldom. Returns the bytes freed.
pub fn to_limit(
    recorder: &mut Recorder,
    limit: u64,
    rule: impl FnOnce() -> PruneRule,
) -> Result<u64> {
    let state = recorder.ledger.index.summary.chains.get(&recorder.signer.public().id());
    let is_past = state.is_some_and(|chain| limit > 0 && chain.prunable_bytes > limit);
    if !is_past || !recorder.ledger.problems.is_empty() {
        return Ok(0);
    }
    let pruned = prune(recorder, &PruneRule { leave_bytes: limit / 2, ..rule() });
    Ok(collect_damage(pruned, &mut recorder.ledger.problems)?.map_or(0, |it| it.freed_bytes))
}

/// Drops only this key's artifacts: another key's reader may not trust this one's word.
pub fn prune(recorder: &mut Recorder, rule: &PruneRule) -> Result<Pruned> {
    let root = recorder.ledger.root.clone();
    let cited = done::cited(&root)?;
    let state = recorder.ledger.index.summary.chains.get(&recorder.signer.public().id());
    let excess = state.map_or(0, |chain| chain.prunable_bytes).saturating_sub(rule.leave_bytes);
    let earlier = state.map(|chain| chain.prune.clone()).unwrap_or_default();
    let (chain, _) = recorder.chain()?;
    let mut prune = Prune { through: earlier.through, ..Prune::default() };
    let mut pruned = Pruned::default();
    let mut doomed = Vec::new();
    for sequence in earlier.kept.iter().copied().chain(earlier.through + 1..=chain.tip.sequence) {
        let has_enough = rule.leave_bytes > 0 && pruned.freed_bytes >= excess;
        if has_enough && sequence > earlier.through {
            break;
        }
        prune.through = prune.through.max(sequence);
        let StoredReceipt { link, receipt } = chain.read(sequence)?;
        let Some(run) = receipt.any_run() else { continue };
        let files: Vec<_> = run.prunable().map(|artifact| root.join(&artifact.path)).collect();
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
    // The prune is recorded first, so that a crash leaves spare files and never a gap.
    recorder.append(ReceiptEntry::Prune(Prune { freed_bytes: pruned.freed_bytes, ..prune }))?;
    for path in doomed {
        if let Err(cause) = std::fs::remove_file(&path)
            && !fs::is_absent(&cause)
        {
            return Err(cause).at("remove", &path);
        }
        // Only an empty folder goes.
        path.ancestors().skip(1).take(2).for_each(|folder| drop(std::fs::remove_dir(folder)));
    }
    Ok(pruned)
}
