//! Turns an admitted task into its signed record.

use super::verdict::VerdictReply;
use crate::{
    change::Assessed,
    evidence::{
        self,
        done::{self, DoneCheck, DoneRecord},
        packed_names::PackedNames,
        receipt::COUNTING,
    },
    model::{CheckReport, CommitId, Result, Status, TestChanges, TestNames, Waiver},
    project::Project,
    worktree::Objects,
};

/// A record is committed, so each list of its review is cut here.
const MAX_LISTED: usize = 1000;

pub(super) fn describe(
    project: &Project,
    assessed: &Assessed,
    (task, feature): (&str, Option<&str>),
    commit: CommitId,
    waivers: Vec<Waiver>,
    verdict: &VerdictReply,
) -> Result<DoneRecord> {
    let reports = &assessed.assessment.checks;
    let check = |CheckReport { name, latest, streak, .. }: &CheckReport| {
        let passing = assessed.passing.iter().find(|it| it.run.start.check.name == *name);
        let TestNames { passed, skipped, quarantined, all_passed_named, .. } =
            passing.map(|run| run.suite(&project.root).names).unwrap_or_default();
        let tests = latest.tests.map(Into::into);
        DoneCheck {
            name: name.clone(),
            tests,
            skipped,
            quarantined,
            passed: PackedNames::pack(passed).filter(|_| all_passed_named),
            streak: streak.passes,
            required: streak.required,
        }
    };
    let counted = reports.iter().flat_map(|check| {
        let passes = check.runs.iter().rev().filter(|run| run.status == Status::Pass);
        passes.take(check.streak.required as usize)
    });
    let experiments = verdict.review.experiments.iter().map(|it| it.receipt.id.clone());
    let mut review = verdict.review.clone();
    let TestChanges { added, removed, changed } = &mut review.tests;
    [added, removed, changed].into_iter().for_each(|names| names.truncate(MAX_LISTED));
    review.experiments.iter_mut().for_each(|it| it.tests.truncate(MAX_LISTED));
    review.uncovered.iter_mut().for_each(|files| files.truncate(MAX_LISTED));
    Ok(DoneRecord {
        fingerprint: Objects::of(&project.worktree)
            .map(|it| it.fingerprint(&commit))
            .transpose()?,
        counting: assessed.passing.iter().map(|it| it.run.counting).min().unwrap_or(COUNTING),
        review: Some(review),
        task: task.to_owned(),
        feature: feature.map(str::to_owned),
        commit,
        content: assessed.snapshot.content.clone(),
        order: evidence::order_after(assessed.ledger.order()),
        recorded: evidence::timestamp(),
        harness: env!("CARGO_PKG_VERSION").into(),
        policy: project.policy.clone(),
        config_blobs: project.config_blobs.clone(),
        checks: reports.iter().map(check).collect(),
        waivers: waivers.into_iter().map(Into::into).collect(),
        cites: counted
            .filter_map(|run| Some(run.receipt.as_ref()?.id.clone()))
            .chain(experiments)
            .collect(),
        claim: verdict.claim.clone(),
    })
}

/// Asking again for the same task, commit and content gives the record that is there.
pub(super) fn write_once(project: &Project, mut record: DoneRecord) -> Result<DoneRecord> {
    if let Some(path) = done::list(&project.root)?.first() {
        let about = |it: &DoneRecord| {
            (it.task.clone(), it.feature.clone(), it.commit.clone(), it.content.clone())
        };
        if let Ok(newest) = done::read(&project.root, path)
            && record.waivers.is_empty()
            && about(&newest.predicate) == about(&record)
        {
            return Ok(newest.predicate);
        }
        record.order = record.order.max(evidence::order_after(done::order_in(path).unwrap_or(0)));
    }
    record.write(&project.root, &project.state.keyring.signer()?).map(|()| record)
}
