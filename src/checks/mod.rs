//! Runs one check and returns an observation. Nothing here knows of streaks, receipts or git.
//!
//! A check that could not run is an observation with status `error`. `Err` is kept for a signal
//! and for a failure to write artifacts.

mod browser;
pub mod gate;
mod http;
mod output;
pub mod page;
mod refusal;
mod request;
mod server;
mod site;
mod variables;
mod web;

use std::{path::PathBuf, sync::Arc};

pub use browser::find_browser;
pub use web::{Web, WebJob};

use crate::{process::Interrupt, redact::Redactor};

/// Takes masked output, a line or more at a time, for `--verbose`.
pub type Echo = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub struct Context {
    pub root: PathBuf,
    pub redactor: Redactor,
    pub interrupt: Interrupt,
    pub echo: Option<Echo>,
}
