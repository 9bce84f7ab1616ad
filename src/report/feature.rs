//! The terminal's text for features.

use crate::{
    feature::{EvaluationView, Numbering, Report, RoundView, ScoredItem, Step, Synced},
    model::text::{self, one_line},
};

fn joined(lines: Vec<String>) -> String {
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
}

pub fn step(step: &Step) -> String {
    if step.next.argv.is_empty() {
        return format!("next: none; {}", step.reason);
    }
    let skill = step.skill.map(|skill| format!(", skill {skill}")).unwrap_or_default();
    joined(vec![
        format!("next: {} ({}{skill}): {}", step.next.action, step.role.word(), step.reason),
        format!("  {}", text::command_line(&step.next.argv)),
    ])
}

pub fn numbering(numbering: &Numbering) -> String {
    let count = text::plural(numbering.requirements as u64, "numbered requirement");
    let mut lines = vec![format!("the imported PRD has {count}")];
    if numbering.requirements == 0 {
        lines.push("warning: insert REQ-1, REQ-2, … in prd.md, and change no word".to_owned());
    }
    if !numbering.gaps.is_empty() {
        lines.push(format!("warning: its numbering skips {}", numbering.gaps.join(", ")));
    }
    if !numbering.duplicates.is_empty() {
        lines.push(format!("warning: it repeats {}", numbering.duplicates.join(", ")));
    }
    joined(lines)
}

pub fn round(view: &RoundView) -> String {
    let mut lines = Vec::new();
    for waiting in &view.waiting {
        let awaited: Vec<&str> =
            waiting.depends_on.iter().chain(&waiting.waits_for).map(String::as_str).collect();
        if !awaited.is_empty() {
            lines.push(format!("{} waits for: {}", waiting.id, awaited.join(", ")));
        }
    }
    lines.push(text::plural(view.open_questions as u64, "open question"));
    if !view.missing_modules.is_empty() {
        lines.push(format!("modules to settle: {}", view.missing_modules.join(", ")));
    }
    format!("{}\n{}", view.text, joined(lines)).trim_start().to_owned()
}

fn outcome(view: &EvaluationView) -> String {
    let word = if view.passed { "passed" } else { "failed" };
    format!("evaluation {} {word}, score {:.2}, judged by {}", view.number, view.score, view.judge)
}

pub fn evaluation(view: &EvaluationView) -> String {
    let item =
        |item: &ScoredItem| format!("{} ({}): {}; {}", item.id, item.level, item.score, item.note);
    let mut lines: Vec<String> = view.items.iter().map(item).collect();
    lines.extend([outcome(view), format!("report: {}", view.report)]);
    joined(lines)
}

pub fn synced(synced: &Synced) -> String {
    let mut lines = Vec::from_iter(synced.note.clone());
    for change in &synced.changes {
        let section = change.section.name();
        lines.extend(change.replaces.iter().map(|old| format!("- {section}: {old}")));
        lines.extend(change.line.iter().map(|new| format!("+ {section}: {new}")));
    }
    let moved = if synced.boundaries_changed { "yes" } else { "no" };
    lines.extend([format!("boundaries changed: {moved}"), format!("feature: {}", synced.feature)]);
    joined(lines)
}

fn headline(report: &Report) -> String {
    let mut line = format!("{}: {}", report.feature, report.phase);
    if report.open_questions > 0 {
        line += &format!(", {}", text::plural(report.open_questions as u64, "open question"));
    }
    if let Some(required) = report.required {
        let done = report.tasks.iter().filter(|task| task.commit.is_some()).count();
        let (tasks, streak) = (report.tasks.len(), report.streak);
        line += &format!(
            ", {done}/{tasks} tasks done, {streak}/{required} evaluations passed in a row"
        );
    }
    if !report.waivers.is_empty() {
        line += &format!(", {}", text::plural(report.waivers.len() as u64, "waiver"));
    }
    if !report.problems.is_empty() {
        line += &format!(", {}", text::plural(report.problems.len() as u64, "problem"));
    }
    line
}

pub fn list(reports: &[Report]) -> String {
    if reports.is_empty() {
        return "there is no feature yet. Start one with: harness new FEATURE".to_owned();
    }
    let line = |report| format!("{}; next: {}", headline(report), report.next.next.action);
    joined(reports.iter().map(line).collect())
}

pub fn report(report: &Report) -> String {
    let stamp = |at: &str, signer: &str| format!("{}, key {signer}", at.get(..10).unwrap_or(at));
    let tasks = report.tasks.iter().map(|task| {
        format!("{} [{}] {} ({})", task.id, task.status, task.title, task.requirements.join(", "))
    });
    let claims = report.claims.iter().flat_map(|signed| {
        let claim = &signed.value;
        let (what, commit) = (claim.task.as_deref(), text::abbreviate(&claim.commit, 7));
        let stamp = stamp(&signed.at, &signed.signer);
        let title = format!("{} at {commit} ({stamp})", what.unwrap_or("remediation"));
        [title].into_iter().chain(claim.claim.lines().map(|line| format!("  {line}")))
    });
    let waivers = report.waivers.iter().map(|w| format!("{}: {} ({})", w.id, w.message, w.reason));
    let evaluations = report.evaluations.iter().flat_map(|signed| {
        let title = format!("{} ({})", outcome(&signed.value), stamp(&signed.at, &signed.signer));
        let details = signed.value.causes.iter().chain([&signed.value.report]);
        [title].into_iter().chain(details.map(|line| format!("  {line}")))
    });
    let history =
        report.history.iter().map(|h| format!("{} ({})", h.value.text, stamp(&h.at, &h.signer)));
    let mut lines = vec![headline(report)];
    for (title, entries) in [
        ("Tasks", tasks.collect::<Vec<_>>()),
        ("Claims", claims.collect()),
        ("Waivers", waivers.collect()),
        ("Evaluations", evaluations.collect()),
        ("History", history.collect()),
        ("Problems", report.problems.clone()),
    ] {
        if !entries.is_empty() {
            lines.extend([String::new(), title.to_owned()]);
            lines.extend(entries.iter().map(|entry| format!("  {entry}")));
        }
    }
    format!("{}\n\n{}", joined(lines), step(&report.next))
}
