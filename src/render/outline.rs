//! The review, arranged for the Markdown and HTML reports so that each fact has one place.

use itertools::Itertools;
use serde::Serialize;

use super::{notice, review};
use crate::{
    app::verdict::VerdictReply,
    model::{
        ExperimentKind, ExperimentReport, ExperimentResult, Notice, Review, Uncovered, Verdict,
        text,
    },
};

const MAX_LISTED: usize = 50;
const MAX_QUOTE_CHARS: usize = 4000;
const MAX_NAME_CHARS: usize = 300;
/// More diffs than this would push all else off the screen.
const MAX_OPEN_EDITS: usize = 3;

#[derive(Serialize)]
pub struct Outline {
    pub base: Option<String>,
    /// These are the findings and the waivers.
    pub decisions: Vec<Point>,
    /// So many of the first edits are shown unfolded.
    pub open_edits: usize,
    pub tests: TestTable,
    /// These are the experiments, the coverage and the notices.
    pub points: Vec<Point>,
    /// Whether one line tells all.
    pub is_quiet: bool,
}

#[derive(Serialize)]
pub struct Point {
    pub kind: PointKind,
    /// The id of a finding or a notice, or the name of an experiment.
    pub subject: Option<String>,
    /// These words hold nothing of the user's, so they need no quoting.
    pub sentence: Option<String>,
    pub quote: Option<String>,
    pub details: Vec<String>,
    /// Why it was waived.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PointKind {
    Finding,
    Waived,
    Shown,
    Notice,
}

/// Each row is a test's name, then a cell for each heading.
#[derive(Serialize)]
pub struct TestTable {
    pub headings: Vec<&'static str>,
    pub rows: Vec<(String, Vec<String>)>,
    pub left_out: usize,
}

impl Outline {
    pub fn of(VerdictReply { assessment, findings, review, .. }: &VerdictReply) -> Self {
        let quoted = |kind, id: &str, message| Point::quoting(kind, id, message, review);
        let findings = findings.iter().map(|it| quoted(PointKind::Finding, &it.id, &it.message));
        let waivers = assessment.waivers.iter().map(|it| Point {
            reason: Some(inert(&it.reason, MAX_QUOTE_CHARS)),
            ..quoted(PointKind::Waived, &it.id, &it.message)
        });
        let mut decisions = findings.chain(waivers).collect_vec();
        let notices =
            review.notices.iter().map(|it| quoted(PointKind::Notice, &it.id, &it.message));
        let notices = notices.collect_vec();

        let mut points = Vec::new();
        for report in &review.experiments {
            let (id, own) = (told_under(report), Point::of_experiment(report));
            let tells = |point: &Point| id.is_some() && point.subject == id;
            match decisions.iter_mut().find(|it| tells(it)) {
                // Its message would repeat the table of tests and the edits.
                Some(it) if report.kind == ExperimentKind::OldTests => {
                    (it.sentence, it.quote, it.details) = (own.sentence, None, own.details);
                }
                None if !notices.iter().any(tells) => points.push(own),
                _ => {}
            }
        }
        points.extend(review::covered(review).map(|it| Point::saying(PointKind::Shown, it)));
        let has_passed = matches!(assessment.verdict, Verdict::Stable | Verdict::Unstable);
        let untried = review::untried(review).filter(|_| has_passed);
        points.extend(untried.map(|it| Point::saying(PointKind::Notice, it)));
        points.extend(notices);

        let has_failed = !decisions.is_empty() || review.experiments.iter().any(rejects);
        let tests = TestTable::of(review);
        Self {
            base: review::base(review),
            open_edits: if has_failed { review.edits.len().min(MAX_OPEN_EDITS) } else { 0 },
            is_quiet: decisions.is_empty()
                && tests.rows.is_empty()
                && review.edits.is_empty()
                && review.pictures.is_empty()
                && points.iter().all(|point| point.kind == PointKind::Shown),
            decisions,
            tests,
            points,
        }
    }
}

/// Whether the base's tests failed on the present source.
pub fn rejects(report: &ExperimentReport) -> bool {
    (report.kind, report.result) == (ExperimentKind::OldTests, ExperimentResult::Fails)
}

