//! `overview sync`: when it is due, and the record of what it changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Event, Overview,
    detail::Details,
    document::{Documents, Section},
    review::{SyncInput, review},
};
use crate::{
    feature::{Feature, json, log, markdown, refusal::refusal},
    model::{Error, Result},
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Adjust,
    Retire,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Synced {
    pub feature: String,
    /// The id of the feature's event that called for it.
    pub cause: String,
    pub boundaries_changed: bool,
    pub changes: Vec<Change>,
    /// The dated line of `--no-change`.
    pub note: Option<String>,
}

/// Its lines are as they stand in the file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub section: Section,
    pub op: Op,
    pub line: Option<String>,
    pub replaces: Option<String>,
    pub undecided: bool,
}

impl Change {
    pub(super) fn apply(&self, documents: &mut Documents) {
        documents.change(self.section, self.replaces.as_deref(), self.line.as_deref());
    }
}

impl Synced {
    pub(super) fn apply(&self, documents: &mut Documents) {
        self.changes.iter().for_each(|change| change.apply(documents));
        self.note.iter().for_each(|note| documents.add_note(note));
    }
}

impl Overview<'_> {
    /// `input` is a file's name and text. Without one, it records that nothing changed.
    pub fn sync(&mut self, feature: &Feature, input: Option<(&str, &str)>) -> Result<Synced> {
        let parse = |(file, source)| {
            let hint = "correct the file and sync again; nothing was written";
            json::parse::<SyncInput>(source)
                .map_err(|cause| Error::usage("input", format!("{file}: {cause}"), hint))
        };
        let input = input.map(parse).transpose()?;
        let Some(cause) = &feature.state.sync_cause else {
            let why =
                "the overview waits until it is done, or is replanned with --boundaries-changed";
            return Err(feature.wrong_phase(why, &[]));
        };
        self.require_whole()?;
        self.require_unedited()?;
        let mut synced = Synced {
            feature: feature.name().to_owned(),
            cause: cause.event.clone(),
            boundaries_changed: false,
            changes: Vec::new(),
            note: None,
        };
        match input {
            Some(input) => {
                synced.boundaries_changed = input.boundaries_changed.unwrap_or(cause.undecided);
                let details = Details::of(feature);
                let hint = "say what the project now is, briefly and in your own words; \
                            where nothing changed, use --no-change";
                synced.changes = review(&input, &self.documents(), &details, cause.undecided)
                    .map_err(|faults| {
                        refusal("bad-overview", "the overview can't take this", &faults, hint)
                    })?;
            }
            None => {
                let name = markdown::inline(feature.name());
                synced.note = Some(format!("{}: no overview change ({name})", log::today()));
            }
        }
        self.record(Event::Synced(synced.clone()))?;
        Ok(synced)
    }
}
