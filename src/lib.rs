//! The inside of the `harness` binary. The command line, its JSON and its files are the interface;
//! no Rust item here is.

mod checks;
mod cli;
mod config;
mod done;
mod evidence;
mod feature;
mod fs;
mod host;
mod model;
mod process;
mod redact;
mod report;
mod verdict;
mod verify;
mod worktree;

#[doc(hidden)]
pub use cli::main;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use {
    checks::gate::fuzz::{fuzz_console, fuzz_junit},
    config::fuzz::fuzz_config,
    evidence::{bundle::fuzz_bundle, fuzz::fuzz_receipt},
};
