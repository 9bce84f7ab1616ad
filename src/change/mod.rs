//! Gathers the facts that `rules` judges: from the ledger or from bundles, from git's history, and
//! from experiments.

mod accepted;
mod attribution;
mod base;
pub mod bundles;
mod comparison;
mod config_findings;
mod declared;
mod diff;
mod earlier_runs;
pub mod experiment;
mod failing_tests;
mod gather;
mod ignored_lists;
mod ignored_source;
mod line_diff;
mod lost_tests;
mod notices;
mod quarantine;
mod reading;
mod review;
mod roles;
mod source_lines;
mod touched_tests;
mod unseen;
mod weakening;

pub use gather::{Assessed, Question, assess_after_runs, status, status_for_hook};
pub use quarantine::QuarantineClaim;
pub use unseen::{Needed, needed};
