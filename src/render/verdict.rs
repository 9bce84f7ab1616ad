//! A verdict for the terminal: what went wrong and where to look, then the claim.

use super::{
    claim, quarantine, summary,
    text::{Line, Text, labelled},
};
use crate::{
    app::{
        done::{DoneReply, RecordRef},
        verdict::VerdictReply,
    },
    model::{
        ArtifactRole, CheckReport, Edit, ExperimentKind, ExperimentResult, Finding, PageWarning,
        ReceiptRef, RunReport, Status, TASKS_DIR, Verdict, text,
    },
};

const MAX_TESTS: usize = 10;
const MAX_EDITS: usize = 3;
const MAX_EDIT_LINES: usize = 8;
const MAX_PROBLEMS: usize = 20;

impl Text for VerdictReply {
    fn text(&self) -> Vec<Line> {
        let assessment = &self.assessment;
        let mut lines: Vec<Line> = if assessment.verdict == Verdict::Untrusted {
            let unnamed = assessment.problems.iter().skip(claim::PROBLEMS_NAMED);
            unnamed.take(MAX_PROBLEMS).map(|problem| labelled("error", problem)).collect()
        } else {
            let is_known = |check: &CheckReport| self.known_failures.contains(&check.name);
            assessment.checks.iter().flat_map(|check| explain(check, is_known(check))).collect()
        };
        lines.extend(edits(self));
        if !self.findings.is_empty() && !self.is_refused {
            let hint = "task-done refuses weakened checks. Restore them, or give it: --waive ID --reason R";
            lines.push(aligned("hint", hint));
        }
        lines.extend(claim::grounds(assessment));
        let leaves_step_to_error = self.is_refused && self.findings.is_empty();
        let last = if leaves_step_to_error { claim::standing } else { claim::conclusion };
        lines.push(last(assessment));
        lines
    }
}

impl Text for DoneReply {
    fn text(&self) -> Vec<Line> {
        let warnings = Vec::from_iter(self.warnings.iter().map(|it| labelled("warning", it)));
        let Some(RecordRef { task, feature, commit, path }) = &self.record else {
            // A stable claim beside a refusal would be quoted as if the task were done.
            let is_stable = self.verdict.assessment.verdict == Verdict::Stable;
            let lines = if is_stable { edits(&self.verdict) } else { self.verdict.text() };
            return warnings.into_iter().chain(lines).collect();
        };
        // A feature's record counts only together with its event.
        let path = feature.as_ref().map_or(path.clone(), |name| format!("{TASKS_DIR}/{name}"));
        let done =
            format!("{task} at commit {}. Commit the record: {path}", text::abbreviate(commit, 7));
        warnings
            .into_iter()
            .chain(claim::lines(&self.verdict.assessment))
            .chain([labelled("done", done)])
            .collect()
    }
}

/// Shows how the tests were edited, where the base's own reject the change.
fn edits(reply: &VerdictReply) -> Vec<Line> {
    if !reply.assessment.findings.iter().any(|it| matches!(it, Finding::OldTestsFail { .. })) {
        return Vec::new();
    }
    let shown =
        reply.review.edits.iter().take(MAX_EDITS).flat_map(|Edit { path, diff, .. }| {
            let changed =
                diff.lines().filter(|line| line.starts_with(['+', '-'])).take(MAX_EDIT_LINES);
            [aligned("edit", path)].into_iter().chain(changed.flat_map(quote))
        });
    let failed =
        reply.review.experiments.iter().filter(|it| {
            (it.kind, it.result) == (ExperimentKind::OldTests, ExperimentResult::Fails)
        });
    shown.chain(failed.filter_map(|it| Some(aligned("log", it.log.as_ref()?)))).collect()
}

