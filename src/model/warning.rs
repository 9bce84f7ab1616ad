//! A measured defect in a page that is otherwise the right one. Receipts store these words.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PageWarning {
    pub id: WarningId,
    pub message: String,
}

impl fmt::Display for PageWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} [{}]", self.message, self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum WarningId {
    Overflow,
    ClippedText,
    Overlap,
    LeakedValue,
    Untranslated,
    Garbled,
    Unstyled,
    Covered,
    Pending,
    /// A later version wrote this one.
    #[serde(untagged)]
    Other(String),
}
serde_plain::derive_display_from_serialize!(WarningId);

impl WarningId {
    pub const ALL: [Self; 9] = [
        Self::Overflow,
        Self::ClippedText,
        Self::Overlap,
        Self::LeakedValue,
        Self::Untranslated,
        Self::Garbled,
        Self::Unstyled,
        Self::Covered,
        Self::Pending,
    ];
}
