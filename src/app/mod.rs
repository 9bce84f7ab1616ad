//! One function for each use case: a typed request in, a typed reply out. The replies are the JSON.

pub mod audit;
pub mod baseline;
pub mod bundle;
pub mod check_claim;
pub mod done;
mod done_record;
pub mod excuse;
pub mod feature;
pub mod flaky;
pub mod hook;
pub mod key;
mod known_failures;
pub mod output;
pub mod probe;
pub mod prune;
pub mod quarantine;
pub mod receipts;
pub mod reply;
mod runtime;
pub mod session;
pub mod setup;
mod unseen;
pub mod verdict;
pub mod verify;
