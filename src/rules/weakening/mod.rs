//! Whether the checks demand less than they did.

mod config;
mod key_rules;
mod masked;
mod suite;

pub use config::{added_check_findings, config_findings};
pub use suite::test_findings;
