//! Runs one check and returns an observation. Nothing here knows of streaks, receipts or git.
//!
//! A check that could not run is an observation with the outcome `Error`. `Err` is kept for a
//! signal and for a failure to write artifacts.

mod addresses;
mod attempt;
mod browser;
mod context;
mod dispatch;
mod failure;
pub mod gate;
mod gate_series;
mod http;
mod output;
pub mod page;
mod request;
mod sandboxed;
mod server;
mod server_logs;
mod session;
mod site;
mod variables;

pub use browser::{find_browsers, try_browser};
pub use context::{Context, Echo};
pub use dispatch::{Checks, Job};
pub use gate_series::GateSeries;
