//! What the hooks remember of one agent's session between calls.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{
    evidence, fs,
    model::{EVIDENCE_DIR, IoContext, Result},
};

const FOLDER: &str = "cache/turns";
const MAX_BYTES: u64 = 4096;
const FORGOTTEN_AFTER: Duration = Duration::from_secs(14 * 24 * 3600);

/// A cache: one that can't be read is a session not seen before.
#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    /// The content when the turn began, or when the one before it ended.
    pub began_on: Option<String>,
    /// Stops in a row that found the changes unverified.
    pub refusals: u32,
}

impl Turn {
    pub fn fresh(content: &str) -> Self {
        Self { began_on: Some(content.to_owned()), refusals: 0 }
    }

    pub fn load(root: &Path, session: &str) -> Self {
        let bytes = fs::read_limited(&path(root, session), MAX_BYTES).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save(&self, root: &Path, session: &str) -> Result<()> {
        let folder = evidence::create_folder(root)?.join(FOLDER);
        let path = path(root, session);
        if !path.exists() {
            forget_old(&folder);
        }
        fs::write_cache(&path, &serde_json::to_vec(self).unwrap_or_default()).at("write", &path)
    }
}

fn path(root: &Path, session: &str) -> PathBuf {
    root.join(EVIDENCE_DIR).join(FOLDER).join(&blake3::hash(session.as_bytes()).to_hex()[..32])
}

fn forget_old(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|stat| stat.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > FORGOTTEN_AFTER)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}
