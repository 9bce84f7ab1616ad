//! Which lines a gate's tests ran.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What the coverage reports of one run say. It is stored as the artifact with role `coverage`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    /// The paths start at the root. A report with a problem adds nothing here.
    pub files: BTreeMap<String, FileCoverage>,
    /// Why a report could not be used, and the next step, in one line.
    pub problem: Option<String>,
}

/// Each range is a first and a last line. The ranges of a list are sorted, and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileCoverage {
    pub run: Vec<[u32; 2]>,
    /// These hold code that did not run. A line that is in `run` too ran in part.
    pub not_run: Vec<[u32; 2]>,
}

/// Changed lines of one file that no gate ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Uncovered {
    /// The path starts at the root.
    pub path: String,
    /// Each range is a first and a last line.
    pub lines: Vec<[u32; 2]>,
}
