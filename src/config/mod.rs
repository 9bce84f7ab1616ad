//! `harness.toml`: its typed form, where it is found, and its errors.

mod address;
mod binding;
mod check;
mod declaration;
pub mod env_file;
mod fault;
mod feature;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gate;
mod globs;
mod macros;
mod page;
mod parse;
mod probe;
mod proof;
mod quarantine;
mod request;
mod server;
mod step;
mod top_level;
mod unknown_name;
mod validate;
mod values;
mod viewport;
mod web;

pub use address::{is_http, parse_address, with_port};
pub use binding::binding;
pub use check::Check;
pub use feature::ClarifyMode;
pub use gate::Gate;
pub use globs::Globs;
pub use page::Page;
pub use parse::{find_root, read};
pub use probe::{Probe, describe};
pub use proof::Proof;
pub use quarantine::with_quarantine;
pub use request::Request;
pub use server::Server;
pub use step::{Step, StepAction};
pub use top_level::Config;
pub use unknown_name::{UnknownName, in_plain_words, unknown_name};
pub use values::Timeout;
pub use viewport::Viewport;
