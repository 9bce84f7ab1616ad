//! Pure rules: facts in, verdicts and findings out. They have no I/O, no clock and no prose.

pub mod assess;
pub mod authorship;
pub mod base_runs;
pub mod claims;
pub mod coverage;
pub mod done;
pub mod experiment;
pub mod pass_rule;
pub mod same_failure;
pub mod streak;
pub mod suite;
pub mod test_name;
pub mod turn;
pub mod verdict;
pub mod weakening;

#[cfg(test)]
mod tests;
