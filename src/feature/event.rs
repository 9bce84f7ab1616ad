//! What can happen to a feature. These structs are a stored format: add fields, never change one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::log::Body;
use crate::model::{CheckKind, Status, Waiver};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Event {
    Started {
        prd: Option<ImportedPrd>,
        /// What the user asked for, in their words.
        request: Option<String>,
    },
    Asked {
        questions: Vec<AskedQuestion>,
    },
    /// These questions were put to the user together.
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
    /// `summary` is the fingerprint of the file with its confirmation lines.
    Confirmed {
        words: String,
        summary: String,
    },
    Locked(LockedContract),
    Claimed(Claim),
    RoundOpened(OpenedRound),
    Judged(Judgement),
    /// The content changed under the round.
    Voided {
        round: String,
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
}

impl Body for Event {
    const TYPE: &'static str = "urn:harness:feature-event:v1";

    fn kind(&self) -> &'static str {
        match self {
            Self::Started { .. } => "started",
            Self::Asked { .. } => "asked",
            Self::Shown { .. } => "shown",
            Self::Answered { .. } => "answered",
            Self::Resolved { .. } => "resolved",
            Self::Withdrawn { .. } => "withdrawn",
            Self::Covered { .. } => "covered",
            Self::Confirmed { .. } => "confirmed",
            Self::Locked(_) => "locked",
            Self::Claimed(_) => "claimed",
            Self::RoundOpened(_) => "round-opened",
            Self::Judged(_) => "judged",
            Self::Voided { .. } => "voided",
            Self::Evaluated(_) => "evaluated",
            Self::Replanned { .. } => "replanned",
            Self::Resumed { .. } => "resumed",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportedPrd {
    pub file_name: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskedQuestion {
    /// What other events call it. Two worktrees may give out the same number, never the same uid.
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
    /// The fingerprint of each file.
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
    /// Covers the task and the text of its requirements, so a replan reopens only what it changed.
    pub digest: String,
}

/// A task or a remediation that was called done on stable evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// `None` for a remediation.
    pub task: Option<String>,
    pub task_digest: Option<String>,
    pub commit: String,
    pub content: String,
    pub claim: String,
    pub waivers: Vec<Waiver>,
    /// The done record, relative to the feature's folder.
    pub record: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenedRound {
    pub judge: String,
    pub content: String,
    /// Receipts after this place in the ledger's order are of this round.
    pub since: u64,
    /// Each check's run when it opened.
    pub runs: Vec<Run>,
    /// Receipt ids. `prune` keeps their artifacts.
    pub cites: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub check: String,
    pub kind: CheckKind,
    pub status: Status,
    pub reason: Option<String>,
    pub receipt: String,
    /// Logs, responses and pictures, relative to the root.
    pub artifacts: Vec<Artifact>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artifact {
    pub role: String,
    pub path: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    /// The id of the event that opened the round.
    pub round: String,
    pub item: String,
    pub score: f64,
    pub note: String,
    pub evidence: Vec<Run>,
    pub cites: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evaluation {
    pub round: String,
    pub number: usize,
    pub judge: String,
    pub content: String,
    /// The id of the event that locked the contract.
    pub contract: String,
    pub passed: bool,
    pub score: f64,
    pub pass_score: f64,
    pub stable_evaluations: u32,
    pub max_cycles: u32,
    pub items: Vec<ScoredItem>,
    /// Checks that failed, whether or not the rubric names them.
    pub failed_checks: Vec<Run>,
    /// Kept as written, so that a later release's wording does not look like an edit.
    pub report: String,
    pub failure_entry: Option<String>,
    pub cites: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoredItem {
    pub id: String,
    pub requirements: Vec<String>,
    pub level: String,
    pub score: f64,
    pub note: String,
    pub evidence: Vec<Run>,
}
