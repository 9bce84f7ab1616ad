//! What each step of a feature says that it did.

use itertools::Itertools;

use super::step::single;
use crate::{
    app::feature::{
        clarify::{Clarified, ClarifyReply},
        evaluate::{EvalStartReply, JudgeReply, JudgementView},
        lifecycle::{ClarifyDoneReply, DraftReply, NewReply, ReplanReply, ResumeReply},
        next::{NextReply, PacketReply},
        overview::{AdoptReply, LineChangeView, OverviewCheckReply, SyncReply},
    },
    feature::{
        clarify::ShownQuestions,
        contract::prd::Numbering,
        evaluation::{as_list, in_short},
    },
    model::{Verdict, text::plural},
    render::text::{Line, Text, labelled},
};

impl Text for NewReply {
    fn text(&self) -> Vec<Line> {
        with_numbering(format!("started {}", self.path), self.prd.as_ref())
    }
}

impl Text for ReplanReply {
    fn text(&self) -> Vec<Line> {
        with_numbering("the contract is unlocked".into(), self.prd.as_ref())
    }
}

fn with_numbering(first: String, prd: Option<&Numbering>) -> Vec<Line> {
    let Some(Numbering { requirements, gaps, duplicates }) = prd else { return vec![first.into()] };
    let count = plural(*requirements as u64, "numbered requirement");
    let mut lines = vec![first.into(), format!("the imported PRD has {count}").into()];
    if *requirements == 0 {
        lines.push(labelled("warning", "insert REQ-1, REQ-2, … in prd.md, and change no word"));
    }
    let faults = [listing("its numbering skips", gaps), listing("it repeats", duplicates)];
    lines.extend(faults.iter().flatten().map(|fault| labelled("warning", fault)));
    lines
}

/// Gives no line for an empty list.
fn listing(start: &str, items: &[impl std::fmt::Display]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{start} {}", items.iter().join(", ")))
}

impl Text for NextReply {
    fn text(&self) -> Vec<Line> {
        let standing = format!("{}: {}", self.feature, self.phase);
        [standing.into()].into_iter().chain(self.step.text()).collect()
    }
}

impl Text for ClarifyReply {
    fn text(&self) -> Vec<Line> {
        vec![single(match &self.change {
            Clarified::Asked { questions } => {
                format!("asked {}", questions.iter().map(|q| &q.id).join(", "))
            }
            Clarified::Answered { id } => format!("{id} is answered"),
            Clarified::Unclear { id } => format!("{id} stays open"),
            Clarified::AllAnswered { answered, unclear } => {
                [listing("answered", answered), listing("left open", unclear)]
                    .iter()
                    .flatten()
                    .join("; ")
            }
            Clarified::AllCovered { modules } => format!("covered {}", modules.join(", ")),
            Clarified::Resolved { id } => format!("{id} has its fact"),
            Clarified::Withdrawn { id } => format!("{id} is withdrawn"),
            Clarified::Covered { module } => format!("{module} is covered"),
            Clarified::Confirmed { .. } => "the summary is confirmed".into(),
        })]
    }
}

impl Text for ShownQuestions {
    fn text(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for waiting in &self.waiting {
            let awaited = Vec::from_iter(waiting.depends_on.iter().chain(&waiting.waits_for));
            lines.extend(listing(&format!("{} waits for:", waiting.id), &awaited));
        }
        lines.push(plural(self.open_questions as u64, "open question"));
        lines.extend(listing("modules to settle:", &self.missing_modules));
        let round = (!self.round.is_empty()).then(|| Line::from(&self.text));
        round.into_iter().chain(lines.into_iter().map(single)).collect()
    }
}

impl Text for ClarifyDoneReply {
    fn text(&self) -> Vec<Line> {
        vec!["the contract is locked".into()]
    }
}

impl Text for ResumeReply {
    fn text(&self) -> Vec<Line> {
        vec!["resumed, with a new budget".into()]
    }
}

impl Text for PacketReply {
    fn text(&self) -> Vec<Line> {
        let Self { feature, phase, role, sections, next } = self;
        let mut lines = vec![format!("The {role}'s packet for {feature}, in phase {phase}").into()];
        for section in sections {
            let title = section.path.as_ref().unwrap_or(&section.title);
            lines.push(format!("\n==> {title} <==\n\n{}", section.text.trim()).into());
        }
        lines.extend(next.iter().flat_map(|step| ["".into()].into_iter().chain(step.text())));
        lines
    }
}

impl Text for EvalStartReply {
    fn text(&self) -> Vec<Line> {
        let found = &self.verdict.assessment;
        let is_clean = found.verdict == Verdict::Stable && found.findings.is_empty();
        let mut lines = if is_clean { Vec::new() } else { self.verdict.text() };
        if self.to_judge.is_some() {
            lines.push("the round is open, with this evidence:".into());
            lines.extend(self.runs.iter().map(|run| as_list(run).trim_end().into()));
        }
        lines
    }
}

impl Text for JudgeReply {
    fn text(&self) -> Vec<Line> {
        let line = |JudgementView { item, score, runs, .. }: &JudgementView| {
            single(format!("{item} scores {score}, on {}", runs.iter().map(in_short).join("; ")))
        };
        match self {
            Self::One(judgement) => vec![line(judgement)],
            Self::Several { judgements } => judgements.iter().map(line).collect(),
        }
    }
}

impl Text for DraftReply {
    fn text(&self) -> Vec<Line> {
        match &self.written[..] {
            [] => vec!["the contract has all its files, so none was written".into()],
            paths => paths.iter().map(|path| single(format!("wrote {path}"))).collect(),
        }
    }
}

impl Text for SyncReply {
    fn text(&self) -> Vec<Line> {
        let mut lines = Vec::from_iter(self.note.clone().map(single));
        for LineChangeView { section, line, replaces, .. } in &self.changes {
            lines.extend(replaces.iter().map(|old| single(format!("- {section}: {old}"))));
            lines.extend(line.iter().map(|new| single(format!("+ {section}: {new}"))));
        }
        let moved = if self.boundaries_changed { "yes" } else { "no" };
        lines.extend([labelled("boundaries changed", moved), labelled("feature", &self.feature)]);
        lines
    }
}

impl Text for OverviewCheckReply {
    fn text(&self) -> Vec<Line> {
        let kept = self.kept.iter().map(|path| format!("kept the edit in {path}").into());
        let verdict = self.edits.is_empty().then(|| "the overview is as it was last synced".into());
        kept.chain(verdict).collect()
    }
}

impl Text for AdoptReply {
    fn text(&self) -> Vec<Line> {
        match &self.adopted[..] {
            [] => vec!["the overview has no edit to adopt".into()],
            edits => vec![labelled("adopted", edits.join("; "))],
        }
    }
}
