//! What can happen to a feature. These structs are a stored format: add fields, never change one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    evidence::{envelope::Predicate, stored::StoredWaiver},
    model::{
        ArtifactRole, CheckKind, CommitId, ContentHash, Digest, PageWarning, Reason, ReceiptId,
        Status,
    },
};

/// A question is named by its uid, and a round by the id of the event that opened it. `request` and
/// `words` are the user's own words. `summary` is the fingerprint of the file once it is confirmed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum FeatureEvent {
    Started {
        prd: Option<ImportedPrd>,
        request: Option<String>,
    },
    Asked {
        questions: Vec<AskedQuestion>,
    },
    Shown {
        batch: bool,
        questions: Vec<String>,
    },
    Answered {
        question: String,
        words: String,
        unclear: bool,
    },
    Resolved {
        question: String,
        fact: String,
    },
    Withdrawn {
        question: String,
        reason: String,
    },
    Covered {
        module: String,
        source: String,
    },
    Confirmed {
        words: String,
        summary: String,
    },
    Locked(LockedContract),
    Claimed(ClaimedWork),
    RoundOpened(OpenedRound),
    Judged(Judgement),
    Voided {
        round: Digest,
    },
    Evaluated(Evaluation),
    Replanned {
        reason: String,
        boundaries_changed: bool,
        prd: Option<ImportedPrd>,
    },
    Resumed {
        reason: String,
    },
    /// One command's answers or judgements, which happen all or none. `prune` reads `cites`.
    Together {
        events: Vec<FeatureEvent>,
        cites: Vec<ReceiptId>,
    },
}

impl FeatureEvent {
    pub fn together(mut events: Vec<Self>) -> Self {
        if events.len() == 1 {
            return events.remove(0);
        }
        let cites = events.iter().flat_map(|event| match event {
            Self::Judged(judgement) => judgement.cites.clone(),
            _ => Vec::new(),
        });
        Self::Together { cites: cites.collect(), events }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Together { events, .. } => events,
            one => std::slice::from_ref(one),
        }
    }
}

impl Predicate for FeatureEvent {
    const TYPE: &'static str = "urn:harness:feature-event:v1";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportedPrd {
    pub file_name: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskedQuestion {
    /// Two worktrees may give out the same number, never the same uid.
    pub uid: String,
    pub number: u32,
    pub key: Option<String>,
    pub module: Option<String>,
    pub question: String,
    pub options: Vec<Choice>,
    pub multi: bool,
    pub depends_on: Vec<String>,
    pub waits_for: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub impact: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LockedContract {
    /// This maps each file's name to its fingerprint.
    pub files: BTreeMap<String, String>,
    pub tasks: Vec<LockedTask>,
    pub stable_evaluations: u32,
    pub pass_score: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LockedTask {
    pub id: String,
    pub title: String,
    pub requirements: Vec<String>,
    /// It covers the task and the text of its requirements, so a replan reopens only what changed.
    pub digest: String,
}

/// A task or a remediation that was called done on stable evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClaimedWork {
    /// A remediation has no task.
    pub task: Option<String>,
    pub task_digest: Option<String>,
    pub commit: CommitId,
    pub content: ContentHash,
    pub claim: String,
    pub waivers: Vec<StoredWaiver>,
    /// The done record's path starts at the feature's folder.
    pub record: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenedRound {
    pub judge: String,
    pub content: ContentHash,
    /// Receipts after this place in the ledger's order are of this round.
    pub since: u64,
    /// These are the deciding runs at the time it opened.
    pub runs: Vec<CitedRun>,
    /// `prune` keeps the artifacts of these receipts.
    pub cites: Vec<ReceiptId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CitedRun {
    pub check: String,
    pub kind: CheckKind,
    pub status: Status,
    pub reason: Option<Reason>,
    pub receipt: ReceiptId,
    /// These are its logs, responses and pictures, with paths from the root.
    pub artifacts: Vec<CitedArtifact>,
    /// What it did, if it is a probe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probe: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<PageWarning>,
}

impl CitedRun {
    pub fn is_of(&self, check: &str) -> bool {
        self.probe.is_none() && self.check == check
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CitedArtifact {
    pub role: ArtifactRole,
    pub path: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub round: Digest,
    pub item: String,
    pub score: f64,
    pub note: String,
    pub evidence: Vec<CitedRun>,
    pub cites: Vec<ReceiptId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evaluation {
    pub round: Digest,
    pub number: usize,
    pub judge: String,
    pub content: ContentHash,
    /// This is the id of the event that locked the contract.
    pub contract: Digest,
    pub passed: bool,
    pub score: f64,
    pub pass_score: f64,
    pub stable_evaluations: u32,
    pub max_cycles: u32,
    pub items: Vec<ScoredItem>,
    /// These count whether or not the rubric names them.
    pub failed_checks: Vec<CitedRun>,
    /// The text is kept as written, so that a later release's wording does not look like an edit.
    pub report: String,
    pub failure_entry: Option<String>,
    pub cites: Vec<ReceiptId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoredItem {
    pub id: String,
    pub requirements: Vec<String>,
    pub level: Level,
    pub score: f64,
    pub note: String,
    pub evidence: Vec<CitedRun>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A 0 fails the evaluation whatever the average.
    Essential,
    #[default]
    Important,
    Optional,
}
serde_plain::derive_display_from_serialize!(Level);
