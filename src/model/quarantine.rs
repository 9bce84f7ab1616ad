//! A test whose failure is not this change's, until a day.

use serde::{Deserialize, Serialize};

/// A day in UTC, written as 2027-01-31.
pub type Day = jiff::civil::Date;

/// A test that still runs, and whose failure does not fail its gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct QuarantineEntry {
    /// The test's exact name, as harness prints it.
    pub test: String,
    pub reason: String,
    /// The last day on which the entry holds, in UTC, such as "2027-01-31".
    #[cfg_attr(test, schemars(with = "String"))]
    pub until: Day,
}

impl QuarantineEntry {
    pub fn holds_on(&self, day: Day) -> bool {
        day <= self.until
    }
}
