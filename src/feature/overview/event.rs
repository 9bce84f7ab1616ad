//! What can happen to the overview. This is a stored format: add fields, never change one.

use serde::{Deserialize, Serialize};

use super::document::{Documents, OverviewSection};
use crate::{evidence::envelope::Predicate, model::Digest};

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum OverviewEvent {
    Synced(Synced),
    Adopted { documents: Documents },
}

impl Predicate for OverviewEvent {
    const TYPE: &'static str = "urn:harness:overview-event:v1";
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Synced {
    pub feature: String,
    /// This is the id of the feature's event that called for the sync.
    pub cause: Digest,
    pub boundaries_changed: bool,
    pub changes: Vec<LineChange>,
    /// `--no-change` writes this dated line.
    pub note: Option<String>,
}

/// Its lines are as they stand in the file.
#[derive(Clone, Serialize, Deserialize)]
pub struct LineChange {
    pub section: OverviewSection,
    pub op: Op,
    pub line: Option<String>,
    pub replaces: Option<String>,
    pub undecided: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Adjust,
    Retire,
}

impl LineChange {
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
