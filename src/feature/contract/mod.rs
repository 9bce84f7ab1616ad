//! The contract: its files, what they must hold, and their lock.

mod formats;
mod imported;
mod lock;
mod numbering;
mod prd;
mod rules;

pub use formats::{Budget, Item, Level, Rubric, Tasks};
pub(super) use imported::{faults as imported_faults, require_room_for, write_imported};
pub use lock::Contract;
pub use numbering::Numbering;
pub(super) use prd::{
    defines_requirement, label as requirement_label, overview_delta, requirements,
};

use super::Feature;

pub const PRD: &str = "prd.md";
pub const VISION: &str = "vision.md";
pub const DESIGN: &str = "tech-design.md";
pub const TASKS: &str = "tasks.json";
pub const RUBRIC: &str = "rubric.json";
pub const CASES: &str = "e2e-cases.json";
const FILES: [&str; 6] = [PRD, VISION, DESIGN, TASKS, RUBRIC, CASES];

/// Contract files that would compete with a summary that the user has yet to confirm.
/// After a replan they are no drafts, and may stay.
pub(super) fn premature_files(feature: &Feature) -> Vec<String> {
    let allowed =
        |file| feature.state.contract.is_some() || (file == PRD && feature.state.prd.is_some());
    let present = FILES.into_iter().filter(|f| !allowed(*f) && feature.place().path(f).exists());
    let describe = |file| {
        let shown = feature.place().shown(file);
        format!("{shown} exists before the user has confirmed: move it out of that folder")
    };
    present.map(describe).collect()
}

impl Feature<'_> {
    /// A file's text, or nothing where it is absent or unreadable.
    pub(super) fn text_of(&self, file: &str) -> String {
        self.place().read(file).ok().flatten().unwrap_or_default()
    }
}
