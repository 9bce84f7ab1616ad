//! The stored form of a receipt. Fields may be added, with a default; none may change its meaning.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    artifacts::Artifact,
    damage::damage,
    envelope::{Predicate, SUFFIX, Subject},
    stored::StoredCounts,
};
use crate::{
    model::{
        ArtifactRole, BlobId, CommitId, ContentHash, Counts, Coverage, Day, Declaration, Delta,
        Details, Digest, ExperimentKind, ExperimentResult, KeyId, Reason, ReceiptId, ReceiptRef,
        Result, Status, paths::CHAINS_DIR, text,
    },
    rules::pass_rule::PassRule,
};

/// This rises whenever harness comes to count or name the same output otherwise.
pub const COUNTING: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Receipt {
    #[serde(flatten)]
    pub entry: ReceiptEntry,
    /// Its place in its key's chain, from 1.
    pub sequence: u64,
    /// The digest of the file of the receipt before it.
    pub previous: Option<Digest>,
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "entry", rename_all = "lowercase")]
pub enum ReceiptEntry {
    Run(Box<Run>),
    Experiment {
        #[serde(flatten)]
        experiment: Experiment,
        /// The run in the scratch copy.
        #[serde(flatten)]
        run: Box<Run>,
    },
    /// A check that was run on demand, or one that such a check needed. It counts towards nothing.
    Probe {
        /// What it did, in words.
        probe: String,
        #[serde(flatten)]
        run: Box<Run>,
    },
    Excuse(Excuse),
    Quarantine(QuarantineEvidence),
    Prune(Prune),
    Reset(Reset),
}

/// What is known when a run starts. It is signed then, so that a killed run leaves a trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunStart {
    pub check: Declaration,
    /// The content hash of the check's own files.
    pub content: ContentHash,
    /// The content hash of all files. It differs from `content` only under `inputs`.
    pub tree: ContentHash,
    /// The folder of `harness.toml` in its repository.
    pub root: String,
    pub head: Option<CommitId>,
    pub branch: Option<String>,
    pub dirty: bool,
    /// How the content differs from `head`, where it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncommitted: Option<Delta>,
    /// The ids that git gives `harness.toml`, which find that config again once it is committed.
    pub config_blobs: Vec<BlobId>,
    pub started: String,
    /// Where its artifacts go. No other run has the same.
    pub folder: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Run {
    #[serde(flatten)]
    pub start: RunStart,
    pub duration_ms: Option<u64>,
    pub status: Status,
    pub reason: Option<Reason>,
    pub exit_code: Option<i32>,
    pub http_status: Option<u16>,
    pub external: Option<String>,
    pub tests: Option<StoredCounts>,
    /// The version of the rules that gave `tests`.
    #[serde(default)]
    pub counting: u32,
    pub tools: BTreeMap<String, String>,
    /// The content that the run left behind, where that is not `content`.
    pub content_after: Option<ContentHash>,
    pub artifacts: Vec<Artifact>,
    /// The digest of its entry in the failure log.
    pub failure_entry: Option<Digest>,
}

impl Run {
    /// Gives what its check demanded on the day that it started.
    pub fn pass_rule(&self) -> PassRule {
        let day = self.start.started.get(..10).and_then(|day| day.parse().ok());
        PassRule::of(&self.start.check, day.unwrap_or(Day::MAX))
    }

    /// Gives the contents that it counts for: its own, and what it left behind if it did not pass.
    /// Otherwise a flake that writes a file whenever it fails would shed each failure with that file.
    pub fn contents(&self) -> impl Iterator<Item = &ContentHash> {
        let left_behind = self.content_after.iter().filter(|_| self.status != Status::Pass);
        [&self.start.content].into_iter().chain(left_behind)
    }

    pub fn counts(&self) -> Option<Counts> {
        self.tests.clone().map(Counts::from)
    }

    pub fn details(&self, root: &Path) -> Result<Details> {
        Ok(self.read_json(root, ArtifactRole::Details)?.unwrap_or_default())
    }

    /// The list is empty where the run named none, or where they have been pruned.
    pub fn passed_tests(&self, root: &Path) -> Vec<String> {
        self.read_json(root, ArtifactRole::Tests).ok().flatten().unwrap_or_default()
    }

    /// Gives `None` where the gate declares no coverage, or did not get to run.
    pub fn coverage(&self, root: &Path) -> Option<Coverage> {
        self.read_json(root, ArtifactRole::Coverage).unwrap_or_else(|_| {
            let problem = "its stored coverage was pruned or changed: run the gate again";
            Some(Coverage { problem: Some(problem.to_owned()), ..Coverage::default() })
        })
    }

    pub(super) fn prunable(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(|artifact| artifact.is_prunable())
    }

    pub(super) fn prunable_bytes(&self) -> u64 {
        self.prunable().map(|artifact| artifact.bytes).sum()
    }

    fn read_json<T: DeserializeOwned>(&self, root: &Path, role: ArtifactRole) -> Result<Option<T>> {
        let parse = |artifact: &Artifact| {
            serde_json::from_slice(&artifact.read(root)?).map_err(|cause| {
                damage(format!("{} can't be read", artifact.path)).caused_by(cause)
            })
        };
        self.artifacts.iter().find(|artifact| artifact.role == role).map(parse).transpose()
    }
}

