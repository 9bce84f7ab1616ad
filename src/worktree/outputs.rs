//! The reports and bundles that harness wrote. They describe the content, so they can't be part of
//! it. They are known by their bytes and not their names, so no edit can hide behind one.

use std::{collections::HashSet, fs::OpenOptions, io::Write, path::Path};

use super::snapshot::FileEntry;
use crate::{
    model::{IoContext, Result, paths::OUTPUTS_FILE},
    sys::{fs, stat::FileKind},
};

const MAX_BYTES: u64 = 256 << 20;

/// Adds a line to the list of their hashes. The evidence folder must exist.
pub fn note_output(root: &Path, hash: blake3::Hash) -> Result<()> {
    if Outputs::of(root).0.contains(hash.as_bytes()) {
        return Ok(());
    }
    let path = root.join(OUTPUTS_FILE);
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(format!("{hash}\n").as_bytes())).at("write", &path)
}

/// The hashes of one project's reports and bundles.
pub(super) struct Outputs(HashSet<[u8; 32]>);

impl Outputs {
    pub fn of(root: &Path) -> Self {
        let lines = fs::read_limited(&root.join(OUTPUTS_FILE), MAX_BYTES).unwrap_or_default();
        let hashes =
            lines.split(|&byte| byte == b'\n').filter_map(|line| blake3::Hash::from_hex(line).ok());
        Self(hashes.map(Into::into).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn includes(&self, entry: &FileEntry) -> bool {
        entry.stat.kind == FileKind::File && self.0.contains(&entry.hashes.content)
    }
}
