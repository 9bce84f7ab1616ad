//! The step that folds a feature into the overview.

use super::{
    detail::DetailFinder,
    event::{OverviewEvent, Synced},
    review::{SyncInput, review},
    store::Overview,
};
use crate::{
    feature::{
        files::InputFile, free_text, json, log, markdown, refusal::refuse_if_any, state::SyncCause,
        store::Feature,
    },
    model::{ErrorCode, Result},
};

/// Without a file, this records that nothing changed.
pub fn sync(feature: &Feature, file: Option<InputFile>) -> Result<Synced> {
    let mut overview = Overview::edit(feature.project())?;
    let parse = |InputFile { path, text }| {
        let hint = "correct the file and sync again; nothing was written";
        let invalid = |cause| ErrorCode::Input.error(format!("{}: {cause}", path.display()), hint);
        json::parse::<SyncInput>(&free_text::of_json(feature.project(), &text)).map_err(invalid)
    };
    let input = file.map(parse).transpose()?;
    let Some(SyncCause { event: cause, undecided }) = feature.state.sync_cause.clone() else {
        let why = "the overview waits until it is done, or is replanned with --boundaries-changed";
        return Err(feature.wrong_phase(&[], why));
    };
    overview.ensure_undamaged()?;
    overview.ensure_unedited()?;
    let name = feature.name().to_owned();
    let synced = if let Some(input) = input {
        let (before, details) = (overview.documents(), DetailFinder::of(feature));
        let (changes, faults) = review(&input, &before, &details, undecided);
        let hint = "say what the project now is, briefly and in your own words; \
                    where nothing changed, use --no-change";
        refuse_if_any(ErrorCode::BadOverview, "the overview can't take this", &faults, hint)?;
        let boundaries_changed = input.boundaries_changed.unwrap_or(undecided);
        Synced { feature: name, cause, boundaries_changed, changes, note: None }
    } else {
        let note = format!("{}: no overview change ({})", log::today(), markdown::inline(&name));
        Synced {
            feature: name,
            cause,
            boundaries_changed: false,
            changes: vec![],
            note: Some(note),
        }
    };
    overview.record(OverviewEvent::Synced(synced.clone())).map(|()| synced)
}
