//! GitHub-flavoured Markdown, for a pull request or a job summary.

mod markup;
mod review;

use markup::{Room, code, fenced};

use super::summary;
use crate::{
    app::verdict::VerdictReply,
    model::{CheckReport, Verdict, text},
    rules::verdict::is_stable,
};

/// A pull request's comment holds 65,536 characters.
const MAX_BYTES: usize = 60_000;
/// The table of checks leaves this much, however many there are.
const ROOM_BESIDE_TABLE: usize = 15_000;
const CUT: &str = "\nSome of this is left out for length. `--html` has all of it.\n";

pub fn render(reply: &VerdictReply) -> String {
    let assessment = &reply.assessment;
    let mark = match assessment.verdict {
        Verdict::Stable if assessment.findings.is_empty() => "✅",
        Verdict::Failed | Verdict::Error | Verdict::Untrusted => "❌",
        _ => "⚠️",
    };
    let signers = summary::signers(assessment).join(", ");
    let mut head = vec![format!(
        "## {mark} harness: {}\n\n{}\n\nContent `{}`, commit {}, signed by {}.\n",
        assessment.verdict,
        summary::headline(assessment),
        text::abbreviate(&assessment.content, 8),
        summary::commit(assessment),
        if signers.is_empty() { "no key" } else { &signers },
    )];
    if !assessment.next.argv.is_empty() {
        head.push(format!("\nNext: {}\n", code(&text::command_line(&assessment.next.argv))));
    }
    let mut lists = Vec::new();
    for (title, items) in summary::lists(reply) {
        lists.push(format!("\n**{title}**\n\n"));
        lists.extend(items.iter().map(|item| format!("- {}\n", code(item))));
    }
    let (stable, others): (Vec<_>, Vec<_>) =
        assessment.checks.iter().partition(|check| is_stable(check));
    let mut table = vec!["\n| Check | Status | Result | Streak |\n|---|---|---|---|\n".into()];
    table.extend(others.iter().chain(&stable).map(|check| row(check)));
    let failures = others.into_iter().filter(|check| summary::went_wrong(check));
    let failures: Vec<String> = failures.map(details).collect();

    // The room is handed out by importance, which is not the order of reading.
    let mut room = Room { left: MAX_BYTES - CUT.len(), is_cut: false };
    let head = room.take(head, 0);
    let table = room.take(table, ROOM_BESIDE_TABLE);
    let rest = lists.iter().chain(&failures).map(String::len).sum::<usize>().min(room.left / 2);
    let review = review::section(reply, &mut room, rest);
    let (lists, failures) = (room.take(lists, 0), room.take(failures, 0));
    [head, review, lists, table, failures].concat() + if room.is_cut { CUT } else { "" }
}

fn row(check: &CheckReport) -> String {
    let cell = |text: &str| markup::cell(&text::shorten(text, 100));
    let caveats: String =
        summary::caveats(check).iter().map(|caveat| format!("<br>{}", cell(caveat))).collect();
    let reason = check
        .latest
        .reason
        .as_ref()
        .map(|reason| format!(" {}", cell(&reason.to_string())))
        .unwrap_or_default();
    format!(
        "| {}<br>{} | {}{reason} | {}{caveats} | {}/{} |\n",
        cell(&check.name),
        cell(&check.subject),
        summary::state(check),
        summary::measured(&check.latest),
        check.streak.passes,
        check.streak.required,
    )
}

fn details(check: &CheckReport) -> String {
    let run = &check.latest;
    let mut section =
        format!("\n### {}\n\n{}\n\n", code(&check.name), code(&summary::cause(check)));
    section.extend(
        summary::capped(&run.failed_tests).iter().map(|name| format!("- {}\n", code(name))),
    );
    section.extend(run.excerpt.as_ref().map(|it| fenced("text", &text::shorten(it, 8000))));
    section.extend(run.hint.as_ref().map(|hint| format!("\nHint: {}\n", code(hint))));
    section
}
