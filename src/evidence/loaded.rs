//! One run with its artifacts checked, ready for a report.

use super::{
    Ledger,
    receipt::{Artifact, Link, Run, Stored},
};
use crate::model::{ArtifactRef, Details, Result, RunReport};

/// Of the runs that a verdict does not rest on, only artifacts up to this size are hashed.
const SMALL_BYTES: u64 = 256 * 1024;

pub struct Loaded {
    pub link: Link,
    pub run: Run,
    pub details: Details,
    /// Those that have not been pruned.
    pub artifacts: Vec<Artifact>,
}

impl Ledger {
    /// `None` for a receipt that is not of a run. Unless `whole`, large artifacts count by their size.
    pub fn load(&self, stored: Stored, whole: bool) -> Result<Option<Loaded>> {
        let Some(run) = stored.receipt.run().cloned() else { return Ok(None) };
        let is_pruned = self
            .index
            .summary
            .chains
            .get(&stored.link.key)
            .is_some_and(|chain| chain.prune.covers(stored.link.sequence));
        let artifacts: Vec<Artifact> = run
            .artifacts
            .iter()
            .filter(|artifact| !(is_pruned && artifact.is_prunable()))
            .cloned()
            .collect();
        artifacts.iter().try_for_each(|artifact| {
            artifact.check(&self.root, whole || artifact.bytes <= SMALL_BYTES)
        })?;
        Ok(Some(Loaded { link: stored.link, details: run.details(&self.root)?, run, artifacts }))
    }
}

impl Loaded {
    pub fn report(&self) -> RunReport {
        let Self { link, run, details, artifacts } = self;
        let reference = |artifact: &Artifact| ArtifactRef {
            role: artifact.role.clone(),
            path: artifact.path.clone(),
            blake3: artifact.blake3.clone(),
        };
        RunReport {
            status: run.status,
            reason: run.reason.clone(),
            detail: details.detail.clone(),
            hint: details.hint.clone(),
            exit_code: run.exit_code,
            http_status: run.http_status,
            external: run.external.clone(),
            tests: run.tests,
            failed_tests: details.names.failed.clone(),
            excerpt: details.excerpt.clone(),
            started: Some(run.start.started.clone()),
            duration_ms: run.duration_ms,
            receipt: Some(link.reference()),
            artifacts: artifacts.iter().map(reference).collect(),
        }
    }
}
