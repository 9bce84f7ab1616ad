//! `[proof]`.

use serde::{Deserialize, Serialize};

use super::{
    fault::{Validity, refuse, validate_globs},
    gate::Gate,
    values::Texts,
};

const REQUIRABLE: [&str; 2] = ["new-test", "coverage"];

/// With this table, a change that edits tests or their set-up must also pass the base's tests.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct Proof {
    /// Globs of the test files, in place of each stack's convention.
    pub tests: Texts,
    /// Globs of set-up files, beside the known runner, linter and coverage settings.
    pub setup: Texts,
    /// The notices that are findings here: `new-test`, `coverage` or both.
    pub require: Texts,
}

impl Proof {
    pub fn requires(&self, notice: &str) -> bool {
        self.require.iter().any(|id| id == notice)
    }

    pub(super) fn validate(&self, gates: &[Gate]) -> Validity {
        if let Some(id) = self.require.iter().find(|id| !REQUIRABLE.contains(&id.as_str())) {
            let cause = format!("\"{id}\" can't be required");
            return refuse("require", cause, "write: require = [\"new-test\", \"coverage\"]");
        }
        if self.requires("coverage") && gates.iter().all(|gate| gate.coverage.is_empty()) {
            let hint =
                "name the report in the gate that writes it: coverage = \"coverage/lcov.info\"";
            return refuse("require", "coverage is required, and no gate has a report", hint);
        }
        validate_globs("tests", &self.tests)?;
        validate_globs("setup", &self.setup)
    }
}