/// It counts towards no streak or penalty.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Experiment {
    pub kind: ExperimentKind,
    pub result: ExperimentResult,
    /// Where there are several, the base is their merge.
    pub base: Vec<CommitId>,
    /// A digest of the files that the copy took from the base.
    pub restored: Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excuse {
    pub check: String,
    pub content: ContentHash,
    pub reason: String,
}

/// A test was seen failing without the present change, so it may be quarantined.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct QuarantineEvidence {
    pub check: String,
    pub test: String,
    /// It vouches for no entry that ends later.
    #[cfg_attr(test, schemars(with = "String"))]
    pub until: Day,
    /// Where there are several, the base is their merge.
    pub base: Vec<CommitId>,
    /// A test that also passed there is flaky, which a later base is not taken to cure.
    pub is_flaky: bool,
    /// How many runs of the base were allowed.
    pub tries: u32,
    /// The receipt of the run in which it failed.
    pub cites: ReceiptId,
}

/// The artifacts of this chain's receipts up to `through` may be gone, apart from those `kept`.
/// Each prune replaces the one before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Prune {
    pub through: u64,
    /// The numbers are sorted.
    pub kept: Vec<u64>,
    pub freed_bytes: u64,
}

impl Prune {
    pub fn covers(&self, sequence: u64) -> bool {
        sequence <= self.through && self.kept.binary_search(&sequence).is_err()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reset {
    /// The folder that holds the broken ledger.
    pub set_aside: String,
    pub problems: Vec<String>,
}

impl Receipt {
    pub fn run(&self) -> Option<&Run> {
        match &self.entry {
            ReceiptEntry::Run(run) => Some(run),
            _ => None,
        }
    }

    /// Gives the run of an experiment or a probe too. Only these three kinds have artifacts.
    pub fn any_run(&self) -> Option<&Run> {
        match &self.entry {
            ReceiptEntry::Run(run)
            | ReceiptEntry::Experiment { run, .. }
            | ReceiptEntry::Probe { run, .. } => Some(run),
            _ => None,
        }
    }

    /// Gives the check that it is about, if any.
    pub fn check(&self) -> Option<&str> {
        match &self.entry {
            ReceiptEntry::Excuse(excuse) => Some(&excuse.check),
            ReceiptEntry::Quarantine(evidence) => Some(&evidence.check),
            _ => self.any_run().map(|run| run.start.check.name.as_str()),
        }
    }

    /// Whether it bears on this check's streak on this content.
    pub(super) fn is_about(&self, check: &str, content: &ContentHash) -> bool {
        self.check() == Some(check)
            && match &self.entry {
                ReceiptEntry::Excuse(excuse) => excuse.content == *content,
                _ => self.run().is_some_and(|run| run.contents().any(|one| one == content)),
            }
    }

    pub(super) fn subjects(&self) -> Vec<Subject> {
        let run = match &self.entry {
            ReceiptEntry::Run(run)
            | ReceiptEntry::Experiment { run, .. }
            | ReceiptEntry::Probe { run, .. } => run,
            ReceiptEntry::Excuse(excuse) => return vec![Subject::content(&excuse.content)],
            ReceiptEntry::Quarantine(_) | ReceiptEntry::Prune(_) | ReceiptEntry::Reset(_) => {
                return vec![ledger_subject(self.previous.as_ref())];
            }
        };
        let commit = run.start.head.iter().filter(|_| !run.start.dirty).map(Subject::commit);
        let artifacts = run.artifacts.iter().map(|artifact| {
            let mut subject = Subject::new(&artifact.path, "blake3", &artifact.blake3);
            subject.digest.insert("sha256".into(), artifact.sha256.clone());
            subject
        });
        [Subject::content(&run.start.content)].into_iter().chain(commit).chain(artifacts).collect()
    }
}

/// A statement needs a subject, so one about the ledger itself names the latest receipt.
pub(super) fn ledger_subject(latest: Option<&Digest>) -> Subject {
    Subject::new("ledger", "blake3", latest.unwrap_or(&Digest::of(b"")))
}

/// Names one receipt, and vouches for its exact bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub key: KeyId,
    pub sequence: u64,
    pub hash: Digest,
}

impl Link {
    pub fn id(&self) -> ReceiptId {
        ReceiptId(format!("{}-{}", self.sequence, text::abbreviate(&self.hash, 12)))
    }

    pub fn path(&self) -> String {
        path_of(&self.key, self.sequence)
    }

    pub fn reference(&self) -> ReceiptRef {
        ReceiptRef { id: self.id(), path: self.path() }
    }
}

pub(super) fn chain_folder(key: &KeyId) -> String {
    format!("{CHAINS_DIR}/{key}")
}

/// A folder holds a thousand receipts.
pub(super) fn path_of(key: &KeyId, sequence: u64) -> String {
    format!("{}/{:04}/{sequence:07}{SUFFIX}", chain_folder(key), sequence / 1000)
}

#[derive(Clone, Debug)]
pub struct StoredReceipt {
    pub link: Link,
    pub receipt: Receipt,
}
