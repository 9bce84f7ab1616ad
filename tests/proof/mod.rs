//! What green says about a change.

mod base;
mod copies;
mod experiments;
mod foreign;
mod histories;
mod notices;
mod old_tests;
mod stacks;
pub mod support;
