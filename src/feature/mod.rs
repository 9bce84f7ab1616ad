//! The feature workflow: clarify, lock a contract, implement, evaluate, and sync the overview.

mod audit;
mod catalog;
mod claims;
mod clarify;
mod contract;
mod damage;
mod evaluation;
mod event;
mod json;
mod lifecycle;
mod log;
mod markdown;
mod next;
mod overview;
mod packet;
mod place;
mod refusal;
mod report;
#[cfg(test)]
mod schemas;
mod state;
mod store;
mod words;

pub use audit::audit;
pub use catalog::names;
pub use claims::owner_of;
pub use clarify::RoundView;
pub use contract::Numbering;
pub use event::{ImportedPrd, ScoredItem};
pub use next::{Role, Step};
pub use overview::{Overview, Synced};
pub use report::{EvaluationView, Report};
pub use state::Phase;
pub use store::Feature;
