//! Each evaluation's report, and the failure log.

use std::sync::LazyLock;

use regex::Regex;

use super::{FAILURE_LOG, FOLDER, score::causes};
use crate::{
    feature::{
        event::{Evaluation, Run, ScoredItem},
        log,
        markdown::inline,
        state::State,
    },
    model::text,
};

/// `audit` compares the log with the events, so this text must never change.
const LOG_HEADER: &str = "# Failure log\n\nWritten by harness alone, from failed evaluations.\n";

pub fn files(state: &State) -> Vec<(String, String)> {
    let evaluations = || state.evaluations.iter().map(|stamped| &stamped.value);
    let mut files: Vec<_> = evaluations().map(|e| (report_name(e), e.report.clone())).collect();
    let entries: String = evaluations().filter_map(|e| e.failure_entry.as_deref()).collect();
    if !entries.is_empty() {
        files.push((FAILURE_LOG.to_owned(), format!("{LOG_HEADER}{entries}")));
    }
    files
}

/// Two worktrees may give out the same number, never the same round.
pub fn report_name(evaluation: &Evaluation) -> String {
    format!(
        "{FOLDER}/{:03}-{}.md",
        evaluation.number,
        text::file_stem(text::abbreviate(&evaluation.round, 8))
    )
}

pub fn is_report_name(file: &str) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"/[0-9]{3,}-[0-9a-f]{8}\.md$").unwrap());
    NAME.is_match(file)
}

impl Run {
    /// `orders (page): fallback, blank`.
    pub fn in_short(&self) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(", {reason}")).unwrap_or_default();
        format!("{} ({}): {}{reason}", self.check, self.kind, self.status)
    }

    /// A Markdown item with a line for each file to open.
    pub fn as_list(&self) -> String {
        let files = self.artifacts.iter().map(|file| format!("  - {}: {}\n", file.role, file.path));
        format!("- {}\n{}", inline(&self.in_short()), files.collect::<String>())
    }

    fn in_full(&self) -> String {
        let files = self.artifacts.iter().map(|file| format!("; {} {}", file.role, file.path));
        format!("{}; receipt {}{}", self.in_short(), self.receipt, files.collect::<String>())
    }
}

fn heading(evaluation: &Evaluation) -> String {
    let outcome = if evaluation.passed { "passed" } else { "failed" };
    let mut text = format!(
        "Evaluation {}: {outcome}\n\n{}, judged by {}, on content {}. Score {:.2}, of the {} needed.\n\n",
        evaluation.number,
        log::today(),
        inline(&evaluation.judge),
        text::abbreviate(&evaluation.content, 8),
        evaluation.score,
        evaluation.pass_score,
    );
    text.extend(causes(evaluation).iter().map(|cause| format!("- Cause: {}\n", inline(cause))));
    text
}

fn entry(item: &ScoredItem) -> String {
    let about = [&[item.level.clone()][..], &item.requirements].concat().join(", ");
    let line = format!("{} ({about}) scored {}: {}", item.id, item.score, item.note);
    let runs = item.evidence.iter().map(|run| format!("  - {}\n", inline(&run.in_full())));
    format!("- {}\n{}", inline(&line), runs.collect::<String>())
}

pub fn report(evaluation: &Evaluation) -> String {
    format!("# {}{}", heading(evaluation), evaluation.items.iter().map(entry).collect::<String>())
}

pub fn failure_entry(evaluation: &Evaluation) -> String {
    let short = evaluation.items.iter().filter(|item| item.score < 1.0);
    format!("\n## {}{}", heading(evaluation), short.map(entry).collect::<String>())
}
