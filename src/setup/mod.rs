//! Sets a project up: its config, the agents that work on it and its CI.

mod agent;
mod agent_files;
mod ci;
pub mod doctor;
mod edits;
mod idle_typecheck;
mod ignore_file;
pub mod ignored_records;
pub mod init;
mod originals;
mod settings;
mod templates;
mod yaml;

pub use agent::Agent;
pub use ci::Ci;
pub use edits::{FileEdit, FileEdits, Overwrite};
