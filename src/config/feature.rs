//! `[clarify]` and `[feature]`.

use serde::{Deserialize, Serialize};

use super::fault::{Validity, refuse, validate_count};

/// How questions about a feature are put to the user.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct ClarifySettings {
    pub mode: ClarifyMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ClarifyMode {
    /// One question a round: the most upstream.
    #[default]
    Sequential,
    /// Every question whose dependencies and facts are settled.
    Batch,
}

/// What it takes for a feature to be done.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct FeatureSettings {
    /// Passing evaluations in a row, on the same content, each by a different judge.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub stable_evaluations: u32,
    /// Failed evaluations after which the feature pauses for a person.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub max_cycles: u32,
    /// The least score of a passing evaluation.
    #[cfg_attr(test, schemars(range(min = 0, max = 1)))]
    pub pass_score: f64,
}

impl Default for FeatureSettings {
    fn default() -> Self {
        Self { stable_evaluations: 2, max_cycles: 5, pass_score: 0.8 }
    }
}

impl FeatureSettings {
    pub(super) fn validate(&self) -> Validity {
        validate_count("stable_evaluations", self.stable_evaluations)?;
        validate_count("max_cycles", self.max_cycles)?;
        if !(0.0..=1.0).contains(&self.pass_score) {
            let hint = "write 80% as: pass_score = 0.8";
            return refuse("pass_score", "`pass_score` is not between 0 and 1", hint);
        }
        Ok(())
    }
}
