//! A project as every command finds it: its config, its checkout and its state folder.

mod env_files;
mod litter;
mod open;
mod secrets;
mod selection;
mod state;

pub use env_files::declared_variables;
pub use litter::clear_litter;
pub use open::Project;
pub use secrets::secrets_around;
pub use selection::{SelectedCheck, Selection, require_check};
pub use state::{LOCK_WAIT, StateFolder};
