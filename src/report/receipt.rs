//! Receipts and done records, in words.

use super::summary;
use crate::{
    evidence::{
        done::DoneRecord,
        receipt::{Entry, Run, Stored},
    },
    model::{RunReport, text},
};

/// "fail (exit-code), 1 passed, 1 failed, 0 skipped, exit 1".
pub fn outcome(run: &Run) -> String {
    let facts = [
        Some(
            run.reason
                .as_ref()
                .map_or(run.status.to_string(), |reason| format!("{} ({reason})", run.status)),
        ),
        run.tests.map(|tests| tests.to_string()),
        run.exit_code.map(|code| format!("exit {code}")),
        run.http_status.map(|status| format!("HTTP {status}")),
        run.duration_ms.map(summary::duration),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn line(Stored { link, receipt }: &Stored) -> String {
    let what = match &receipt.entry {
        Entry::Run(run) => format!(
            "{}  {}: {}",
            text::abbreviate(&run.start.content, 8),
            run.start.check.name,
            outcome(run)
        ),
        Entry::Excuse(excuse) => format!(
            "{}  {}: excused: {}",
            text::abbreviate(&excuse.content, 8),
            excuse.check,
            excuse.reason
        ),
        Entry::Prune(prune) => format!("pruned {} of artifacts", size(prune.freed_bytes)),
        Entry::Reset(reset) => format!("reset: the earlier ledger is in {}", reset.set_aside),
    };
    let time = receipt.recorded.get(..19).unwrap_or(&receipt.recorded);
    format!("{:<17} {time}Z  {}", link.id(), text::one_line(&what))
}

pub fn in_full(stored: &Stored, report: Option<&RunReport>) -> String {
    let mut facts = vec![("file", stored.link.path()), ("key", stored.link.key.clone())];
    if let Some(run) = stored.receipt.run() {
        let start = &run.start;
        let changes = if start.dirty { " plus uncommitted changes" } else { "" };
        facts.push((
            if run.start.check.texts("run").is_empty() { "path" } else { "run" },
            start.check.subject(),
        ));
        facts.push(("content", start.content.clone()));
        facts.push((
            "HEAD",
            start.head.as_ref().map_or("none".into(), |head| format!("{head}{changes}")),
        ));
        facts.push(("started", start.started.clone()));
        facts.extend(run.external.iter().map(|address| ("external", address.clone())));
        facts.extend(run.tools.iter().map(|(name, version)| ("tool", format!("{name} {version}"))));
    }
    if let Entry::Reset(reset) = &stored.receipt.entry {
        facts.extend(reset.problems.iter().map(|problem| ("cause", problem.clone())));
    }
    facts.extend(report.and_then(|report| Some(("cause", report.detail.clone()?))));
    let evidence = report.map(super::verdict::evidence).unwrap_or_default();
    [vec![line(stored)], table(facts), evidence].concat().join("\n")
}

pub fn done_record(record: &DoneRecord, key: &str) -> String {
    let mut facts = vec![("task", record.task.clone())];
    facts.extend(record.feature.iter().map(|feature| ("feature", feature.clone())));
    facts.extend([
        ("commit", record.commit.clone()),
        ("signed", record.recorded.clone()),
        ("key", key.to_owned()),
        ("receipts", record.cites.join(", ")),
    ]);
    format!("{}\n{}", table(facts).join("\n"), record.claim)
}

fn table(facts: Vec<(&str, String)>) -> Vec<String> {
    facts.iter().map(|(label, fact)| format!("{label:>8}: {}", text::one_line(fact))).collect()
}

pub fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}
