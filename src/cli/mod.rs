//! The command line: arguments in, one call to `app`, printing out.

mod commands;
mod debug_log;
mod dispatch;
mod entry;
mod exit;
mod feature;
mod help;
mod hook;
mod input;
mod output;
mod probe;
mod progress;
mod reports;
mod schema;
#[cfg(test)]
mod tests;

pub use entry::main;
