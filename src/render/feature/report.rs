//! A feature's report, the list of all features, and one evaluation.

use super::step::single;
use crate::{
    app::feature::{
        report::{FeatureList, ReportReply, TaskView, WithSignature},
        views::{CitedRunView, EvaluationView},
    },
    model::text::{abbreviate, plural},
    render::text::{Line, Text},
};

impl Text for EvaluationView {
    fn text(&self) -> Vec<Line> {
        let items =
            self.items.iter().map(|i| format!("{} ({}): {}; {}", i.id, i.level, i.score, i.note));
        let end = [outcome(self), format!("report: {}", self.report)];
        items.chain(cited_probes(self)).chain(end).map(single).collect()
    }
}

/// Gives a line for each, and one for each of its pictures.
fn cited_probes(view: &EvaluationView) -> Vec<String> {
    let mut lines = Vec::new();
    for item in &view.items {
        for CitedRunView { probe, receipt, status, artifacts, .. } in &item.evidence {
            let Some(done) = probe else { continue };
            lines.push(format!("{} cites probe {receipt} ({done}): {status}", item.id));
            let pictures = artifacts.iter().filter(|file| file.path.ends_with(".png"));
            lines.extend(pictures.map(|file| indent(format!("{}: {}", file.role, file.path))));
        }
    }
    lines
}

fn outcome(view: &EvaluationView) -> String {
    let word = if view.passed { "passed" } else { "failed" };
    format!("evaluation {} {word}, score {:.2}, judged by {}", view.number, view.score, view.judge)
}

impl Text for FeatureList {
    fn text(&self) -> Vec<Line> {
        if self.features.is_empty() {
            return vec!["there is no feature yet. Start one with: harness new FEATURE".into()];
        }
        let line = |report| format!("{}; next: {}", headline(report), report.next.command.action);
        self.features.iter().map(line).map(single).collect()
    }
}

impl Text for ReportReply {
    fn text(&self) -> Vec<Line> {
        let tasks =
            self.tasks.iter().map(|TaskView { id, title, requirements, status, .. }| {
                format!("{id} [{status}] {title} ({})", requirements.join(", "))
            });
        let claims = self.claims.iter().flat_map(|signed| {
            let (claim, commit) = (&signed.value, abbreviate(&signed.value.commit, 7));
            let title = format!("{} at {commit}", claim.task.as_deref().unwrap_or("remediation"));
            [stamp(&title, signed)].into_iter().chain(claim.claim.lines().map(indent))
        });
        let waivers =
            self.waivers.iter().map(|w| format!("{}: {} ({})", w.id, w.message, w.reason));
        let evaluations = self.evaluations.iter().flat_map(|signed| {
            let view = &signed.value;
            let details = [view.causes.clone(), cited_probes(view), vec![view.report.clone()]];
            let details = details.into_iter().flatten();
            [stamp(&outcome(&signed.value), signed)].into_iter().chain(details.map(indent))
        });
        let mut lines = vec![headline(self)];
        for (title, entries) in [
            ("Tasks", tasks.collect::<Vec<_>>()),
            ("Claims", claims.collect()),
            ("Waivers", waivers.collect()),
            ("Evaluations", evaluations.collect()),
            ("History", self.history.iter().map(|line| stamp(&line.value.text, line)).collect()),
            ("Problems", self.problems.clone()),
        ] {
            if !entries.is_empty() {
                lines.extend([String::new(), title.to_owned()]);
                lines.extend(entries.iter().map(indent));
            }
        }
        lines.into_iter().chain([String::new()]).map(single).chain(self.next.text()).collect()
    }
}

fn headline(report: &ReportReply) -> String {
    let count = |count: usize, noun| (count > 0).then(|| plural(count as u64, noun));
    let mut parts = vec![format!("{}: {}", report.feature, report.phase)];
    parts.extend(count(report.open_questions, "open question"));
    if let Some(required) = report.required {
        let done = report.tasks.iter().filter(|task| task.commit.is_some()).count();
        parts.push(format!("{done}/{} tasks done", report.tasks.len()));
        parts.push(format!("{}/{required} evaluations passed in a row", report.streak));
    }
    parts.extend(count(report.waivers.len(), "waiver"));
    parts.extend(count(report.problems.len(), "problem"));
    parts.join(", ")
}

fn stamp<T>(title: &str, signed: &WithSignature<T>) -> String {
    format!("{title} ({}, key {})", signed.at.get(..10).unwrap_or(&signed.at), signed.signer)
}

fn indent(line: impl std::fmt::Display) -> String {
    format!("  {line}")
}
