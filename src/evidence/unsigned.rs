//! The artifact folders of runs that are never marked as begun: probes and experiments. After a
//! kill no receipt names such a folder, so `prune` would never drop it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    ledger::Ledger,
    receipt::{RunStart, StoredReceipt},
};
use crate::{
    model::{
        KeyId, Result,
        paths::{CACHE_DIR, RUNS_DIR},
    },
    sys::{folders, fs},
};

#[derive(Serialize, Deserialize)]
struct Unsigned {
    /// Their receipts come after this one.
    order: u64,
    folders: Vec<String>,
}

/// Each key has its own, since one may not see another's receipts.
fn place(ledger: &Ledger, key: &KeyId) -> PathBuf {
    ledger.root.join(CACHE_DIR).join(format!("unsigned-{key}"))
}

fn read(ledger: &Ledger, key: &KeyId) -> Option<Unsigned> {
    serde_json::from_slice(&fs::read_sealed(&place(ledger, key))?).ok()
}

pub(super) fn note(ledger: &Ledger, key: &KeyId, starts: &[RunStart]) {
    let mut noted =
        read(ledger, key).unwrap_or(Unsigned { order: ledger.order(), folders: vec![] });
    noted.folders.extend(starts.iter().map(|start| start.folder.clone()));
    fs::write_sealed(&place(ledger, key), &serde_json::to_vec(&noted).unwrap_or_default());
}

/// Removes the noted folders that got no receipt. The caller holds the ledger's lock.
pub(super) fn clear(ledger: &Ledger, key: &KeyId) {
    let Some(Unsigned { order, folders: mut noted }) = read(ledger, key) else { return };
    let is_later =
        |it: &Result<StoredReceipt>| it.as_ref().map_or(true, |it| it.receipt.order > order);
    let Ok(later) = ledger.newest_first().take_while(is_later).collect::<Result<Vec<_>>>() else {
        return;
    };
    for run in later.iter().filter_map(|it| it.receipt.any_run()) {
        noted.retain(|folder| *folder != run.start.folder);
    }
    for folder in noted.iter().filter(|it| it.starts_with(RUNS_DIR) && !it.contains("/..")) {
        let _ = folders::remove(&ledger.root.join(folder));
    }
    let _ = folders::remove(&place(ledger, key));
}
