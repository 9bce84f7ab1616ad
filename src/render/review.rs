//! The review, in the few lines that the claim and the terminal get.

use itertools::Itertools;

use super::{
    notice,
    text::{Line, labelled},
};
use crate::model::{
    Assessment, ExperimentKind, ExperimentReport, ExperimentResult, Finding, Review, TestChanges,
    TriedTestResult, Verdict,
    text::{self, join_truncated},
};

const NAMED: usize = 3;

/// A change that touches no test, and has no experiment or notice, gets none.
pub fn lines(assessment: &Assessment) -> Vec<Line> {
    let Assessment { review, verdict, unproved, next, .. } = assessment;
    // Until the checks pass, only their failure matters.
    if !matches!(verdict, Verdict::Stable | Verdict::Unstable) {
        return Vec::new();
    }
    let open = match unproved.iter().map(|(kind, gate)| format!("{kind} of {gate}")).join(", ") {
        due if !due.is_empty() && !next.argv.is_empty() => {
            Some(format!("task-done needs {due}. Run: {}", text::command_line(&next.argv)))
        }
        _ => untried(review),
    };
    // The other results come as a finding or a notice.
    let is_good = |it: &&ExperimentReport| {
        let good = if it.kind == ExperimentKind::NewTests {
            ExperimentResult::Fails
        } else {
            ExperimentResult::Passes
        };
        let is_told = assessment
            .findings
            .iter()
            .map(Finding::id)
            .chain(assessment.waivers.iter().map(|it| it.id.clone()));
        let is_untold = is_told.into_iter().all(|id| *id != format!("old-tests-fail:{}", it.check));
        it.result == good
            || (it.kind, it.result) == (ExperimentKind::OldTests, ExperimentResult::Fails)
                && is_untold
    };
    let of_gates = review.experiments.iter().filter(is_good).chunk_by(|it| &it.check);
    let shown =
        of_gates.into_iter().map(|(gate, all)| format!("{gate}: {}", all.map(meaning).join("; ")));
    let facts = tests(review).into_iter().chain(shown).chain(open).chain(covered(review));
    let facts = facts.map(|fact| labelled("review", fact)).collect_vec().into_iter();
    let notices = review
        .notices
        .iter()
        .map(|it| labelled("notice", format!("{} [{}]", notice::message(it), it.id())));
    facts.chain(notices).collect()
}

/// Gives "a1b2c3d", or "a1b2c3d merged with e4f5a6b".
pub fn base<N>(review: &Review<N>) -> Option<String> {
    let commits = [review.base.as_ref()?].into_iter().chain(&review.merged_with);
    Some(commits.map(|commit| text::abbreviate(commit, 7)).join(" merged with "))
}

/// Says what changed in the tests.
pub fn tests<N>(review: &Review<N>) -> Option<String> {
    let TestChanges { added, removed, changed } = &review.tests;
    let lists = [("added", added), ("changed", changed), ("removed", removed)].into_iter();
    let short = |names: &[String]| {
        names.iter().map(|name| text::shorten(name, 100).into_owned()).collect_vec()
    };
    let parts = lists.filter(|(_, names)| !names.is_empty()).map(|(how, names)| {
        format!(
            "{} {how} ({})",
            text::plural(names.len() as u64, "test"),
            join_truncated(&short(names), NAMED)
        )
    });
    let edited =
        review.edits.iter().filter(|edit| !edit.is_setup).map(|edit| &edit.path).collect_vec();
    match parts.collect_vec() {
        parts if !parts.is_empty() => Some(parts.join("; ")),
        _ => (!edited.is_empty())
            .then(|| format!("tests edited in {}", join_truncated(&edited, NAMED))),
    }
}

/// Says what an experiment shows.
pub fn meaning(report: &ExperimentReport) -> String {
    match (report.kind, report.result) {
        (_, ExperimentResult::Inconclusive) => "inconclusive".to_owned(),
        (ExperimentKind::OldTests, ExperimentResult::Passes) => {
            "the base's tests accept this source".into()
        }
        (ExperimentKind::OldTests, ExperimentResult::Fails) => {
            "the base's tests and set-up reject this source".into()
        }
        (ExperimentKind::NewTests, ExperimentResult::Passes) => "no test needs the change".into(),
        (ExperimentKind::NewTests, ExperimentResult::Fails) => {
            let counts = report.tests.iter().counts_by(|test| test.result);
            let ways = [
                (TriedTestResult::Fails, "failing"),
                (TriedTestResult::DoesNotLoad, "not loading"),
                (TriedTestResult::Passes, "passing"),
            ];
            let ways = ways
                .iter()
                .filter_map(|(result, way)| Some(format!("{} {way}", counts.get(result)?)))
                .join(", ");
            let ways = if ways.is_empty() { ways } else { format!(" (without it: {ways})") };
            format!("the tests need the change{ways}")
        }
        (ExperimentKind::Base, result) => format!("the base {result}"),
        (ExperimentKind::Clean, ExperimentResult::Passes) => "needs no ignored file".into(),
        (ExperimentKind::Clean, ExperimentResult::Fails) => "needs ignored files".into(),
    }
}

/// Says what green does not show yet.
pub fn untried<N>(review: &Review<N>) -> Option<String> {
    let has_run = |kind| review.experiments.iter().any(|it| it.kind == kind);
    let TestChanges { added, removed, changed } = &review.tests;
    let is_edited =
        !(changed.is_empty() && removed.is_empty()) || added.is_empty() && !review.edits.is_empty();
    let is_touched = review.changes_code && !(added.is_empty() && changed.is_empty());
    let open = [
        (is_edited && !has_run(ExperimentKind::OldTests))
            .then_some("whether the old tests still hold"),
        (is_touched && !has_run(ExperimentKind::NewTests))
            .then_some("whether the new tests need the change"),
    ];
    let open = open.into_iter().flatten().join(", and ");
    (!open.is_empty()).then(|| format!("not shown: {open}. To find out: harness prove"))
}

pub fn covered<N>(review: &Review<N>) -> Option<String> {
    let is_covered = review.changes_code && review.uncovered.as_ref().is_some_and(Vec::is_empty);
    is_covered.then(|| "every changed line ran".to_owned())
}
