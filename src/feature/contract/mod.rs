//! The contract: its files, what they must hold, and their lock.

mod draft;
mod formats;
mod imported;
mod label;
mod lock;
pub mod prd;
mod rules;

pub use draft::draft;
pub use formats::{EvidenceKind, Rubric, RubricItem, RubricViewport, Tasks};
pub use imported::{import_prd, imported_fault, imported_numbering, imported_warnings};
pub use lock::{Contract, changes, lock, locked, replan_hint};