/// Gives the id of the finding or notice that tells of a result which speaks against the change.
pub fn told_under(report: &ExperimentReport) -> Option<String> {
    match (report.kind, report.result) {
        (_, ExperimentResult::Inconclusive) => Some("inconclusive".into()),
        _ if rejects(report) => Some(format!("old-tests-fail:{}", report.check)),
        (ExperimentKind::NewTests, ExperimentResult::Passes) => Some("new-test".into()),
        (ExperimentKind::Clean, ExperimentResult::Fails) => Some("needs-ignored-files".into()),
        _ => None,
    }
}

/// Gives the uncovered lines, if this is the message about them. It names only the first few.
pub fn uncovered_in<'a>(message: &str, review: &'a Review) -> Option<&'a [Uncovered]> {
    let files = review.uncovered.as_deref()?;
    (notice::message(&Notice::Uncovered(files.to_vec())) == message).then_some(files)
}

impl Point {
    fn saying(kind: PointKind, sentence: String) -> Self {
        let (sentence, details) = (Some(sentence), Vec::new());
        Self { kind, subject: None, sentence, quote: None, details, reason: None }
    }

    fn quoting(kind: PointKind, id: &str, message: &str, review: &Review) -> Self {
        let subject = Some(inert(id, MAX_QUOTE_CHARS));
        let Some(files) = uncovered_in(message, review) else {
            let (quote, details) = (Some(inert(message, MAX_QUOTE_CHARS)), Vec::new());
            return Self { kind, subject, sentence: None, quote, details, reason: None };
        };
        let places = files.iter().map(|file| notice::lines_of(file, MAX_LISTED)).collect_vec();
        let details = super::summary::capped(&places);
        Self { subject, details, ..Self::saying(kind, notice::never_ran(files)) }
    }

    fn of_experiment(report: &ExperimentReport) -> Self {
        let is_good = told_under(report).is_none();
        let kind = if is_good { PointKind::Shown } else { PointKind::Notice };
        // Where tests are named, they are the cause.
        let cause = report.cause.iter().filter(|_| !is_good && report.tests.is_empty());
        Self {
            subject: Some(inert(&format!("{} of {}", report.kind, report.check), MAX_NAME_CHARS)),
            details: cause.map(|cause| inert(cause, MAX_QUOTE_CHARS)).collect(),
            ..Self::saying(kind, review::meaning(report))
        }
    }
}

impl TestTable {
    fn of(review: &Review) -> Self {
        let tried = |kind| {
            let reports = review.experiments.iter().filter(move |it| it.kind == kind);
            let tests = reports.flat_map(|it| &it.tests);
            tests.map(|test| (&test.name, test.result.to_string())).collect_vec()
        };
        let tests = &review.tests;
        let edits =
            [("removed", &tests.removed), ("changed", &tests.changed), ("added", &tests.added)];
        let edits = edits.iter().flat_map(|(how, all)| all.iter().map(|it| (it, how.to_string())));
        let mut columns = vec![
            ("Edit", edits.collect_vec()),
            ("Old test, new source", tried(ExperimentKind::OldTests)),
            ("New test, old source", tried(ExperimentKind::NewTests)),
            ("No ignored files", tried(ExperimentKind::Clean)),
        ];
        // An old test that fails must not be among those left out.
        let by_weight = [1, 0, 2, 3].into_iter().flat_map(|column| &columns[column].1);
        let names = by_weight.map(|(name, _)| *name).unique().collect_vec();
        columns.retain(|(_, cells)| !cells.is_empty());
        let row = |name: &&String| {
            let cells = columns.iter().map(|(_, cells)| {
                cells.iter().filter(|(it, _)| it == name).map(|(_, word)| word).unique().join(", ")
            });
            (inert(name, MAX_NAME_CHARS), cells.collect())
        };
        Self {
            headings: columns.iter().map(|(heading, _)| *heading).collect(),
            rows: names.iter().take(MAX_LISTED).map(row).collect(),
            left_out: names.len().saturating_sub(MAX_LISTED),
        }
    }
}

fn inert(words: &str, limit: usize) -> String {
    text::shorten(&text::one_line(words), limit).into_owned()
}
