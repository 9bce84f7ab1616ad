//! What the text of a file says: its tests, its suppressions, and its dependencies.

mod declared;
mod dependencies;
mod language;
mod masking;
pub mod references;
pub mod rust_items;
mod suppressions;
#[cfg(test)]
mod tests;

pub use declared::{declared_tests, test_lines};
pub use dependencies::dependency_disagreements;
pub use language::{Language, is_code, is_import, without_layout};
pub use masking::Masked;
pub use suppressions::suppression;
