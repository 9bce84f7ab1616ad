//! Binding the user's words to the text of `summary.md`.

use crate::{
    feature::{
        contract, derived,
        event::FeatureEvent,
        files::{CONTRACT, PRD, SUMMARY},
        log, markdown,
        refusal::refuse_if_any,
        state::Phase,
        store::Feature,
        summary,
    },
    model::{ErrorCode, Result, text},
};

/// Lists all that stands between now and asking the user to confirm.
pub fn confirmation_gaps(feature: &Feature) -> Vec<String> {
    let (state, dir) = (&feature.state, feature.dir());
    let mut gaps = Vec::new();
    for open in state.clarification.open_questions() {
        gaps.push(format!("{} is open: {}", open.id(), text::shorten(&open.asked.question, 100)));
    }
    gaps.extend(state.clarification.module_gap());
    gaps.extend(summary::gaps(feature));
    // A draft of the contract would compete with the summary. After a replan it is no draft.
    let may_stay = |file| state.contract.is_some() || (file == PRD && state.prd.is_some());
    let drafts = CONTRACT.into_iter().filter(|file| !may_stay(*file) && dir.path(file).exists());
    let fault = "exists before the user has confirmed: move it out of that folder";
    gaps.extend(drafts.map(|file| format!("{} {fault}", dir.shown(file))));
    gaps.extend(contract::imported_fault(feature));
    gaps
}

pub fn confirm(feature: &mut Feature, words: String) -> Result<()> {
    let words = feature.text_of_flag("--words", &words)?;
    feature.require_phase(&[Phase::Clarify], "its summary is locked")?;
    let (show, gaps) = (feature.command("clarify show", ""), confirmation_gaps(feature));
    let hint = format!(
        "settle these ({show} lists the questions), show the user the summary, and confirm again"
    );
    refuse_if_any(ErrorCode::NotClarified, "the summary can't be confirmed yet", &gaps, &hint)?;
    let summary = feature.dir().text_of(SUMMARY);
    let ([confirmed, open], end) = (derived::CONFIRMATION_KEYS, markdown::line_end(&summary));
    let reply = format!("{confirmed} yes ({}, \"{}\")", log::today(), text::one_line(&words));
    let body = derived::without_confirmation(&summary);
    let summary = format!("{}{end}{end}{reply}{end}{open} 0{end}", body.trim_end());
    // Until the event is written the two lines mean nothing, and a repair takes them out.
    feature.dir().mark_pending()?;
    feature.dir().write(SUMMARY, &summary)?;
    feature.record(FeatureEvent::Confirmed { words, summary: markdown::fingerprint(&summary) })
}
