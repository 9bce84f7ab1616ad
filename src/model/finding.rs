//! The ways in which the checks can demand less than they did.

use serde::Serialize;
use serde_json::Value;

use super::{
    check::CheckKind,
    ids::{CommitId, FindingId},
    notice::Notice,
};

/// `MoreSkipped` is for runners that do not name their skips. A `Bundled` finding keeps the words of
/// the machine that found it.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    CheckRemoved {
        kind: CheckKind,
        check: String,
    },
    KeyWeakened {
        owner: KeyOwner,
        key: String,
        change: KeyChange,
    },
    FewerTests {
        check: String,
        before: u64,
        now: Option<u64>,
        tests: Vec<String>,
        since: Since,
    },
    NewlySkipped {
        check: String,
        tests: Vec<String>,
        since: Since,
    },
    MoreSkipped {
        check: String,
        before: u64,
        now: u64,
        since: Since,
    },
    FailingTestGone {
        check: String,
        tests: Vec<String>,
        since: Since,
    },
    OldTestsFail {
        check: String,
        tests: Vec<String>,
        edited: Vec<String>,
        base: CommitId,
    },
    /// These entries are new or longer, and nothing shows that their tests fail at the base.
    Quarantine {
        check: String,
        tests: Vec<String>,
        base: CommitId,
    },
    /// `[proof]` makes this notice a finding.
    Required(Notice),
    DoneRecordDamaged {
        problem: String,
    },
    Bundled {
        id: FindingId,
        message: String,
    },
}

/// The earlier run that a suite is compared with.
#[derive(Clone, Debug, PartialEq)]
pub struct Since {
    pub base: CommitId,
    /// The run was on this commit of the task's own, and not on the base.
    pub commit: Option<CommitId>,
}

/// The table of the config that a key stands in.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyOwner {
    Top,
    Proof,
    Check(CheckKind, String),
    Server(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeyChange {
    /// The values are those before and now, with no items for a key that is not set.
    Changed(Vec<Value>, Vec<Value>),
    Lost(Vec<Value>),
    Gained(Vec<Value>),
}

impl Finding {
    pub fn id(&self) -> FindingId {
        FindingId(match self {
            Self::CheckRemoved { check, .. } => format!("check-removed:{check}"),
            Self::KeyWeakened { owner, key, .. } => match owner {
                KeyOwner::Top => key.clone(),
                KeyOwner::Proof => format!("{key}:proof"),
                KeyOwner::Check(_, name) => format!("{key}:{name}"),
                KeyOwner::Server(name) => format!("{key}:server.{name}"),
            },
            Self::FewerTests { check, .. } => format!("fewer-tests:{check}"),
            Self::NewlySkipped { check, .. } | Self::MoreSkipped { check, .. } => {
                format!("newly-skipped:{check}")
            }
            Self::FailingTestGone { check, .. } => format!("failing-test-gone:{check}"),
            Self::OldTestsFail { check, .. } => format!("old-tests-fail:{check}"),
            Self::Quarantine { check, .. } => format!("quarantine:{check}"),
            Self::Required(notice) => notice.id().to_owned(),
            Self::DoneRecordDamaged { .. } => "baseline-damaged".to_owned(),
            Self::Bundled { id, .. } => id.to_string(),
        })
    }
}

/// A finding that someone accepted, with their reason.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Waiver {
    pub id: FindingId,
    pub message: String,
    pub reason: String,
}
