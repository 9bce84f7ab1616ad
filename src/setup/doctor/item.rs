//! One thing that `doctor` looked at.

use serde::Serialize;

use crate::model::Error;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Readiness {
    Ok,
    /// `verify` can run all the same.
    Warning,
    Missing,
}
serde_plain::derive_display_from_serialize!(Readiness);

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DoctorItem {
    pub name: String,
    pub status: Readiness,
    pub detail: String,
    pub hint: Option<String>,
}

impl DoctorItem {
    pub(super) fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status: Readiness::Ok, detail: detail.into(), hint: None }
    }

    pub(super) fn lacking(name: &str, needed: bool, detail: impl Into<String>, hint: &str) -> Self {
        let status = if needed { Readiness::Missing } else { Readiness::Warning };
        Self { name: name.into(), status, detail: detail.into(), hint: Some(hint.into()) }
    }

    pub(super) fn failed(name: &str, needed: bool, error: &Error) -> Self {
        Self::lacking(name, needed, &error.message, &error.hint)
    }
}
