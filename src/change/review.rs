//! Puts the findings and the review of one comparison together.

use itertools::Itertools;

use super::{
    comparison::Comparison,
    config_findings,
    diff::ChangedFile,
    earlier_runs,
    experiment::{self, Plan, Recorded},
    lost_tests, notices,
    quarantine::{self, QuarantineClaim},
    source_lines,
    touched_tests::{self, TouchedTests},
};
use crate::{
    config::Proof,
    evidence::done::DoneRecord,
    model::{
        BASELINES_DIR, ChangedPicture, Edit, ErrorCode, ExperimentKind, ExperimentReport,
        ExperimentResult, Finding, Notice, Result, Review, TriedTest, TriedTestResult, text,
    },
    rules::{claims::may_run_tests, experiment::tried_tests, suite::Suites},
};

const MAX_EDITS: usize = 20;
const MAX_EDIT_LINES: usize = 60;
const MAX_LINE_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Reviewed {
    pub findings: Vec<Finding>,
    pub review: Review<Notice>,
    /// The experiments that could tell something of this change.
    pub plans: Vec<Plan>,
    pub claims: Vec<QuarantineClaim>,
    pub has_earlier_config: bool,
}

/// For a base that the user named, `named` has the records that were added since. A config that
/// can't be read is then an error.
/// Experiments give findings only under `proof`.
pub(super) fn of(
    change: &Comparison,
    proof: Option<&Proof>,
    named: Option<&[DoneRecord]>,
) -> Result<Reviewed> {
    let Comparison { present, base, diff, .. } = change;
    let policy = match config_findings::base_policy(change) {
        Err(error) if error.code == ErrorCode::BadBase && named.is_none() => None,
        policy => policy?,
    };
    let earlier = earlier_runs::find(present, base)?;
    let of_config = config_findings::find(change, policy.as_ref())?;
    let claims = quarantine::unproven(change, policy.as_ref(), named.unwrap_or_default());
    let mut plans = experiment::plan(change, policy.as_ref(), proof);
    let lost = lost_tests::find(change, &earlier, old_suites(&plans, proof))?;
    let touched = touched_tests::find(change, &lost);
    plans.retain(|plan| {
        plan.kind != ExperimentKind::NewTests || plan.concerns(&touched.of_gate, change)
    });
    let experiments = plans.iter().filter_map(|plan| report(plan, &touched)).collect_vec();

    let code = source_lines::changed_code(diff).map(|file| file.shown.clone()).collect_vec();
    let (uncovered, of_coverage) = source_lines::uncovered(change);
    let has_tests = present.checks.iter().any(|it| it.latest.tests.is_some())
        || proof.is_some_and(|it| it.requires("new-test"));
    let of_new_tests = new_test(change, &plans, &experiments, &code).filter(|_| has_tests);
    let all = notices::find(change, &lost)?
        .into_iter()
        .chain(of_new_tests)
        .chain(of_coverage)
        .chain(experiment_notices(&plans));
    let (required, notices): (Vec<_>, Vec<_>) =
        all.partition(|it| proof.is_some_and(|proof| proof.requires(it.id())));

    let is_edit =
        |file: &&ChangedFile| file.parts.setup || file.parts.tests && file.before.is_some();
    let edits = diff
        .files
        .iter()
        .filter(is_edit)
        .sorted_by_key(|it| it.lines().removed.is_empty() && !it.parts.setup);
    let failed = experiments
        .iter()
        .filter(|it| (it.kind, it.result) == (ExperimentKind::OldTests, ExperimentResult::Fails));
    let old_tests_fail = failed.filter(|_| proof.is_some()).map(|it| Finding::OldTestsFail {
        check: it.check.clone(),
        tests: it.tests.iter().map(|test| test.name.clone()).collect(),
        edited: edits.clone().map(|file| file.shown.clone()).collect(),
        base: base.id().clone(),
    });
    let has_earlier_config = of_config.is_some();
    let findings = of_config.into_iter().flatten().chain(lost.findings).chain(old_tests_fail);
    let findings = findings
        .chain(claims.iter().map(QuarantineClaim::finding))
        .chain(required.into_iter().map(Finding::Required))
        .unique_by(Finding::id)
        .collect();
    let pictures = diff
        .files
        .iter()
        .filter(|file| file.shown.starts_with(BASELINES_DIR) && file.after.is_some());
    let review = Review {
        base: Some(base.id().clone()),
        merged_with: base.tips[1..].iter().map(|tip| tip.signed.clone()).collect(),
        tests: touched.changes,
        edits: edits.take(MAX_EDITS).map(|file| edit(change, file)).collect(),
        pictures: pictures
            .filter_map(|it| {
                Some(ChangedPicture { path: it.shown.clone(), before: it.before.clone()?.blob })
            })
            .collect(),
        changes_code: !code.is_empty(),
        experiments,
        uncovered,
        notices,
    };
    Ok(Reviewed { findings, review, plans, claims, has_earlier_config })
}

