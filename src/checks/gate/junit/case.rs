//! One `<testcase>`: its name, its outcome and why it failed.

use std::borrow::Cow;

use bstr::ByteSlice;
use quick_xml::{escape, events::BytesStart};

use super::{
    super::{
        names::Outcome,
        runners::{count, is_hook, is_script},
    },
    Reports,
};

const MOST_FAILURES_EXPLAINED: usize = 20;
const LONGEST_EXPLANATION: usize = 32 * 1024;
const LONGEST_NAME: usize = 4096;
/// The names under which runners report a failure that belongs to no test.
const STAND_INS: [&str; 7] = [
    "",
    "[build failed]",
    "[setup failed]",
    "TestMain",
    "initializationError",
    "classMethod",
    "Test suite failed to run",
];

/// Not masked yet.
pub struct Failure {
    pub name: String,
    pub explanation: String,
}

#[derive(Default)]
pub struct Case {
    name: String,
    is_stand_in: bool,
    failed: bool,
    skipped: bool,
    /// node:test gives a failing todo both a `<skipped>` and a `<failure>`.
    is_todo: bool,
    retried: bool,
    /// Still escaped, since a part may end inside an entity.
    explanation: Vec<u8>,
}

impl Case {
    pub fn new<'a>(tag: &BytesStart, suites: impl Iterator<Item = &'a str>) -> Self {
        let [name, class, status] = ["name", "classname", "status"].map(|key| attribute(tag, key));
        let is_stand_in = STAND_INS.contains(&name.as_str())
            || is_hook(&name)
            || (name == class && is_script(&name));
        let mut parts: Vec<&str> = match class.as_str() {
            // node:test gives every case the class "test".
            "" | "test" => suites.filter(|title| !title.is_empty()).collect(),
            class if name.starts_with(class) => Vec::new(),
            class => vec![class],
        };
        parts.push(&name);
        let name = Some(parts.join(" › ")).filter(|name| name.len() <= LONGEST_NAME);
        let is = |words: &[&str]| words.iter().any(|word| status.eq_ignore_ascii_case(word));
        Self {
            name: name.unwrap_or_default(),
            is_stand_in,
            failed: is(&["fail", "failed", "failure", "error"]),
            skipped: is(&["notrun", "disabled", "skip", "skipped", "ignored", "pending"])
                || ["skipped", "suppressed"].contains(&attribute(tag, "result").as_str()),
            ..Self::default()
        }
    }

    /// Takes a child element, and says whether its text explains a failure.
    pub fn note(&mut self, tag: &BytesStart) -> bool {
        match tag.local_name().into_inner() {
            "failure" | "error" => {
                let message = attribute(tag, "message");
                self.failed = true;
                self.is_stand_in |= message == "collection failure";
                self.explain_literally(&format!("\n{message}\n"));
                return true;
            }
            "skipped" => (self.skipped, self.is_todo) = (true, attribute(tag, "type") == "todo"),
            "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => self.retried = true,
            _ => {}
        }
        false
    }

    pub fn explain(&mut self, escaped: &[u8]) {
        let room = LONGEST_EXPLANATION - self.explanation.len();
        self.explanation.extend_from_slice(&escaped[..room.min(escaped.len())]);
    }

    pub fn explain_literally(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(LONGEST_EXPLANATION)];
        self.explain(escape::minimal_escape(text).as_bytes());
    }

    pub fn count(mut self, reports: &mut Reports) {
        let Reports { tally, failures, budget, .. } = reports;
        let outcomes: &[Outcome] = match self {
            Self { failed: true, is_todo: false, .. } => &[Outcome::Failed],
            Self { skipped: true, .. } => &[Outcome::Skipped],
            Self { retried: true, .. } => &[Outcome::Passed, Outcome::Flaky],
            _ => &[Outcome::Passed],
        };
        let has_failed = outcomes == [Outcome::Failed];
        // pytest writes a second case for the teardown of a test that failed.
        let is_second_error = tally.names.of(Outcome::Failed).last() == Some(&self.name)
            && self.explanation.starts_with(b"\nfailed on teardown");
        for &outcome in outcomes {
            count(tally.counted.get_or_insert_default(), outcome);
            if has_failed && (self.is_stand_in || is_second_error) {
                tally.failures_outside_tests += 1;
            } else {
                tally.names.add(outcome, &self.name, budget);
            }
        }
        if has_failed && failures.len() < MOST_FAILURES_EXPLAINED {
            // A line that was cut could end in half a secret, which masking would miss.
            let is_cut = self.explanation.len() == LONGEST_EXPLANATION;
            if let Some(end) = self.explanation.rfind_byte(b'\n').filter(|end| is_cut && *end > 1) {
                self.explanation.truncate(end);
            }
            let text = self.explanation.to_str_lossy();
            let explanation = text.split_inclusive('\n').map(unescaped).collect();
            failures.push(Failure { name: self.name, explanation });
        }
    }
}

/// Empty when the tag lacks it. A malformed attribute hides no other.
pub fn attribute(tag: &BytesStart, key: &str) -> String {
    let mut attributes = tag.attributes();
    let found = attributes.with_checks(false).flatten().find(|it| it.key.into_inner() == key);
    found.map(|found| unescaped(found.value.trim()).into_owned()).unwrap_or_default()
}

fn unescaped(text: &str) -> Cow<'_, str> {
    escape::unescape(text).unwrap_or(Cow::Borrowed(text))
}
