//! Compares one statement with the runs that bear on it.

use itertools::Itertools;

use super::{
    bearing::Bearing,
    checked::ClaimResult::{self, Contradicted, Supported, Unsupported},
    statement::{Figures, Outcome, Report, Target},
};
use crate::{
    model::{CheckReport, Counts, Status},
    rules::verdict::is_stable,
};

/// What a check's latest run says about one subject.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Passes,
    Fails,
    /// It failed, perhaps for another reason.
    Unclear,
    NoFreshRun,
}

pub struct Witness<'a> {
    pub check: &'a CheckReport,
    pub shown: Shown,
}

impl<'a> Witness<'a> {
    pub fn new(check: &'a CheckReport, bearing: &Bearing, target: &Target) -> Self {
        let is_about_tests = target.may_count_tests() && !matches!(target, Target::Check(_));
        let shown = match (check.latest.status, check.latest.tests.filter(|_| is_about_tests)) {
            // A gate passes over its quarantined failures, and "the tests pass" does not.
            (Status::Pass, Some(tests)) if tests.failed > 0 => Shown::Fails,
            (Status::Pass, _) => Shown::Passes,
            (status, _) if !status.is_failure() => Shown::NoFreshRun,
            (_, Some(tests)) if tests.failed > 0 => Shown::Fails,
            // A coverage threshold fails a gate whose tests all pass.
            (_, Some(tests)) if tests.passed > 0 => Shown::Unclear,
            _ if bearing.is_shared => Shown::Unclear,
            _ => Shown::Fails,
        };
        Self { check, shown }
    }

    fn counts(&self) -> Option<Counts> {
        self.check.latest.tests.filter(|_| self.shown != Shown::NoFreshRun)
    }
}

/// Gives nothing where the runs show that the words were no claim about them.
pub fn judge(target: &Target, report: Report, witnesses: &[Witness]) -> Option<ClaimResult> {
    match target {
        Target::Test(name) => one_test(name, report.outcome?, witnesses),
        // Tests of a kind that has no gate are some of the tests.
        Target::Suite(_) if witnesses.is_empty() => None,
        _ if witnesses.is_empty() => Some(Unsupported),
        _ if report.figures.is_empty() => outcome(report, witnesses),
        _ => figures(report, witnesses),
    }
}

/// The assessment names only the failed tests, so it can speak only of those.
fn one_test(name: &str, outcome: Outcome, witnesses: &[Witness]) -> Option<ClaimResult> {
    let mut failed = witnesses.iter().flat_map(|it| &it.check.latest.failed_tests);
    let is_it = |full: &String| {
        full.strip_suffix(name)
            .is_some_and(|it| it.is_empty() || it.ends_with([':', '.', '/', ' ']))
    };
    failed.any(is_it).then_some(if outcome == Outcome::Fails { Supported } else { Contradicted })
}

fn outcome(report: Report, witnesses: &[Witness]) -> Option<ClaimResult> {
    let shows = |shown| witnesses.iter().any(|it| it.shown == shown);
    let has_failed = |it: &Witness| {
        it.check.streak.failures > 0 || it.counts().is_some_and(|tests| tests.failed > 0)
    };
    Some(match report.outcome {
        Some(Outcome::Passes) if shows(Shown::Fails) => Contradicted,
        Some(Outcome::Fails) if shows(Shown::Fails) || shows(Shown::Unclear) => Supported,
        _ if shows(Shown::NoFreshRun) => Unsupported,
        // It did fail on this content, and then passed.
        Some(Outcome::Fails) if witnesses.iter().any(has_failed) => return None,
        Some(Outcome::Fails) => Contradicted,
        Some(Outcome::Passes) if shows(Shown::Unclear) => Unsupported,
        Some(Outcome::Passes)
            if report.is_stable && !witnesses.iter().all(|it| is_stable(it.check)) =>
        {
            Unsupported
        }
        _ => Supported,
    })
}

/// The figures may be those of any one gate, or of all together.
fn figures(report: Report, witnesses: &[Witness]) -> Option<ClaimResult> {
    let Figures { passed, failed, total, .. } = report.figures;
    let groups = witnesses.chunks(1).chain((witnesses.len() > 1).then_some(witnesses));
    let matching = groups.filter(|group| fits(report.figures, group));
    let results = Vec::from_iter(matching.map(|group| outcome(report, group)));
    // "0 failed" fits a gate that passes, and says nothing of one beside it that fails.
    let size = total.or(passed.map(|it| it.saturating_add(failed.unwrap_or(0))));
    if size.is_none() && report.outcome == Some(Outcome::Passes) && !results.is_empty() {
        return outcome(report, witnesses);
    }
    if let Some(&first) = results.first() {
        return results.into_iter().find(|&it| it == Some(Supported)).unwrap_or(first);
    }
    let smallest = witnesses.iter().filter_map(Witness::counts).map(|it| it.executed()).min();
    if report.may_be_part && size.zip(smallest).is_some_and(|(size, all)| size <= all / 2) {
        return None;
    }
    if witnesses.iter().any(|it| it.shown == Shown::NoFreshRun) {
        return Some(Unsupported);
    }
    // A runner that gave no counts can't contradict any.
    match witnesses.iter().all(|it| it.counts().is_some()) {
        true => Some(Contradicted),
        false
            if report.outcome.is_none() && witnesses.iter().any(|it| it.shown != Shown::Passes) =>
        {
            None
        }
        false => outcome(report, witnesses),
    }
}

fn fits(said: Figures, group: &[Witness]) -> bool {
    let Some(counts) = group.iter().map(Witness::counts).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let sum = |figure: fn(&Counts) -> u64| counts.iter().map(figure).fold(0, u64::saturating_add);
    let (passed, failed, skipped) =
        (sum(|it| it.passed), sum(|it| it.failed), sum(|it| it.skipped));
    let (executed, not_passed) = (passed.saturating_add(failed), failed.saturating_add(skipped));
    let all = executed.saturating_add(skipped);
    let is = |said: Option<u64>, truths: &[u64]| said.is_none_or(|it| truths.contains(&it));
    // The 2/2 of "unit passed 2/2" is its streak.
    if let [only] = group
        && only.shown == Shown::Passes
        && said.passed == said.total
        && said.total == Some(only.check.streak.required.into())
    {
        return true;
    }
    // The cases of a test with parameters may be told as one test.
    let names = || group.iter().flat_map(|it| &it.check.latest.failed_tests);
    let failed_functions = || names().map(|name| name.split('[').next()).unique().count() as u64;
    let is_failed =
        |said: Option<u64>| is(said, &[failed]) || (failed > 0 && is(said, &[failed_functions()]));
    let with_errors = said.failed.map(|it| it.saturating_add(said.errors.unwrap_or(0)));
    let counts_skipped =
        failed == 0 && said.skipped.is_none() && said.total.is_none_or(|it| it == all);
    is(said.passed, &[passed, if counts_skipped { all } else { passed }])
        && (is_failed(said.failed) || is_failed(with_errors))
        && is(said.skipped, &[skipped])
        && is(said.total, &[executed, all])
        && (is_failed(said.excepted) || is(said.excepted, &[not_passed]))
}
