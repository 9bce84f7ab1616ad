//! An assessment for the terminal: what went wrong and where to look, then the claim.

use super::summary;
use crate::model::{Assessment, CheckReport, RunReport, Status, Verdict, role, text};

const MAX_TESTS: usize = 10;
const MAX_PROBLEMS: usize = 20;

pub fn render(assessment: &Assessment) -> String {
    let mut lines = Vec::new();
    if assessment.verdict == Verdict::Untrusted {
        lines.extend(
            assessment
                .problems
                .iter()
                .skip(3)
                .take(MAX_PROBLEMS)
                .map(|problem| labelled("error", problem)),
        );
    } else {
        lines.extend(assessment.checks.iter().flat_map(explain));
    }
    if !assessment.findings.is_empty() {
        lines.push(" hint: task-done refuses weakened checks. Restore them, or give it: --waive ID --reason R".into());
    }
    lines.push(assessment.claim.clone());
    lines.join("\n")
}

fn explain(check: &CheckReport) -> Vec<String> {
    let (run, name) = (&check.latest, format!("{} \"{}\"", check.kind, check.name));
    let mut lines = Vec::new();
    if !summary::went_wrong(check) {
        let pictures = run.artifacts.iter().filter(|artifact| artifact.role == role::SCREENSHOT);
        lines.extend(pictures.map(|picture| labelled(&picture.role, &picture.path)));
        lines.extend(run.hint.iter().map(|hint| labelled("hint", &format!("{name}: {hint}"))));
        if run.status == Status::Pass && check.failures > 0 && !summary::is_stable(check) {
            let command =
                text::command_line(&["harness", "excuse", &check.name, "--reason", "REASON"]);
            lines.push(labelled("hint", &format!("{name} needs more passes because it failed here. If that was no fault of the code: {command}")));
        }
        return lines;
    }
    let label = match run.status {
        Status::Fail | Status::Fallback => "failed".to_owned(),
        Status::Interrupted => "warning".to_owned(),
        other => other.to_string(),
    };
    lines.push(format!("{label}: {name}: {}", summary::cause(check)));
    lines.extend(evidence(run));
    lines.push(String::new());
    lines
}

/// The failing tests, the excerpt, the files to open and the hint of one run.
pub fn evidence(run: &RunReport) -> Vec<String> {
    let mut lines = Vec::from_iter(
        run.failed_tests
            .iter()
            .take(MAX_TESTS)
            .map(|test| labelled("test", &text::shorten(test, 300))),
    );
    if run.failed_tests.len() > MAX_TESTS {
        lines.push(labelled("test", &format!("and {} more", run.failed_tests.len() - MAX_TESTS)));
    }
    lines.extend(run.excerpt.iter().flat_map(|excerpt| quote(excerpt)));
    let readable = run
        .artifacts
        .iter()
        .filter(|artifact| ![role::DETAILS, role::TESTS].contains(&artifact.role.as_str()));
    lines.extend(readable.map(|artifact| labelled(&artifact.role, &artifact.path)));
    lines.extend(run.hint.iter().map(|hint| labelled("hint", hint)));
    lines
}

/// The bar keeps a check's output from passing for harness's own.
pub fn quote(output: &str) -> Vec<String> {
    output.lines().map(|line| format!("    | {line}").trim_end().to_owned()).collect()
}

fn labelled(label: &str, words: &str) -> String {
    format!("{label:>5}: {}", text::one_line(words))
}
