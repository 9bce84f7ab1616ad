//! Runs a gate in a scratch copy that mixes the base with the present content.

mod base_trial;
mod bench;
mod controls;
mod mixture;
mod plan;
mod protocol;
mod session;

pub use base_trial::BaseShowing;
pub use plan::{Plan, Wanted};
pub(super) use plan::{Recorded, plan};
pub use session::Laboratory;
