//! Receipts, signing and the ledger.

pub mod artifacts;
pub mod audit;
pub mod bundle;
mod chain;
pub mod done;
pub mod envelope;
pub mod failure_log;
#[cfg(fuzzing)]
pub mod fuzz;
mod index;
mod key;
mod keyring;
mod ledger;
mod loaded;
mod prune;
pub mod receipt;
mod recorder;

pub use key::{PublicKey, Signer};
pub use keyring::{KeyOptions, Keyring};
pub use ledger::{Ledger, Standing};
pub use loaded::Loaded;
pub use prune::{PruneRule, Pruned};
pub use recorder::{Finished, Recorder, WriteLock};

use std::path::{Path, PathBuf};

use crate::model::{EVIDENCE_DIR, Error, IoContext, Result};

/// Makes the evidence folder, which ignores itself in git.
pub fn create_folder(root: &Path) -> Result<PathBuf> {
    let folder = root.join(EVIDENCE_DIR);
    let ignore = folder.join(".gitignore");
    if !std::fs::read(&ignore).is_ok_and(|bytes| bytes == b"*\n") {
        crate::fs::write_atomic(&ignore, b"*\n")?;
    }
    Ok(folder)
}

const UNTRUSTED: &str = "untrusted";

/// Evidence that is not what was signed, as opposed to evidence that could not be read.
pub fn damage(problem: impl Into<String>) -> Error {
    let hint = "`harness audit` lists all damage. Restore the files, or start anew with: harness audit --reset";
    Error::refused(UNTRUSTED, problem, hint)
}

/// Adds damage to `problems`, and passes any other error on.
pub fn tolerate<T>(result: Result<T>, problems: &mut Vec<String>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == UNTRUSTED => {
            if !problems.iter().rev().take(64).any(|known| *known == error.message) {
                problems.push(error.message);
            }
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// For a file that a signed record names: its absence, or another kind of file, is damage.
fn expected<T>(result: std::io::Result<T>, root: &Path, path: &str) -> Result<T> {
    match result {
        Err(cause) if crate::fs::is_absent(&cause) => Err(damage(format!("{path} was deleted"))),
        Err(cause) if cause.raw_os_error().is_none() => {
            Err(damage(format!("{path} was replaced: {cause}")))
        }
        other => other.at("read", &root.join(path)),
    }
}

/// RFC 3339 in UTC, to the millisecond.
pub fn timestamp() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// Microseconds since 1970, but always past `previous`, so a clock that jumps back reorders nothing.
pub fn order_after(previous: u64) -> u64 {
    (jiff::Timestamp::now().as_microsecond().max(0) as u64).max(previous.saturating_add(1))
}
