//! What a probe showed, and how to cite it.

use itertools::Itertools;

use super::{
    summary,
    text::{Line, Text, labelled},
    verdict::{self, aligned},
};
use crate::{
    app::probe::ProbeReply,
    model::{CheckReport, Status, text},
};

const MAX_OUTPUT_LINES: usize = 40;

impl Text for ProbeReply {
    fn text(&self) -> Vec<Line> {
        let check @ CheckReport { kind, subject, latest: run, .. } = &self.probe;
        let measured = summary::measurements(run.tests, run.exit_code, run.http_status);
        let facts = [summary::status(run.status, &run.reason)].into_iter().chain(measured);
        let facts = facts.chain(summary::caveats(check)).join(", ");
        let mut lines =
            vec![labelled("probe", format!("{kind} {}: {facts}", text::shorten(subject, 160)))];
        lines
            .extend((run.status != Status::Pass).then(|| aligned("cause", &summary::cause(check))));
        let output = self.output.as_deref().filter(|it| it.lines().count() <= MAX_OUTPUT_LINES);
        lines.extend(verdict::quote(&text::printable(output.unwrap_or_default().trim_end())));
        lines.extend(verdict::evidence(run));
        // The usual hint to verify again is about a declared check.
        lines.extend(
            run.hint.as_deref().and_then(verdict::beyond_fixing).map(|it| aligned("hint", it)),
        );
        let content = text::abbreviate(&self.content, 8);
        lines.extend(run.receipt.iter().map(|receipt| {
            labelled(
                "receipt",
                format!("{}, on content {content}. A judge cites it by that id", receipt.id),
            )
        }));
        lines
    }
}
