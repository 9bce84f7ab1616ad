//! Which files, and which parts of a file, are tests, set-up or source.

mod commands;
mod conventions;
mod doubts;
mod files;
mod keyed;
mod make_rules;
mod reach;
mod segments;
mod splitting;
#[cfg(test)]
mod tests;

pub use conventions::{is_accessory, is_dependency_list, is_setup, is_snapshot, is_test};
pub use files::{Parts, Roles};

pub use super::reading::is_code;
