//! Runs the checks in rounds, and judges the evidence for the present content.

mod approve;
mod assess;
mod baseline;
pub mod bundles;
mod event;
mod excuse;
mod failing;
mod flaky;
mod project;
mod prune;
mod record;
mod round;
mod rounds;
mod target;
mod void;
mod weakened;

pub use approve::approve;
pub use assess::{Judged, status};
pub use event::{Event, Listener};
pub use excuse::excuse;
pub use flaky::flaky;
pub use project::{LOCK_WAIT, Project, lock};
pub use prune::prune;
pub use rounds::{Options, run};
pub use target::Question;
