//! Whether a task may be called done.

use crate::model::{Assessment, CommitId, Finding, FindingId, Verdict};

/// The first that applies is the one given.
#[derive(Debug, PartialEq)]
pub enum DoneRefusal {
    BadCommit,
    NotVerified,
    Uncommitted(CommitId, Vec<String>),
    Unproved,
    Weakened(Vec<Finding>),
}

/// `commit` comes with the paths at which it differs from the assessed content.
pub fn admit(
    assessment: &Assessment,
    commit: Option<(CommitId, Vec<String>)>,
    is_waived: impl Fn(&FindingId) -> bool,
) -> Result<CommitId, DoneRefusal> {
    let mut open = assessment.findings.clone();
    open.retain(|finding| !is_waived(&finding.id()));
    match commit {
        None => Err(DoneRefusal::BadCommit),
        Some(_) if assessment.verdict != Verdict::Stable => Err(DoneRefusal::NotVerified),
        Some((commit, paths)) if !paths.is_empty() => Err(DoneRefusal::Uncommitted(commit, paths)),
        Some(_) if !assessment.unproved.is_empty() => Err(DoneRefusal::Unproved),
        Some(_) if !open.is_empty() => Err(DoneRefusal::Weakened(open)),
        Some((commit, _)) => Ok(commit),
    }
}