/// Gives the base's tests as `old-tests` ran them. Their failures are that experiment's own finding.
fn old_suites(plans: &[Plan], proof: Option<&Proof>) -> Suites {
    let of_old_tests =
        plans.iter().filter(|plan| plan.kind == ExperimentKind::OldTests && proof.is_some());
    let suite = |plan: &Plan| {
        let Recorded { result, suite, .. } = plan.recorded.as_ref()?;
        let mut suite = suite.clone();
        let rejected = suite.names.unexcused().cloned().collect_vec();
        suite.names.passed.extend(rejected);
        suite.names.failed.clone_from(&suite.names.quarantined);
        let is_whole = *result == ExperimentResult::Passes
            || *result == ExperimentResult::Fails && suite.counts.is_some_and(|it| it.failed > 0);
        (is_whole && suite.counts.is_some()).then(|| (plan.gate.clone(), suite))
    };
    of_old_tests.filter_map(suite).collect()
}

fn report(plan: &Plan, touched: &TouchedTests) -> Option<ExperimentReport> {
    let Recorded { result, suite, run, .. } = plan.recorded.as_ref()?;
    let failed = |name: &String| TriedTest { name: name.clone(), result: TriedTestResult::Fails };
    let tests = match (plan.kind, result) {
        (ExperimentKind::NewTests, _) => {
            tried_tests(touched.of_gate.get(&plan.gate).map_or(&[], |it| it), *result, suite)
        }
        (_, ExperimentResult::Fails) => suite.names.unexcused().map(failed).collect(),
        _ => Vec::new(),
    };
    Some(ExperimentReport {
        kind: plan.kind,
        check: plan.gate.clone(),
        result: *result,
        cause: run.details.detail.clone().filter(|_| *result != ExperimentResult::Passes),
        tests,
        receipt: run.link.reference(),
        log: run.artifacts.iter().find(|it| it.path.ends_with(".log")).map(|it| it.path.clone()),
    })
}

fn new_test(
    change: &Comparison,
    plans: &[Plan],
    reports: &[ExperimentReport],
    code: &[String],
) -> Option<Notice> {
    code.first()?;
    let is_new_tests = |kind| kind == ExperimentKind::NewTests;
    let planned = plans.iter().filter(|plan| is_new_tests(plan.kind)).count();
    let passing = reports
        .iter()
        .filter(|it| is_new_tests(it.kind) && it.result == ExperimentResult::Passes)
        .collect_vec();
    if change.diff.tests().all(|file| file.after.is_none()) {
        return Some(Notice::NoTestTouched(code.to_vec()));
    }
    let has_run_all = change.present.has_all_checks()
        && change
            .present
            .checks
            .iter()
            .filter(|it| may_run_tests(it))
            .all(|it| change.present.suites.contains_key(&it.name));
    let names = passing.iter().flat_map(|it| &it.tests).map(|test| test.name.clone()).unique();
    (has_run_all && passing.len() == planned).then(|| Notice::NewTestsPass(names.collect()))
}

/// One cause spoils each experiment of a gate, and is told once.
fn experiment_notices(plans: &[Plan]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for notice in plans.iter().filter_map(experiment_notice) {
        match (notices.last_mut(), notice) {
            (
                Some(Notice::Inconclusive { kinds, check, cause }),
                Notice::Inconclusive { kinds: more, check: other, cause: same },
            ) if *check == other && *cause == same => kinds.extend(more),
            (_, notice) => notices.push(notice),
        }
    }
    notices
}

fn experiment_notice(plan: &Plan) -> Option<Notice> {
    let (Recorded { result, run, .. }, check) = (plan.recorded.as_ref()?, plan.gate.clone());
    match (plan.kind, result) {
        (kind, ExperimentResult::Inconclusive) => Some(Notice::Inconclusive {
            kinds: vec![kind],
            check,
            cause: run.details.detail.clone()?,
        }),
        (ExperimentKind::Clean, ExperimentResult::Fails) => {
            Some(Notice::NeedsIgnoredFiles { check, suspects: run.details.changed.clone() })
        }
        _ => None,
    }
}

fn edit(change: &Comparison, file: &ChangedFile) -> Edit {
    let diff = file.line_diff().unified(2);
    let masked = change.present.project.full_redactor().text(&diff);
    let shown = masked.lines().take(MAX_EDIT_LINES).map(|line| text::shorten(line, MAX_LINE_CHARS));
    let cut = masked.lines().nth(MAX_EDIT_LINES).map(|_| "…".into());
    Edit { path: file.shown.clone(), is_setup: file.parts.setup, diff: shown.chain(cut).join("\n") }
}
