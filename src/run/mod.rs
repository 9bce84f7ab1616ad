//! Runs the checks in rounds, and records each run.

pub mod failing;
mod opening;
mod options;
mod paused;
mod probe;
mod progress;
mod run_recorder;
mod scheduler;
mod tenancy;
mod until_stable;
mod void;

pub use opening::context;
pub use options::RunOptions;
pub use probe::probe;
pub use progress::{Listener, Progress, Step};
pub use run_recorder::starts;
pub use until_stable::{RunsEnded, until_stable};
