//! The inside of the `harness` binary. The command line, its JSON and its files are the interface;
//! no Rust item here is.

mod app;
mod change;
mod checks;
mod cli;
mod config;
mod evidence;
mod feature;
mod model;
mod project;
mod redact;
mod render;
mod rules;
mod run;
mod setup;
mod sys;
mod worktree;

#[doc(hidden)]
pub use cli::main;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use {
    checks::gate::fuzz::{fuzz_console, fuzz_coverage, fuzz_junit},
    config::fuzz::{fuzz_config, fuzz_env_file, fuzz_steps},
    evidence::{bundle::fuzz_bundle, fuzz::fuzz_receipt},
    rules::claims::fuzz::fuzz_claims,
};
