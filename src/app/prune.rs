//! Drops the artifacts that nothing needs.

use std::time::Duration;

use serde::Serialize;

use super::session::Session;
use crate::{
    evidence::{
        self,
        prune::{self, PruneRule, Pruned},
    },
    model::Result,
    project::{Selection, clear_litter},
    worktree::Scratch,
};

pub struct PruneRequest {
    pub older_than: Option<Duration>,
    pub dry_run: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PruneReply {
    #[serde(flatten)]
    pub pruned: Pruned,
    pub dry_run: bool,
}

pub fn prune(
    session: &Session,
    PruneRequest { older_than, dry_run }: PruneRequest,
) -> Result<PruneReply> {
    let project = session.project()?;
    let mut recorder = project.state.recorder(|| session.announce_wait())?;
    let age = older_than.map(|age| age.as_micros().try_into().unwrap_or(u64::MAX));
    let keep_from = age.map(|age| evidence::order_after(0).saturating_sub(age));
    let (snapshot, all) = (project.scan()?, Selection::default().checks(&project)?);
    let current = all.iter().flat_map(|selected| selected.contents(&snapshot)).collect();
    let pruned =
        prune::prune(&mut recorder, &PruneRule { current, leave_bytes: 0, keep_from, dry_run });
    let cleared = if dry_run { Ok(0) } else { Scratch::clear_caches(&project.worktree) };
    if !dry_run {
        clear_litter(&project.root);
    }
    recorder.close();
    let mut pruned = pruned?;
    pruned.freed_bytes += cleared?;
    Ok(PruneReply { pruned, dry_run })
}
