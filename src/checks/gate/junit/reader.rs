//! Reads one report as a stream, counting its cases. Totals in headers are often wrong.

use std::io::Read;

use jiff::Timestamp;
use quick_xml::events::BytesStart;

use super::{
    age::{OldReport, latest_reading},
    case::{FailedCase, TestCase},
};
use crate::{
    checks::gate::{
        names::NameBudget,
        parsed::{ParsedTests, total},
        reports::{ReportSource, XmlReader, attribute, attributes, read_xml},
    },
    model::Counts,
};

const LONGEST_TITLE: usize = 200;
const MOST_FAILURES_EXPLAINED: usize = 20;

#[derive(Default)]
pub struct JunitReports {
    pub parsed: ParsedTests,
    /// The first few are kept, for the excerpt.
    pub failures: Vec<FailedCase>,
    /// The first report that is missing or can't be read gives this cause and hint.
    pub problem: Option<(String, &'static str)>,
    /// The latest time that the last report gives for its suites.
    pub stamp: Option<Timestamp>,
    pub old: Option<OldReport>,
    budget: NameBudget,
    open: Vec<Element>,
}

/// This is an element that is open.
enum Element {
    Suite(String, Header),
    TestCase(TestCase),
    /// Its text explains why the case around it failed.
    Failure,
    Other,
}

/// What a suite says of itself, and the counts before it.
struct Header {
    tests: Option<u64>,
    has_failures: bool,
    before: Counts,
}

impl Header {
    fn of(tag: &BytesStart, before: Counts) -> Self {
        let [tests, failures, errors] =
            attributes(tag, ["tests", "failures", "errors"]).map(|it| it.parse::<u64>().ok());
        Self { tests, has_failures: failures.max(errors) > Some(0), before }
    }

    /// Where every case is listed, the cases are believed: headers also count retries and todos.
    fn has_unlisted_failures(&self, after: Counts) -> bool {
        let listed = total(after) - total(self.before);
        self.has_failures
            && after.failed == self.before.failed
            && (listed == 0 || self.tests > Some(listed))
    }
}

impl JunitReports {
    pub fn note_problem(&mut self, cause: String, hint: &'static str) {
        self.problem.get_or_insert((cause, hint));
        self.parsed.uncounted = Some(hint);
    }

    /// The error gives the cause and the place.
    pub fn read(&mut self, bytes: impl Read) -> Result<(), String> {
        let mut source = ReportSource::new(bytes).map_err(|cause| cause.to_string())?;
        self.parsed.count(Counts::default());
        self.open.clear();
        self.stamp = None;
        read_xml(&mut source, self).map_err(|cause| format!("{cause}, at {}", source.place()))
    }
}

impl XmlReader for JunitReports {
    fn enter(&mut self, tag: &BytesStart) -> Result<(), String> {
        let element = match (tag.local_name().into_inner(), self.open.last_mut()) {
            (kind @ ("testsuite" | "testsuites"), _) => {
                self.stamp = self.stamp.max(latest_reading(&attribute(tag, "timestamp")));
                let title = Some(attribute(tag, "name"))
                    .filter(|title| kind == "testsuite" && title.len() <= LONGEST_TITLE);
                let header = Header::of(tag, self.parsed.counted.unwrap_or_default());
                Element::Suite(title.unwrap_or_default(), header)
            }
            ("testcase", _) => {
                Element::TestCase(TestCase::new(tag, self.open.iter().filter_map(title)))
            }
            (_, Some(Element::TestCase(case))) => match case.note(tag) {
                true => Element::Failure,
                false => Element::Other,
            },
            ("failure" | "error", Some(Element::Suite(..))) => {
                self.parsed.breakage = Some("its report has a suite that failed outside its tests");
                Element::Other
            }
            _ => Element::Other,
        };
        self.open.push(element);
        Ok(())
    }

    fn leave(&mut self) {
        let counts = self.parsed.counted.unwrap_or_default();
        match self.open.pop() {
            Some(Element::TestCase(case)) => {
                case.count(&mut self.parsed, &self.budget);
                if case.has_failed() && self.failures.len() < MOST_FAILURES_EXPLAINED {
                    self.failures.push(case.into_failed());
                }
            }
            Some(Element::Suite(_, header)) if header.has_unlisted_failures(counts) => {
                self.parsed.breakage = Some("a suite in its report counts failures and lists none");
            }
            _ => {}
        }
    }

    fn text(&mut self, escaped: &[u8]) {
        explained_case(&mut self.open).into_iter().for_each(|case| case.explain(escaped));
    }

    fn cdata(&mut self, text: &str) {
        explained_case(&mut self.open).into_iter().for_each(|case| case.explain_text(text));
    }
}

fn explained_case(open: &mut [Element]) -> Option<&mut TestCase> {
    if let [.., Element::TestCase(case), Element::Failure] = open { Some(case) } else { None }
}

fn title(element: &Element) -> Option<&str> {
    if let Element::Suite(title, _) = element { Some(title) } else { None }
}
