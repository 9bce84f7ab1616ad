//! `summary.md`: what it must hold, and binding the user's words to its text.

use crate::{
    feature::{
        Feature, Phase, contract,
        event::Event,
        log,
        markdown::{self, Line},
        refusal::{refusal, require_text},
    },
    model::{Result, text},
};

pub const SUMMARY: &str = "clarification/summary.md";
const CONFIRMED: &str = "confirmed-by-user:";
const OPEN: &str = "open-questions:";

/// Non-goals comes first: its spellings hold those of Goals and Scope, and are taken out of a
/// heading before the others are looked for.
const HEADINGS: [(&str, &[&str]); 5] = [
    (
        "Non-goals",
        &[
            "nongoal",
            "outofscope",
            "notinscope",
            "非目标",
            "非目標",
            "范围外",
            "範圍外",
            "范围之外",
            "不在范围",
            "非范围",
            "不做",
        ],
    ),
    ("Goals", &["goal", "objective", "目标", "目標", "目的"]),
    ("Scope", &["scope", "范围", "範圍"]),
    ("Decisions", &["decision", "决定", "決定", "决策", "決策", "决议", "決議"]),
    ("Acceptance", &["acceptance", "验收", "驗收"]),
];

fn missing_headings(summary: &str) -> Vec<&'static str> {
    let mut titles: Vec<String> = markdown::lines(summary).iter().filter_map(Line::title).collect();
    let mut missing = Vec::new();
    for (heading, spellings) in HEADINGS {
        if !titles.iter().any(|title| spellings.iter().any(|word| title.contains(word))) {
            missing.push(heading);
        }
        for title in &mut titles {
            *title = spellings.iter().fold(title.clone(), |title, word| title.replace(word, ""));
        }
    }
    missing
}

fn without_confirmation(summary: &str) -> String {
    let is_ours = |line: &&str| [CONFIRMED, OPEN].iter().any(|key| line.trim().starts_with(key));
    summary.split_inclusive('\n').filter(|line| !is_ours(line)).collect()
}

/// The file must not go on saying "confirmed" after a new question has withdrawn that.
pub fn drop_withdrawn_confirmation(feature: &Feature) -> Result<()> {
    if feature.state.clarification.confirmation.is_none()
        && let Ok(Some(summary)) = feature.place().read(SUMMARY)
        && without_confirmation(&summary) != summary
    {
        feature.place().write(SUMMARY, &without_confirmation(&summary))?;
    }
    Ok(())
}

impl Feature<'_> {
    pub(in crate::feature) fn is_confirmed(&self) -> bool {
        let clarification = &self.state.clarification;
        let summary = self.place().read(SUMMARY).ok().flatten();
        let confirmed = clarification.confirmation.as_ref();
        summary.is_some_and(|summary| Some(&markdown::fingerprint(&summary)) == confirmed)
            // A merge can bring in a question that the confirmation never saw.
            && clarification.open_questions().is_empty()
    }

    /// All that stands between now and asking the user to confirm.
    pub(in crate::feature) fn confirmation_gaps(&self) -> Vec<String> {
        let clarification = &self.state.clarification;
        let open = clarification.open_questions().into_iter();
        let mut gaps: Vec<String> = open
            .map(|q| format!("{} is open: {}", q.id(), text::shorten(&q.asked.question, 100)))
            .collect();
        gaps.extend(clarification.module_gap());
        gaps.extend(self.summary_gaps());
        gaps.extend(contract::premature_files(self));
        gaps.extend(contract::imported_faults(self));
        gaps
    }

    fn summary_gaps(&self) -> Vec<String> {
        let shown = self.place().shown(SUMMARY);
        let summary = match self.place().read(SUMMARY) {
            Ok(Some(summary)) => without_confirmation(&summary),
            Ok(None) => {
                let headings = "Goals, Scope, Decisions, Acceptance and Non-goals";
                return vec![format!("{shown} is missing: write it with the headings {headings}")];
            }
            Err(cause) => return vec![cause],
        };
        let lacks = |heading| format!("{shown} lacks the heading {heading}");
        let mut gaps: Vec<String> = missing_headings(&summary).into_iter().map(lacks).collect();
        let cites = |name: &str| summary.to_lowercase().contains(&name.to_lowercase());
        if let Some(prd) = &self.state.prd
            && !cites(contract::PRD)
            && !cites(&prd.file_name)
        {
            gaps.push(format!("{shown} does not cite the imported PRD: name {}", contract::PRD));
        }
        gaps
    }

    pub fn confirm(&mut self, words: &str) -> Result<()> {
        require_text("--words", words)?;
        self.require_phase(&[Phase::Clarify], "its summary is locked")?;
        let gaps = self.confirmation_gaps();
        if !gaps.is_empty() {
            let hint = format!(
                "settle these ({} lists the questions), show the user the summary, and confirm again",
                self.command("clarify show", "")
            );
            return Err(refusal(
                "not-clarified",
                "the summary can't be confirmed yet",
                &gaps,
                hint,
            ));
        }
        let summary = self.place().read(SUMMARY).ok().flatten().unwrap_or_default();
        let end = markdown::line_end(&summary);
        let summary = format!(
            "{}{end}{end}{CONFIRMED} yes ({}, \"{}\"){end}{OPEN} 0{end}",
            without_confirmation(&summary).trim_end(),
            log::today(),
            text::one_line(words)
        );
        // Until the event is written the two lines mean nothing, and a repair takes them out.
        self.place().mark_pending()?;
        self.place().write(SUMMARY, &summary)?;
        let summary = markdown::fingerprint(&summary);
        self.record(Event::Confirmed { words: words.to_owned(), summary })
    }
}