fn explain(check: &CheckReport, is_known: bool) -> Vec<Line> {
    let (run, name) = (&check.latest, format!("{} \"{}\"", check.kind, check.name));
    let way_out = quarantine::way_out(check).map(|hint| aligned("hint", &hint));
    if summary::went_wrong(check) {
        let label = match run.status {
            Status::Fail | Status::Fallback => "failed".to_owned(),
            Status::Interrupted => "warning".to_owned(),
            other => other.to_string(),
        };
        let cause = labelled(label, format!("{name}: {}", summary::cause(check)));
        let told = if is_known { reminder(run) } else { evidence(run) };
        let hint = run.hint.as_deref().and_then(beyond_fixing).into_iter();
        let hints = hint.map(|hint| aligned("hint", hint)).chain(way_out);
        return [cause].into_iter().chain(told).chain(hints).chain(["".into()]).collect();
    }
    let mut lines =
        Vec::from_iter(run.warnings.iter().map(|it| aligned("warning", &format!("{name}: {it}"))));
    let shown = [ArtifactRole::Screenshot, ArtifactRole::Marked];
    let pictures = run.artifacts.iter().filter(|it| shown.contains(&it.role));
    lines.extend(pictures.map(|picture| aligned(&picture.role, &picture.path)));
    lines.extend(run.hint.iter().map(|hint| aligned("hint", &format!("{name}: {hint}"))));
    lines.extend(way_out);
    lines
}

/// Drops a first sentence that only says to fix it and run again, as the claim's last line does.
pub fn beyond_fixing(hint: &str) -> Option<&str> {
    match hint.split_once(", then run: harness verify").filter(|_| hint.starts_with("fix ")) {
        Some((_, "")) => None,
        Some((_, rest)) => rest.strip_prefix(". ").or(Some(hint)),
        None => Some(hint),
    }
}

fn unexcused_tests(run: &RunReport) -> Vec<&String> {
    run.failed_tests.iter().filter(|test| !run.quarantined.contains(test)).collect()
}

/// Names the tests of a failure that was shown before, and says where the rest is.
fn reminder(run: &RunReport) -> Vec<Line> {
    let tests = Vec::from_iter(unexcused_tests(run).iter().map(|it| text::shorten(it, 300)));
    let named =
        (!tests.is_empty()).then(|| aligned("test", &text::join_truncated(&tests, MAX_TESTS)));
    let show = |receipt: &ReceiptRef| {
        aligned("note", &format!("as shown before. In full: harness show {}", receipt.id))
    };
    named.into_iter().chain(run.receipt.as_ref().map(show)).collect()
}

/// Gives the failing tests, the excerpt and the files to open of one run.
pub fn evidence(run: &RunReport) -> Vec<Line> {
    let mut failed = unexcused_tests(run);
    let excerpt = run.excerpt.as_deref().unwrap_or_default();
    if failed.len() <= MAX_TESTS && failed.iter().all(|test| excerpt.contains(*test)) {
        failed.clear();
    }
    let tests = failed.iter().take(MAX_TESTS);
    let mut lines = Vec::from_iter(tests.map(|test| aligned("test", &text::shorten(test, 300))));
    if failed.len() > MAX_TESTS {
        lines.push(aligned("test", &format!("and {} more", failed.len() - MAX_TESTS)));
    }
    lines.extend(quote(excerpt));
    let is_cause =
        |it: &&PageWarning| run.detail.as_ref().is_some_and(|cause| cause.contains(&it.message));
    lines.extend(
        run.warnings
            .iter()
            .filter(|it| !is_cause(it))
            .map(|it| aligned("warning", &it.to_string())),
    );
    let readable = run.artifacts.iter().filter(|artifact| !artifact.role.is_internal());
    lines.extend(readable.map(|artifact| aligned(&artifact.role, &artifact.path)));
    lines
}

/// The bar keeps a check's output from passing for harness's own.
pub fn quote(output: &str) -> Vec<Line> {
    output.lines().map(|line| format!("    | {line}").trim_end().into()).collect()
}

pub fn aligned(label: impl ToString, words: &str) -> Line {
    labelled(format!("{:>5}", label.to_string()), words)
}
