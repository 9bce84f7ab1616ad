//! Receipts, signing and the ledger.

pub mod envelope;
mod key;
mod keyring;

pub use key::{PublicKey, Signer};
pub use keyring::{KeyOptions, Keyring};

use std::path::{Path, PathBuf};

use crate::model::{EVIDENCE_DIR, Result};

/// Makes the evidence folder, which ignores itself in git.
pub fn create_folder(root: &Path) -> Result<PathBuf> {
    let folder = root.join(EVIDENCE_DIR);
    let ignore = folder.join(".gitignore");
    if !std::fs::read(&ignore).is_ok_and(|bytes| bytes == b"*\n") {
        crate::fs::write_atomic(&ignore, b"*\n")?;
    }
    Ok(folder)
}
