//! Adds the findings and the waivers to an assessment.

use super::{Judged, Project, baseline::Base, failing};
use crate::{
    evidence::{
        self,
        done::{self, DoneRecord},
    },
    model::{Finding, Policy, Result, Waiver},
    verdict::{self, Branch, Suite},
};

pub(super) fn weigh(project: &Project, base: Option<&Base>, judged: &mut Judged) -> Result<()> {
    let paths = done::list(&project.root)?;
    let mut damaged = Vec::new();
    let mut newest = None;
    let mut waivers = Vec::new();
    // Several tasks may be done on one content, and the waivers of each belong to its reports.
    for path in &paths {
        let Some(record) = evidence::tolerate(done::read(&project.root, path), &mut damaged)?
        else {
            continue;
        };
        let is_of_this_content = record.predicate.content == judged.snapshot.content;
        waivers.extend(record.predicate.waivers.iter().filter(|_| is_of_this_content).cloned());
        newest.get_or_insert(record.predicate);
        if !is_of_this_content {
            break;
        }
    }
    let is_waived = waivers.iter().any(|waiver| waiver.id == BASELINE_DAMAGED);
    let mut findings = Vec::from_iter(damaged.first().filter(|_| !is_waived).map(|problem| {
        Finding { id: BASELINE_DAMAGED.into(), message: format!("the done record {problem}") }
    }));
    findings.extend(since(project, newest.as_ref(), judged)?);
    if let Some(base) = base {
        let granted = waivers_since(project, base, &paths);
        for finding in against(project, base, judged) {
            match granted
                .iter()
                .find(|waiver| waiver.id == finding.id)
                .filter(|_| !findings.iter().any(|local| local.id == finding.id))
            {
                Some(waiver) => waivers.push(waiver.clone()),
                None => {
                    judged.against_base.push(finding.id.clone());
                    findings.push(finding);
                }
            }
        }
    }
    judged.assessment.findings = distinct(findings, |finding| finding.id.clone());
    judged.assessment.waivers =
        distinct(waivers, |waiver| (waiver.id.clone(), waiver.message.clone()));
    Ok(())
}

const BASELINE_DAMAGED: &str = "baseline-damaged";

/// Against the newest done record, or else the oldest committed config, and the runs since.
fn since(
    project: &Project,
    record: Option<&DoneRecord>,
    judged: &mut Judged,
) -> Result<Vec<Finding>> {
    let order = record.map_or(0, |record| record.order);
    let branches = project.branches_behind(judged.ledger.history(), &judged.snapshot, order)?;
    let configs = project.committed_configs(&branches, order, !judged.assessment.dirty)?;
    let configs: Vec<&Policy> =
        configs.iter().map(|config| config.as_ref().unwrap_or(&project.policy)).collect();
    let (baseline, mut findings) = match (record, configs.first()) {
        (Some(record), _) => (&record.policy, loosened_since(record, project)),
        (None, Some(&oldest)) => (oldest, verdict::loosened(oldest, &project.policy)),
        (None, None) => (&project.policy, Vec::new()),
    };
    findings.extend(verdict::loosened_additions(baseline, &configs, &project.policy));
    findings.extend(thinned(project, record, &branches, order, judged));

    let notes = &mut judged.assessment.notes;
    if record.is_none() && configs.is_empty() && !branches.is_empty() {
        notes.push("no baseline to compare the config with: no done record, and no run used a committed harness.toml".into());
    }
    if let Some(reset) = judged.ledger.reset_after(order) {
        notes.push(format!(
            "the ledger was reset, and earlier runs are set aside in {}",
            reset.set_aside
        ));
    }
    Ok(findings)
}

fn against(project: &Project, base: &Base, judged: &mut Judged) -> Vec<Finding> {
    if base.policy.is_none() && base.newest.is_none() {
        judged.assessment.notes.push(format!(
            "no baseline in {}: it has no harness.toml and no done record",
            base.revision
        ));
    }
    // The base's config is later than its records, so it alone speaks for what is demanded there.
    let mut findings = match (&base.policy, &base.newest) {
        (Some(policy), _) => verdict::loosened(policy, &project.policy),
        (None, record) => {
            record.iter().flat_map(|record| loosened_since(record, project)).collect()
        }
    };
    findings.extend(thinned(project, base.newest.as_ref(), &[], 0, judged));
    findings
}

fn loosened_since(record: &DoneRecord, project: &Project) -> Vec<Finding> {
    // What is masked in a stored policy depends on the secrets of the machine that stored it.
    let is_same_config = record.config_blobs.last() == project.config_blobs.last();
    if is_same_config { Vec::new() } else { verdict::loosened(&record.policy, &project.policy) }
}

fn thinned(
    project: &Project,
    record: Option<&DoneRecord>,
    branches: &[&Branch],
    order: u64,
    judged: &Judged,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in &judged.assessment.checks {
        let Some(latest) = judged.passing_run(&check.name) else { continue };
        let mut before = Suite::default();
        if let Some(done) =
            record.and_then(|record| record.checks.iter().find(|done| done.name == check.name))
            && let Some(tests) = done.tests
        {
            before.add_done(tests, &done.skipped);
        }
        branches
            .iter()
            .filter_map(|branch| branch.checks.get(&check.name))
            .for_each(|runs| before.add_runs(runs, order));
        if !before.failing.is_empty() {
            // The passing run may be older than the failure, when an edit has been undone.
            let mut names = latest.details.names.clone();
            names.passed = latest.run.passed_tests(&project.root).unwrap_or_default();
            names.all_passed_named &= !names.passed.is_empty();
            for name in failing::recovered(
                project,
                &judged.snapshot,
                &before.failing,
                &names,
                latest.run.tests.is_some(),
            ) {
                before.failing.remove(&name);
            }
        }
        findings.extend(verdict::thinned(
            &check.name,
            &before,
            latest.run.tests,
            &latest.details.names.skipped,
        ));
    }
    findings
}

/// Those of the done records that the base does not have.
fn waivers_since(project: &Project, base: &Base, paths: &[String]) -> Vec<Waiver> {
    let records = paths
        .iter()
        .filter(|path| !base.record_paths.contains(*path))
        .filter_map(|path| done::read(&project.root, path).ok());
    records.flat_map(|record| record.predicate.waivers).collect()
}

fn distinct<T, K: Ord>(mut items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.retain(|item| seen.insert(key(item)));
    items
}
