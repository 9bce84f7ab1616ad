//! Turns gathered facts into the assessment.

use itertools::Itertools;

use super::verdict;
use crate::model::{
    Action, Assessment, CheckReport, CommitId, ContentHash, Declaration, ExperimentKind, Finding,
    FindingId, KeyId, KeySource, Next, Note, Notice, Review, RunReport, SignerInfo, Status, Streak,
    Verdict, Waiver,
};

/// All that a verdict depends on. The fields that `Assessment` has too mean the same there.
#[derive(Clone, Default)]
pub struct Facts {
    pub origin: EvidenceOrigin,
    pub content: ContentHash,
    pub head: Option<CommitId>,
    pub dirty: bool,
    pub scope: Option<Vec<String>>,
    pub checks: Vec<CheckFacts>,
    pub changed: Vec<String>,
    pub findings: Vec<Finding>,
    pub against_base: Vec<FindingId>,
    pub waivers: Vec<Waiver>,
    pub review: Review<Notice>,
    pub unproved: Vec<(ExperimentKind, String)>,
    /// The revision of `--base`.
    pub named_base: Option<String>,
    pub problems: Vec<String>,
    pub signers: Vec<SignerInfo>,
    /// The keys that have receipts here which do not count.
    pub untrusted_keys: Vec<KeyId>,
    /// The notes that only the gathering can know of.
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum EvidenceOrigin {
    #[default]
    Ledger,
    Bundles,
}

#[derive(Clone)]
pub struct CheckFacts {
    pub declaration: Declaration,
    /// Its newest runs on this content, oldest first.
    pub runs: Vec<RunReport>,
    pub streak: Streak,
    pub ran_on_other_content: bool,
}

pub fn assess(facts: Facts) -> Assessment {
    let checks: Vec<CheckReport> = facts.checks.iter().map(report).collect();
    let verdict = match facts.problems[..] {
        [] => checks.iter().map(verdict::of_report).min().unwrap_or(Verdict::Missing),
        _ => Verdict::Untrusted,
    };
    let external = checks.iter().filter_map(|check| external_note(check, facts.origin));
    let of_checks = external.chain(checks.iter().filter_map(leftover_note));
    let notes = of_checks.chain(facts.notes.clone()).chain(key_notes(&facts, &checks)).collect();
    let next = next(verdict, &facts);
    let Facts { content, head, dirty, scope, changed, findings, against_base, .. } = facts;
    let Facts { waivers, review, unproved, problems, signers, .. } = facts;
    Assessment {
        verdict,
        scope,
        head,
        dirty,
        content,
        checks,
        waivers,
        problems,
        signers,
        changed,
        findings,
        against_base,
        review,
        unproved,
        notes,
        next,
    }
}

pub fn report(check: &CheckFacts) -> CheckReport {
    let CheckFacts { declaration, runs, streak, ran_on_other_content } = check.clone();
    let status = if ran_on_other_content { Status::Stale } else { Status::Missing };
    let texts = |key| declaration.texts(key).into_iter().map(str::to_owned).collect();
    let passes = runs.iter().rev().filter(|run| run.status == Status::Pass);
    let counted =
        runs.last().into_iter().chain(passes.take(streak.passes.min(streak.required) as usize));
    CheckReport {
        quarantined: counted.flat_map(|run| run.quarantined.clone()).unique().collect(),
        quarantine: declaration.quarantine(),
        name: declaration.name.clone(),
        kind: declaration.kind,
        subject: declaration.subject(),
        latest: runs.last().cloned().unwrap_or(RunReport { status, ..RunReport::default() }),
        streak,
        inputs: texts("inputs"),
        allow: texts("allow"),
        mocks: texts("mocks"),
        runs,
    }
}

/// The check's own line names an external server only if its latest run used one.
fn external_note(report: &CheckReport, origin: EvidenceOrigin) -> Option<Note> {
    let CheckReport { name, runs, streak, latest, .. } = report;
    let (check, external) = (name.clone(), |run: &RunReport| run.external.clone());
    let passes = runs.iter().rev().filter(|run| run.status == Status::Pass);
    let mut counted = passes.take(streak.required.min(streak.passes) as usize);
    Some(match origin {
        _ if latest.external.is_some() => return None,
        EvidenceOrigin::Ledger => {
            Note::ExternalPass { check, address: counted.find_map(external)? }
        }
        EvidenceOrigin::Bundles => {
            Note::ExternalRun { check, address: runs.iter().find_map(external)? }
        }
    })
}

/// A run that finds a daemon may leave none of its own, so the streak's earlier runs count too.
fn leftover_note(report: &CheckReport) -> Option<Note> {
    let counted = report
        .runs
        .iter()
        .rev()
        .take(report.streak.passes.clamp(1, report.streak.required.max(1)) as usize);
    let programs = Vec::from_iter(counted.flat_map(|run| run.left_running.clone()).unique());
    (!programs.is_empty()).then(|| Note::LeftRunning { check: report.name.clone(), programs })
}

fn key_notes(facts: &Facts, checks: &[CheckReport]) -> Vec<Note> {
    let note = |signer: &SignerInfo| match (facts.origin, signer.source) {
        (EvidenceOrigin::Ledger, KeySource::Workspace) => {
            Some(Note::WorkspaceKey(signer.key_id.clone()))
        }
        (EvidenceOrigin::Ledger, KeySource::Trusted) => {
            Some(Note::TrustedKey(signer.key_id.clone()))
        }
        _ => None,
    };
    let mut notes: Vec<Note> = facts.signers.iter().filter_map(note).collect();
    let is_missing = checks.iter().any(|check| check.latest.status == Status::Missing);
    if is_missing && !facts.untrusted_keys.is_empty() {
        notes.push(Note::UntrustedKeys(facts.untrusted_keys.clone()));
    }
    notes
}

fn next(verdict: Verdict, facts: &Facts) -> Next {
    let action = match (verdict, facts.origin) {
        (Verdict::Stable, _) if !facts.unproved.is_empty() && facts.scope.is_none() => {
            let base = facts.named_base.iter().flat_map(|revision| ["--base", revision]);
            return Next::run(
                Action::Verify,
                &Vec::from_iter(["verify", "--if-stale"].into_iter().chain(base)),
            );
        }
        (Verdict::Stable, _) => return Next::new(Action::None, &[]),
        (Verdict::Untrusted, EvidenceOrigin::Ledger) => {
            return Next::run(Action::Audit, &["audit"]);
        }
        (Verdict::Untrusted, EvidenceOrigin::Bundles) => {
            return Next::new(Action::ReplaceBundle, &[]);
        }
        (Verdict::Failed | Verdict::Error | Verdict::Void, _) => Action::Fix,
        (Verdict::Stale | Verdict::Missing | Verdict::Unstable, _) => Action::Verify,
    };
    Next::verify(action, facts.scope.as_deref().unwrap_or_default())
}
