//! Why an evaluation fails, and the Markdown that is stored with it.

use crate::{
    feature::{
        derived,
        event::{CitedRun, Evaluation, Level, ScoredItem},
        log,
        markdown::inline,
        store::Feature,
    },
    model::text,
};

/// This is far below any step between two means, and above their rounding errors.
const TOLERANCE: f64 = 1e-9;

/// An evaluation passes when this finds no cause.
pub fn failure_causes(evaluation: &Evaluation) -> Vec<String> {
    let Evaluation { items, score, pass_score, failed_checks, .. } = evaluation;
    let fatal = items.iter().filter(|item| item.level == Level::Essential && item.score == 0.0);
    let mut causes = Vec::from_iter(fatal.map(|i| format!("the essential item {} scored 0", i.id)));
    if score + TOLERANCE < *pass_score {
        causes.push(format!("the score {score:.3} is below {pass_score}"));
    }
    causes.extend(failed_checks.iter().map(|run| format!("a check failed: {}", in_short(run))));
    causes
}

pub fn report_path(feature: &Feature, evaluation: &Evaluation) -> String {
    feature.dir().shown(&derived::report_name(evaluation))
}

pub fn full_report(evaluation: &Evaluation) -> String {
    let entries = evaluation.items.iter().map(|item| entry(item, "../../../.."));
    format!("# {}{}", heading(evaluation), entries.collect::<String>())
}

pub fn failure_entry(evaluation: &Evaluation) -> String {
    let short = evaluation.items.iter().filter(|item| item.score < 1.0);
    format!(
        "\n## {}{}",
        heading(evaluation),
        short.map(|item| entry(item, "../../..")).collect::<String>()
    )
}

fn heading(evaluation: &Evaluation) -> String {
    let Evaluation { number, score, pass_score, .. } = evaluation;
    let outcome = if evaluation.passed { "passed" } else { "failed" };
    let (judge, content) = (inline(&evaluation.judge), text::abbreviate(&evaluation.content, 8));
    let mut text = format!("Evaluation {number}: {outcome}\n\n");
    text += &format!("{}, judged by {judge}, on content {content}. ", log::today());
    text += &format!("Score {score:.2}, of the {pass_score} needed.\n\n");
    text.extend(failure_causes(evaluation).iter().map(|c| format!("- Cause: {}\n", inline(c))));
    text
}

/// `to_root` leads from the folder of the file that the text goes into.
fn entry(item: &ScoredItem, to_root: &str) -> String {
    let about = [&[item.level.to_string()][..], &item.requirements].concat().join(", ");
    let line = format!("{} ({about}) scored {}: {}", item.id, item.score, item.note);
    let runs = item
        .evidence
        .iter()
        .map(|run| format!("  - {}\n{}", inline(&in_full(run)), pictures(run, to_root)));
    format!("- {}\n{}", inline(&line), runs.collect::<String>())
}

/// Gives a line such as `orders (page): fallback, blank`.
pub fn in_short(run: &CitedRun) -> String {
    let reason = run.reason.as_ref().map(|reason| format!(", {reason}")).unwrap_or_default();
    match &run.probe {
        Some(done) => format!("probe {} ({done}): {}{reason}", run.receipt, run.status),
        None => format!("{} ({}): {}{reason}", run.check, run.kind, run.status),
    }
}

/// Gives a Markdown item with a line for each file to open.
pub fn as_list(run: &CitedRun) -> String {
    let files = run.artifacts.iter().map(|file| format!("  - {}: {}\n", file.role, file.path));
    let warnings =
        run.warnings.iter().map(|it| format!("  - warning: {}\n", inline(&it.to_string())));
    format!("- {}\n{}", inline(&in_short(run)), warnings.chain(files).collect::<String>())
}

fn in_full(run: &CitedRun) -> String {
    let files = run.artifacts.iter().map(|file| format!("; {} {}", file.role, file.path));
    let warnings = run.warnings.iter().map(|warning| format!("; warning {warning}"));
    let receipt = run.probe.is_none().then(|| format!("; receipt {}", run.receipt));
    [in_short(run)].into_iter().chain(receipt).chain(warnings).chain(files).collect()
}

/// No other report has a probe's pictures, so this one shows them.
fn pictures(run: &CitedRun, to_root: &str) -> String {
    let shown = run.artifacts.iter().filter(|it| run.probe.is_some() && it.path.ends_with(".png"));
    shown.map(|file| format!("\n    ![{}](<{to_root}/{}>)\n\n", file.role, file.path)).collect()
}
