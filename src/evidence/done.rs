//! The stored form of a done record. It holds what the next task is compared with, in any clone.

use std::{collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};

use super::{
    damage::{damage, read_named},
    envelope::{self, Predicate, SUFFIX, Signed, Subject},
    key::Signer,
    packed_names::PackedNames,
    stored::{StoredCounts, StoredWaiver},
};
use crate::{
    model::{
        BlobId, CommitId, ContentHash, DONE_DIR, Digest, EVIDENCE_DIR, ErrorCode, Policy,
        ReceiptId, Result, Review, TASKS_DIR, TestNames, text,
    },
    rules::suite::{Suite, Suites},
    sys::fs,
};

/// A record names each skipped test, so it can be far larger than a receipt.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DoneRecord {
    pub task: String,
    pub feature: Option<String>,
    pub commit: CommitId,
    pub content: ContentHash,
    /// This is past the `order` of every receipt and done record before it.
    pub order: u64,
    pub recorded: String,
    pub harness: String,
    pub policy: Policy,
    pub config_blobs: Vec<BlobId>,
    pub checks: Vec<DoneCheck>,
    pub waivers: Vec<StoredWaiver>,
    /// The ids of the receipts behind it, whose artifacts `prune` keeps.
    pub cites: Vec<ReceiptId>,
    pub claim: String,
    /// A digest of the commit's files, which finds them again after a squash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Digest>,
    /// The version of the rules that gave the counts.
    #[serde(default)]
    pub counting: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
}

impl Predicate for DoneRecord {
    const TYPE: &'static str = "urn:harness:done:v1";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DoneCheck {
    pub name: String,
    pub tests: Option<StoredCounts>,
    pub skipped: Vec<String>,
    /// The tests that failed under a quarantine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quarantined: Vec<String>,
    /// It is left out unless the runner named every pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<PackedNames>,
    pub streak: u32,
    pub required: u32,
}

impl DoneRecord {
    /// No two records share a path, so branches merge without conflict.
    pub fn path(&self) -> String {
        let of_feature = |feature| format!("{TASKS_DIR}/{feature}/done");
        let folder = self.feature.as_ref().map_or(DONE_DIR.to_owned(), of_feature);
        format!("{folder}/{}.{}{SUFFIX}", text::file_stem(&self.task), self.order)
    }

    pub fn suites(&self) -> Suites {
        let suite = |check: &DoneCheck| {
            let (passed, skipped) =
                (check.passed.as_ref().and_then(PackedNames::unpack), check.skipped.clone());
            let all_passed_named = passed.is_some();
            let names = TestNames {
                passed: passed.unwrap_or_default(),
                skipped,
                failed: check.quarantined.clone(),
                quarantined: check.quarantined.clone(),
                all_passed_named,
                ..TestNames::default()
            };
            Some((check.name.clone(), Suite { counts: Some(check.tests.clone()?.into()), names }))
        };
        self.checks.iter().filter_map(suite).collect()
    }

    pub fn write(&self, root: &Path, signer: &Signer) -> Result<()> {
        let subjects = vec![Subject::content(&self.content), Subject::commit(&self.commit)];
        let bytes = envelope::seal(signer, subjects, self);
        if bytes.len() as u64 > MAX_BYTES {
            let message =
                format!("the done record would pass the limit of {} MiB", MAX_BYTES >> 20);
            let hint = "it names each skipped test: leave such tests out with the runner's filter";
            return Err(ErrorCode::Input.error(message, hint));
        }
        fs::write_atomic_through(&root.join(EVIDENCE_DIR), &root.join(self.path()), &bytes)
    }
}

/// Gives the `order` in a done record's path, and `None` for any other path.
pub fn order_in(path: &str) -> Option<u64> {
    let (folder, name) = path.rsplit_once('/')?;
    let is_placed =
        folder == DONE_DIR || (folder.starts_with(TASKS_DIR) && folder.ends_with("/done"));
    let stem = name.strip_suffix(SUFFIX).filter(|_| is_placed)?;
    // A record that was renamed is still one, and is read as the oldest.
    Some(stem.rsplit('.').next().and_then(|digits| digits.parse().ok()).unwrap_or(0))
}

/// Lists the records in the work tree, standalone or of a feature, newest first.
pub fn list(root: &Path) -> Result<Vec<String>> {
    let features = fs::list(&root.join(TASKS_DIR))?;
    let features = features.iter().map(|feature| format!("{TASKS_DIR}/{feature}/done"));
    let mut paths = Vec::new();
    for folder in features.chain([DONE_DIR.to_owned()]) {
        paths.extend(fs::list(&root.join(&folder))?.iter().map(|name| format!("{folder}/{name}")));
    }
    paths.retain(|path| order_in(path).is_some());
    paths.sort_by_cached_key(|path| std::cmp::Reverse(order_in(path)));
    Ok(paths)
}

/// Any key's record is read, since a team's records are signed by each of its members.
pub fn read(root: &Path, path: &str) -> Result<Signed<DoneRecord>> {
    parse(path, &read_named(root, path, MAX_BYTES)?)
}

pub fn parse(path: &str, bytes: &[u8]) -> Result<Signed<DoneRecord>> {
    let signed =
        envelope::open::<DoneRecord>(bytes).map_err(|cause| damage(format!("{path} {cause}")))?;
    match order_in(path) {
        Some(order) if order != signed.predicate.order => {
            Err(damage(format!("{path} was renamed: it was signed as {}", signed.predicate.path())))
        }
        _ => Ok(signed),
    }
}

/// Collects the `cites` of every done record and feature event in the work tree.
pub fn cited(root: &Path) -> Result<BTreeSet<ReceiptId>> {
    #[derive(Deserialize)]
    struct Citing {
        cites: Vec<ReceiptId>,
    }
    let mut cited = BTreeSet::new();
    let mut pending = vec![root.join(DONE_DIR), root.join(TASKS_DIR)];
    while let Some(folder) = pending.pop() {
        for name in fs::list(&folder)? {
            let path = folder.join(&name);
            if name.ends_with(SUFFIX) {
                let bytes = fs::read_limited(&path, MAX_BYTES).unwrap_or_default();
                let record = envelope::peek::<Citing>(&bytes);
                cited.extend(record.into_iter().flat_map(|record| record.cites));
            } else if !path.is_symlink() {
                pending.push(path);
            }
        }
    }
    Ok(cited)
}
