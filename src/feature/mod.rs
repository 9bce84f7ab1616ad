//! The feature workflow: clarify, lock a contract, implement, evaluate, and sync the overview.
//!
//! `event` is what is stored, `state` is the pure fold over it, and `store` joins the two on disk as
//! a [`Feature`]. The steps are functions above those, which check a rule and record an event.

mod audit;
mod catalog;
pub mod claims;
mod clarification;
pub mod clarify;
pub mod contract;
pub mod damage;
mod derived;
mod dir;
pub mod evaluation;
pub mod event;
mod files;
mod free_text;
pub mod json;
pub mod lifecycle;
mod log;
mod markdown;
mod merged;
pub mod next;
pub mod overview;
pub mod packet;
mod refusal;
#[cfg(test)]
mod schemas;
mod state;
mod store;
mod summary;
mod words;

pub use audit::audit;
pub use files::InputFile;
pub use next::{Role, StepCause};
pub use state::{Phase, Stamped};
pub use store::Feature;
