//! Compares what a message says about checks with the assessment. In doubt, a sentence is no claim.
//!
//! A message becomes `passages`, `tokens`, `clauses` and an `outline` that knows their `mood`. Each
//! clause gets a `reading`, and those join into `statements`. `bearing` finds a statement's checks,
//! and `judge` compares it with their runs. The words themselves are data, in `words/`.

mod admission;
mod bearing;
mod checked;
mod class;
mod clauses;
mod commits;
mod compare;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod judge;
mod lexicon;
mod mood;
mod numbers;
mod outline;
mod passages;
mod reading;
#[cfg(any(test, fuzzing))]
mod sample;
mod statement;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

pub use bearing::may_run_tests;
pub use checked::{CheckedClaim, ClaimResult, Evidence, Standing, Subject};
pub use compare::{admits_failure, check};
