//! Receipts, signing and the ledger.

pub mod artifacts;
pub mod audit;
pub mod bundle;
mod chain;
mod clock;
mod damage;
pub mod done;
pub mod envelope;
pub mod failure_log;
mod folder;
#[cfg(fuzzing)]
pub mod fuzz;
pub mod history;
mod index;
mod key;
mod keyring;
mod ledger;
pub mod packed_names;
pub mod prune;
pub mod receipt;
mod recorder;
pub mod reset;
pub mod stored;
mod unsigned;
mod verified_run;

pub use artifacts::ArtifactCheck;
pub use clock::{order_after, timestamp, today};
pub use damage::{collect_damage, damage};
pub use folder::{WriteLock, create_folder};
pub use key::PublicKey;
pub use keyring::{KeyOptions, Keyring};
pub use ledger::Ledger;
pub use recorder::{FinishedRun, Recorder};
pub use verified_run::VerifiedRun;
