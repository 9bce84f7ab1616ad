//! One `<testcase>`: its name, its outcome and why it failed.

use bstr::ByteSlice;
use quick_xml::{escape, events::BytesStart};

use crate::checks::gate::{
    names::{NameBudget, TestOutcome::*},
    parsed::{ParsedTests, count},
    reports::{attribute, attributes, unescaped},
    runners::{is_hook, is_script},
};

const LONGEST_EXPLANATION: usize = 32 * 1024;
const LONGEST_NAME: usize = 4096;
/// Under these names, runners report a failure that belongs to no test.
const STAND_INS: [&str; 7] = [
    "",
    "[build failed]",
    "[setup failed]",
    "TestMain",
    "initializationError",
    "classMethod",
    "Test suite failed to run",
];

/// Its texts are not masked yet.
pub struct FailedCase {
    pub name: String,
    pub explanation: String,
}

#[derive(Default)]
pub struct TestCase {
    name: String,
    is_stand_in: bool,
    /// node:test has a case for a file in which no test ran.
    is_file: bool,
    failed: bool,
    skipped: bool,
    /// node:test gives a failing todo both a `<skipped>` and a `<failure>`.
    is_todo: bool,
    retried: bool,
    /// This is still escaped, since a part may end inside an entity.
    explanation: Vec<u8>,
}

impl TestCase {
    pub fn new<'a>(tag: &BytesStart, suites: impl Iterator<Item = &'a str>) -> Self {
        let [name, class, status, result] =
            attributes(tag, ["name", "classname", "status", "result"]);
        let is_stand_in = STAND_INS.contains(&name.as_str())
            || is_hook(&name)
            || (name == class && is_script(&name));
        let is_file = class == "test" && is_script(&name) && !name.contains(' ');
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
            is_file,
            failed: is(&["fail", "failed", "failure", "error"]),
            skipped: is(&["notrun", "disabled", "skip", "skipped", "ignored", "pending"])
                || ["skipped", "suppressed"].contains(&result.as_str()),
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
                self.explain_text(&format!("\n{message}\n"));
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

    pub fn explain_text(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(LONGEST_EXPLANATION)];
        self.explain(escape::minimal_escape(text).as_bytes());
    }

    pub fn has_failed(&self) -> bool {
        self.failed && !self.is_todo
    }

    pub fn count(&self, parsed: &mut ParsedTests, budget: &NameBudget) {
        let outcomes: &[_] = match self {
            _ if self.has_failed() => &[Failed],
            Self { skipped: true, .. } => &[Skipped],
            Self { retried: true, .. } => &[Passed, Flaky],
            _ => &[Passed],
        };
        if self.is_file && outcomes == [Passed] {
            parsed.add_empty_file(&self.name);
        }
        // pytest writes a second case for the teardown of a test that failed.
        let is_second_error = parsed.names.of(Failed).last() == Some(&self.name)
            && self.explanation.starts_with(b"\nfailed on teardown");
        for &outcome in outcomes {
            count(parsed.counted.get_or_insert_default(), outcome);
            if outcome == Failed && (self.is_stand_in || is_second_error) {
                parsed.failures_outside_tests += 1;
            } else {
                parsed.names.add(outcome, &self.name, budget);
            }
        }
    }

    pub fn into_failed(mut self) -> FailedCase {
        // A line that was cut could end in half a secret, which masking would miss.
        let is_cut = self.explanation.len() == LONGEST_EXPLANATION;
        if is_cut && let Some(end @ 2..) = self.explanation.rfind_byte(b'\n') {
            self.explanation.truncate(end);
        }
        let text = self.explanation.to_str_lossy();
        let explanation = text.split_inclusive('\n').map(unescaped).collect();
        FailedCase { name: self.name, explanation }
    }
}
