//! The review's section of the Markdown report.

use itertools::Itertools;

use super::markup::{Room, cell, code, fenced};
use crate::{
    app::verdict::VerdictReply,
    model::{Edit, text},
    render::outline::{Outline, Point, PointKind, TestTable},
};

/// It leaves `spare` bytes of the room. The diffs are the first to go, since git has them too.
pub fn section(reply: &VerdictReply, room: &mut Room, spare: usize) -> String {
    let Outline { base, decisions, open_edits, tests, points, is_quiet } = Outline::of(reply);
    let against = base.as_ref().map(|base| format!(" against base {}", code(base)));
    if is_quiet {
        let shown: String = points.iter().map(|point| format!("; {}", words(point))).collect();
        let line = against
            .map_or("\n**Review:** there is no base to compare with.\n".into(), |it| {
                format!("\n**Review**{it}: nothing to look into{shown}.\n")
            });
        return room.take([line], spare);
    }
    let title = room.take([format!("\n### Review{}\n", against.unwrap_or_default())], spare);
    let decisions = room.take(list(&decisions), spare);
    let points = room.take(list(&points), spare);
    let tests = room.take(table(&tests), spare);
    let edits = reply.review.edits.iter().enumerate();
    let edits = room.take(edits.map(|(index, it)| edit(it, index < open_edits)), spare);
    if open_edits > 0 {
        [title, decisions, edits, tests, points].concat()
    } else {
        [title, decisions, tests, points, edits].concat()
    }
}

fn list(points: &[Point]) -> impl Iterator<Item = String> {
    let item = |point: &Point| {
        let lead = match point.kind {
            PointKind::Finding => "❌ **Finding**",
            PointKind::Waived => "✍️ **Waived**",
            PointKind::Shown => "✅",
            PointKind::Notice => "⚠️",
        };
        let reason = point.reason.iter().map(|reason| format!("**Reason:** {}", code(reason)));
        let below = reason.chain(point.details.iter().map(|detail| code(detail)));
        let below: String = below.map(|line| format!("  - {line}\n")).collect();
        format!("- {lead} {}\n{below}", words(point))
    };
    points.first().map(|_| "\n".to_owned()).into_iter().chain(points.iter().map(item))
}

fn words(Point { subject, sentence, quote, .. }: &Point) -> String {
    let parts = [subject.as_deref().map(code), sentence.clone(), quote.as_deref().map(code)];
    parts.into_iter().flatten().join(": ")
}

fn table(TestTable { headings, rows, left_out }: &TestTable) -> impl Iterator<Item = String> {
    let rule = "|---".repeat(headings.len() + 1);
    let head = rows.first().map(|_| format!("\n| Test | {} |\n{rule}|\n", headings.join(" | ")));
    let rows = rows.iter().map(|(name, it)| format!("| {} | {} |\n", cell(name), it.join(" | ")));
    head.into_iter()
        .chain(rows)
        .chain((*left_out > 0).then(|| format!("| and {left_out} more |\n")))
}

fn edit(Edit { path, diff, .. }: &Edit, is_open: bool) -> String {
    // This line is HTML, in which a code span means nothing.
    let path = quick_xml::escape::escape(text::one_line(path));
    let open = if is_open { " open" } else { "" };
    let diff =
        if diff.is_empty() { "\nNo line of text changed.\n".into() } else { fenced("diff", diff) };
    format!("\n<details{open}><summary>Edit of <code>{path}</code></summary>\n{diff}\n</details>\n")
}
