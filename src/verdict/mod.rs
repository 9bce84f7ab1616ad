//! Pure rules: runs, content and config in; verdict and findings out. No I/O and no clock.

mod claim;
mod demand;
mod history;
mod loosened;
mod streak;
mod test_name;
mod thinned;

pub use claim::conclude;
pub use history::{Branch, History, Sample, Suite};
pub use loosened::{loosened, loosened_additions};
pub use streak::{Carried, Tally};
pub use test_name::{is_same_test, source_name};
pub use thinned::thinned;

use crate::model::{CheckReport, Status, Verdict};

pub fn of_check(status: Status, streak: u32, required: u32) -> Verdict {
    match status {
        Status::Fail | Status::Fallback => Verdict::Failed,
        Status::Error => Verdict::Error,
        Status::Void => Verdict::Void,
        Status::Stale => Verdict::Stale,
        Status::Missing => Verdict::Missing,
        Status::Pass if streak >= required => Verdict::Stable,
        Status::Pass | Status::Interrupted => Verdict::Unstable,
    }
}

pub fn of_report(check: &CheckReport) -> Verdict {
    of_check(check.latest.status, check.streak, check.required)
}
