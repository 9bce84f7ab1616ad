//! Receipts and done records, in words.

use indicatif::HumanBytes;
use itertools::Itertools;

use super::{
    summary,
    text::{Line, Text, labelled},
    verdict,
};
use crate::{
    app::receipts::{LogReply, ReceiptReply, ShowReply},
    evidence::{
        done::DoneRecord,
        receipt::{ReceiptEntry, Run},
    },
    model::{CheckKind, KeyId, RunReport, text},
};

impl Text for LogReply {
    fn text(&self) -> Vec<Line> {
        match self.receipts[..] {
            [] if !self.is_damaged => vec!["no receipts. Make some with: harness verify".into()],
            _ => self.receipts.iter().map(line).collect(),
        }
    }
}

impl Text for ShowReply {
    fn text(&self) -> Vec<Line> {
        match self {
            Self::Receipt { receipt, run, .. } => in_full(receipt, run.as_deref()),
            Self::Done { signed, key_id } => done_record(signed, key_id),
        }
    }
}

/// Gives "fail (exit-code), 1 passed, 1 failed, 0 skipped, exit 1, 20 ms".
pub fn outcome(run: &Run) -> String {
    let measured = summary::measurements(run.counts(), run.exit_code, run.http_status);
    let status = [summary::status(run.status, &run.reason)].into_iter();
    status.chain(measured).chain(run.duration_ms.map(summary::duration)).join(", ")
}

fn line(ReceiptReply { reference, signed, .. }: &ReceiptReply) -> Line {
    let about = |content: &str, check: &str| format!("{}  {check}", text::abbreviate(content, 8));
    let what = match &signed.entry {
        ReceiptEntry::Run(run) => {
            format!("{}: {}", about(&run.start.content, &run.start.check.name), outcome(run))
        }
        ReceiptEntry::Experiment { experiment, run } => {
            format!(
                "{}: {}: {}",
                about(&run.start.content, &run.start.check.name),
                experiment.kind,
                experiment.result
            )
        }
        ReceiptEntry::Probe { probe, run } => {
            format!("{}: {}", about(&run.start.content, &format!("probe: {probe}")), outcome(run))
        }
        ReceiptEntry::Excuse(it) => {
            format!("{}: excused: {}", about(&it.content, &it.check), it.reason)
        }
        ReceiptEntry::Quarantine(it) => {
            let (check, test) = (&it.check, &it.test);
            format!(
                "{check}: {test} may be quarantined until {}, by receipt {}",
                it.until, it.cites
            )
        }
        ReceiptEntry::Prune(it) => format!("pruned {} of artifacts", HumanBytes(it.freed_bytes)),
        ReceiptEntry::Reset(it) => format!("reset: the earlier ledger is in {}", it.set_aside),
    };
    let time = signed.recorded.get(..19).unwrap_or(&signed.recorded);
    format!("{:<17} {time}Z  {}", reference.id, text::one_line(&what)).into()
}

fn in_full(receipt: &ReceiptReply, report: Option<&RunReport>) -> Vec<Line> {
    let mut lines =
        vec![line(receipt), row("file", &receipt.reference.path), row("key", &receipt.key_id)];
    if let Some(Run { start, external, tools, .. }) = receipt.signed.any_run() {
        let subject = if start.check.kind == CheckKind::Gate { "run" } else { "path" };
        let head = summary::head_and_changes(start.head.as_deref(), start.dirty);
        lines.extend([row(subject, &start.check.subject()), row("content", &start.content)]);
        lines.extend([row("HEAD", &head), row("started", &start.started)]);
        lines.extend(external.iter().map(|address| row("external", address)));
        lines.extend(tools.iter().map(|(name, version)| row("tool", &format!("{name} {version}"))));
    }
    if let ReceiptEntry::Experiment { experiment, .. } = &receipt.signed.entry {
        lines.extend(experiment.base.iter().map(|commit| row("base", commit)));
    }
    if let ReceiptEntry::Reset(reset) = &receipt.signed.entry {
        lines.extend(reset.problems.iter().map(|problem| row("cause", problem)));
    }
    lines.extend(report.and_then(|report| report.detail.as_ref()).map(|it| row("cause", it)));
    if let Some(report) = report {
        lines.extend(verdict::evidence(report));
        lines.extend(report.hint.iter().map(|hint| verdict::aligned("hint", hint)));
    }
    lines
}

fn done_record(record: &DoneRecord, key: &KeyId) -> Vec<Line> {
    let mut lines = vec![row("task", &record.task)];
    lines.extend(record.feature.iter().map(|feature| row("feature", feature)));
    lines.extend([row("commit", &record.commit), row("signed", &record.recorded), row("key", key)]);
    lines.extend([row("receipts", &record.cites.iter().join(", ")), (&record.claim).into()]);
    lines
}

fn row(label: &str, fact: &str) -> Line {
    labelled(format!("{label:>8}"), fact)
}
