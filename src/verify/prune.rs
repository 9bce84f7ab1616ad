//! Decides which artifacts may go.

use std::time::Duration;

use super::{Listener, Project, Question};
use crate::{
    evidence::{self, PruneRule, Pruned, Recorder},
    model::Result,
    worktree::Snapshot,
};

pub fn prune(
    project: &Project,
    older_than: Option<Duration>,
    dry_run: bool,
    listener: &Listener,
) -> Result<Pruned> {
    let mut recorder = project.recorder(listener)?;
    let keep_from = older_than.map(|age| {
        evidence::order_after(0).saturating_sub(age.as_micros().try_into().unwrap_or(u64::MAX))
    });
    let pruned =
        recorder.prune(&PruneRule { keep_from, dry_run, ..sparing(project, &project.scan()?)? });
    recorder.close();
    pruned
}

/// Past `max_evidence_mib`, prunes down to half of it, so that this happens seldom.
pub(super) fn to_limit(
    project: &Project,
    recorder: &mut Recorder,
    snapshot: &Snapshot,
) -> Result<Option<u64>> {
    let limit = u64::from(project.config.max_evidence_mib) << 20;
    if limit == 0 || recorder.prunable_bytes() <= limit || !recorder.ledger.problems.is_empty() {
        return Ok(None);
    }
    let pruned =
        recorder.prune(&PruneRule { leave_bytes: limit / 2, ..sparing(project, snapshot)? });
    let pruned = evidence::tolerate(pruned, &mut recorder.ledger.problems)?;
    Ok(pruned.map(|pruned| pruned.freed_bytes).filter(|bytes| *bytes > 0))
}

fn sparing(project: &Project, snapshot: &Snapshot) -> Result<PruneRule> {
    let current = project
        .targets(&Question::default())?
        .iter()
        .map(|target| snapshot.content_in(&target.scope))
        .collect();
    Ok(PruneRule { current, ..PruneRule::default() })
}
