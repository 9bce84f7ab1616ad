//! The feature workflow.

mod at_once;
mod clarify;
mod contract;
mod evaluation;
mod growth;
mod history;
mod overview;
mod probes;
mod tasks;
mod walk;

use crate::common::feature::FOLDER;

/// The path of one of the feature's files.
fn file(name: &str) -> String {
    format!("{FOLDER}/{name}")
}
