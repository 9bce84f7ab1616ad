//! JUnit XML: a test case for each check. Only a stable check is a success.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::summary;
use crate::{
    app::verdict::VerdictReply,
    model::{CheckReport, Error, Result, Status, Verdict, text},
    rules::verdict::is_stable,
};

/// `refusal` is why the command failed although the checks may not have, such as weakened checks.
pub fn render(reply: &VerdictReply, refusal: Option<&Error>) -> Result<String> {
    let assessment = &reply.assessment;
    let mut suite = TestSuite::new("harness");
    let properties = [
        ("verdict", assessment.verdict.to_string()),
        ("content", assessment.content.to_string()),
        ("commit", summary::commit(assessment)),
        ("signers", summary::signers(assessment).join(", ")),
    ];
    suite.add_properties(properties.iter().map(|(name, value)| (*name, value.as_str())));
    suite.add_test_cases(assessment.checks.iter().map(case));
    let lists = [summary::decisions(reply), summary::lists(reply)].concat();
    let lists: String =
        lists.iter().map(|(title, items)| format!("\n{title}:\n{}\n", items.join("\n"))).collect();
    if assessment.verdict == Verdict::Untrusted {
        let status = failure("untrusted", &summary::headline(assessment), &lists);
        suite.add_test_case(named("evidence", "harness", status));
    }
    if let Some(error) = refusal {
        let code = error.code.to_string();
        suite.add_test_case(named(&code, "harness", failure(&code, &error.message, &lists)));
    }
    suite.set_system_out(xml_safe(&format!("{}\n{lists}", reply.claim)));
    let time = suite.test_cases.iter().filter_map(|case| case.time).sum();
    suite.set_time(time);
    let mut report = Report::new("harness");
    report.set_time(time).add_test_suite(suite);
    report.to_string().map_err(|cause| summary::unrenderable("JUnit", cause))
}

fn case(check: &CheckReport) -> TestCase {
    let run = &check.latest;
    let mut status = TestCaseStatus::success();
    if !is_stable(check) {
        let mut lines = summary::capped(&run.failed_tests);
        lines.extend(run.excerpt.clone());
        lines.extend(run.hint.as_ref().map(|hint| format!("hint: {hint}")));
        let kind = run.reason.as_ref().map_or_else(|| summary::state(check), ToString::to_string);
        status = failure(&kind, &summary::cause(check), &lines.join("\n"));
    }
    if let (Status::Error, TestCaseStatus::NonSuccess { kind, .. }) = (run.status, &mut status) {
        *kind = NonSuccessKind::Error;
    }
    let mut case = named(&check.name, &check.kind.to_string(), status);
    if let Some(milliseconds) = run.duration_ms {
        case.set_time(Duration::from_millis(milliseconds));
    }
    if let Some(receipt) = &run.receipt {
        case.add_property(("receipt", &*receipt.id));
    }
    let streak = format!("streak {}/{}", check.streak.passes, check.streak.required);
    let mut facts = vec![check.subject.clone(), summary::measured(run), streak];
    facts.extend(summary::caveats(check));
    case.set_system_out(xml_safe(&facts.join("\n")));
    case
}

fn named(name: &str, class: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(xml_safe(name), status);
    case.set_classname(class);
    case
}

fn failure(kind: &str, message: &str, description: &str) -> TestCaseStatus {
    // GitLab shows only the body, so the cause stands there too.
    let description = format!("{message}\n{description}");
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_type(xml_safe(kind))
        .set_message(xml_safe(message))
        .set_description(xml_safe(description.trim_end()));
    status
}

/// quick-junit drops tabs, and lets through two characters that XML 1.0 forbids.
fn xml_safe(text: &str) -> String {
    text::printable(text).replace('\t', "    ").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
