//! An evaluation as replies give it. These mirror the stored events, so that either can grow alone.

use crate::{
    feature::{
        Feature, evaluation,
        event::{CitedRun, Evaluation, Level, ScoredItem},
    },
    model::{ArtifactRole, CheckKind, ContentHash, PageWarning, Reason, ReceiptId, Status},
};

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EvaluationView {
    pub number: usize,
    pub judge: String,
    content: ContentHash,
    pub passed: bool,
    pub score: f64,
    pass_score: f64,
    /// These say why it failed.
    pub causes: Vec<String>,
    pub items: Vec<ScoredItemView>,
    failed_checks: Vec<CitedRunView>,
    /// This is the path of the report's file.
    pub report: String,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScoredItemView {
    pub id: String,
    requirements: Vec<String>,
    pub level: Level,
    pub score: f64,
    pub note: String,
    pub evidence: Vec<CitedRunView>,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CitedRunView {
    check: String,
    kind: CheckKind,
    pub status: Status,
    reason: Option<Reason>,
    pub receipt: ReceiptId,
    pub artifacts: Vec<CitedArtifactView>,
    /// What it did, if it is a probe.
    pub probe: Option<String>,
    warnings: Vec<PageWarning>,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CitedArtifactView {
    pub role: ArtifactRole,
    pub path: String,
}

pub fn evaluation_view(feature: &Feature, stored: &Evaluation) -> EvaluationView {
    let item = |ScoredItem { id, requirements, level, score, note, evidence }| {
        let evidence = run_views(&evidence);
        ScoredItemView { id, requirements, level, score, note, evidence }
    };
    EvaluationView {
        number: stored.number,
        judge: stored.judge.clone(),
        content: stored.content.clone(),
        passed: stored.passed,
        score: stored.score,
        pass_score: stored.pass_score,
        causes: evaluation::failure_causes(stored),
        items: stored.items.iter().cloned().map(item).collect(),
        failed_checks: run_views(&stored.failed_checks),
        report: evaluation::report_path(feature, stored),
    }
}

pub fn run_views(stored: &[CitedRun]) -> Vec<CitedRunView> {
    let view = |CitedRun { check, kind, status, reason, receipt, artifacts, probe, warnings }| {
        let files = artifacts.into_iter().map(|a| CitedArtifactView { role: a.role, path: a.path });
        let artifacts = files.collect();
        CitedRunView { check, kind, status, reason, receipt, artifacts, probe, warnings }
    };
    stored.iter().cloned().map(view).collect()
}
