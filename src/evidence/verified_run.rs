//! One run with its artifacts checked, ready for a report.

use std::path::Path;

use super::{
    artifacts::Artifact,
    receipt::{Link, Run},
};
use crate::{
    model::{ArtifactRef, Details, RunReport},
    rules::suite::Suite,
};

#[derive(Clone)]
pub struct VerifiedRun {
    pub link: Link,
    pub run: Run,
    pub details: Details,
    /// The artifacts that have not been pruned.
    pub artifacts: Vec<Artifact>,
}

impl VerifiedRun {
    /// The names of the passes may have been pruned.
    pub fn suite(&self, root: &Path) -> Suite {
        let (counts, mut names) = (self.run.counts(), self.details.names.clone());
        names.passed = self.run.passed_tests(root);
        names.all_passed_named &=
            !names.passed.is_empty() || counts.is_some_and(|it| it.passed == 0);
        Suite { counts, names }
    }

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
            tests: run.counts(),
            failed_tests: details.names.failed.clone(),
            quarantined: details.names.quarantined.clone(),
            excerpt: details.excerpt.clone(),
            warnings: details.warnings.clone(),
            left_running: details.left_running.clone(),
            started: Some(run.start.started.clone()),
            duration_ms: run.duration_ms,
            receipt: Some(link.reference()),
            artifacts: artifacts.iter().map(reference).collect(),
        }
    }
}
