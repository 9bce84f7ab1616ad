//! The stored form of a receipt. Fields may be added, with a default; none may change its meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::envelope::{Predicate, SUFFIX, Subject};
use crate::model::{Counts, Declaration, EVIDENCE_DIR, ReceiptRef, Status, text};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(flatten)]
    pub entry: Entry,
    /// Its place in its key's chain, from 1.
    pub sequence: u64,
    /// BLAKE3 of the file of the receipt before it.
    pub previous: Option<String>,
    /// Its place among the receipts of all keys.
    pub order: u64,
    pub recorded: String,
    /// The version that wrote it.
    pub harness: String,
}

impl Predicate for Receipt {
    const TYPE: &'static str = "urn:harness:receipt:v1";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "lowercase")]
pub enum Entry {
    Run(Box<Run>),
    Excuse(Excuse),
    Prune(Prune),
    Reset(Reset),
}

/// What is known when a run starts. It is signed then, so that a killed run leaves a trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub check: Declaration,
    /// The content hash of the check's own files.
    pub content: String,
    /// The content hash of all files. It differs from `content` only under `inputs`.
    pub tree: String,
    /// The folder of `harness.toml` in its repository.
    pub root: String,
    pub head: Option<String>,
    pub branch: Option<String>,
    pub dirty: bool,
    /// The ids that git gives `harness.toml`, which find that config again once it is committed.
    pub config_blobs: Vec<String>,
    pub started: String,
    /// Where its artifacts go. No other run has the same.
    pub folder: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    #[serde(flatten)]
    pub start: Start,
    pub duration_ms: Option<u64>,
    pub status: Status,
    pub reason: Option<String>,
    pub exit_code: Option<i32>,
    pub http_status: Option<u16>,
    pub external: Option<String>,
    pub tests: Option<Counts>,
    pub tools: BTreeMap<String, String>,
    /// The content that the run left behind, where that is not `content`.
    pub content_after: Option<String>,
    pub artifacts: Vec<Artifact>,
    /// The digest of its entry in the failure log.
    pub failure_entry: Option<String>,
}

impl Run {
    /// The contents that it counts for: its own, and what it left behind if it did not pass.
    /// Otherwise a flake that writes a file whenever it fails would shed each failure with that file.
    pub fn contents(&self) -> impl Iterator<Item = &String> {
        let left_behind = self.content_after.iter().filter(|_| self.status != Status::Pass);
        [&self.start.content].into_iter().chain(left_behind)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artifact {
    pub role: String,
    /// From the root.
    pub path: String,
    pub bytes: u64,
    pub blake3: String,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excuse {
    pub check: String,
    pub content: String,
    pub reason: String,
}

/// The artifacts of this chain's receipts up to `through` may be gone, apart from those `kept`.
/// Each prune replaces the one before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prune {
    pub through: u64,
    /// Sorted.
    pub kept: Vec<u64>,
    pub freed_bytes: u64,
}

impl Prune {
    pub fn covers(&self, sequence: u64) -> bool {
        sequence <= self.through && self.kept.binary_search(&sequence).is_err()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reset {
    /// The folder that holds the broken ledger.
    pub set_aside: String,
    pub problems: Vec<String>,
}

impl Receipt {
    pub fn run(&self) -> Option<&Run> {
        match &self.entry {
            Entry::Run(run) => Some(run),
            _ => None,
        }
    }

    pub(super) fn subjects(&self) -> Vec<Subject> {
        let run = match &self.entry {
            Entry::Run(run) => run,
            Entry::Excuse(excuse) => return vec![Subject::content(&excuse.content)],
            Entry::Prune(_) | Entry::Reset(_) => {
                return vec![ledger_subject(self.previous.as_deref())];
            }
        };
        let commit =
            run.start.head.iter().filter(|_| !run.start.dirty).map(|id| Subject::commit(id));
        let artifacts = run.artifacts.iter().map(|artifact| Subject {
            name: artifact.path.clone(),
            digest: [
                ("blake3".into(), artifact.blake3.clone()),
                ("sha256".into(), artifact.sha256.clone()),
            ]
            .into(),
        });
        [Subject::content(&run.start.content)].into_iter().chain(commit).chain(artifacts).collect()
    }
}

/// A statement needs a subject, so one about the ledger itself names the latest receipt.
pub(super) fn ledger_subject(latest: Option<&str>) -> Subject {
    Subject::new("ledger", "blake3", latest.unwrap_or(&hash(b"")))
}

pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// Names one receipt, and vouches for its exact bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// The signer's id.
    pub key: String,
    pub sequence: u64,
    pub hash: String,
}

impl Link {
    pub fn id(&self) -> String {
        format!("{}-{}", self.sequence, text::abbreviate(&self.hash, 12))
    }

    pub fn path(&self) -> String {
        path_of(&self.key, self.sequence)
    }

    pub fn reference(&self) -> ReceiptRef {
        ReceiptRef { id: self.id(), path: self.path() }
    }
}

pub(super) const CHAINS: &str = "chains";

pub(super) fn chain_folder(key: &str) -> String {
    format!("{EVIDENCE_DIR}/{CHAINS}/{key}")
}

/// A thousand to a folder.
pub(super) fn path_of(key: &str, sequence: u64) -> String {
    format!("{}/{:04}/{sequence:07}{SUFFIX}", chain_folder(key), sequence / 1000)
}

#[derive(Clone, Debug)]
pub struct Stored {
    pub link: Link,
    pub receipt: Receipt,
}
