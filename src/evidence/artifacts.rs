//! The files beside a receipt: stored, hashed and checked.

use std::{
    io::{self, BufRead, BufReader},
    path::Path,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::damage::{changed_after_signing, missing_is_damage, read_named};
use crate::{
    model::{
        ArtifactFile, ArtifactRole, Details, Digest, IoContext, Result, paths::RUNS_DIR, text,
    },
    sys::fs,
};

const SMALL_BYTES: u64 = 256 * 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Artifact {
    pub role: ArtifactRole,
    /// The path starts at the root.
    pub path: String,
    pub bytes: u64,
    pub blake3: Digest,
    pub sha256: String,
}

/// How closely artifacts are compared with their receipt.
#[derive(Clone, Copy, PartialEq)]
pub enum ArtifactCheck {
    Hash,
    /// A large one counts by its size, which will do for a run that no verdict rests on.
    SizeOfLarge,
}

/// Makes a new folder for one run's artifacts, and returns its path from the root.
pub fn create_folder(root: &Path, check: &str) -> Result<String> {
    let now = jiff::Timestamp::now();
    let day = format!("{RUNS_DIR}/{}", now.strftime("%Y-%m-%d"));
    let parent = root.join(&day);
    fs::create_folders(&parent).at("create", &parent)?;
    let prefix = format!("{}-{}-", now.strftime("%H%M%S"), text::file_stem(check));
    let folder = tempfile::Builder::new().prefix(&prefix).rand_bytes(4).tempdir_in(&parent);
    let folder = folder.at("write to", &parent)?.keep();
    Ok(format!("{day}/{}", folder.file_name().unwrap_or_default().to_string_lossy()))
}

/// Adds the details and the test names to a run's files, and makes them all durable.
pub(super) fn store(
    root: &Path,
    folder: &str,
    mut files: Vec<ArtifactFile>,
    details: &mut Details,
) -> Result<Vec<Artifact>> {
    let folder = root.join(folder);
    let passed = std::mem::take(&mut details.names.passed);
    if *details != Details::default() {
        files.push(write_json(&folder, ArtifactRole::Details, details)?);
    }
    if !passed.is_empty() {
        files.push(write_json(&folder, ArtifactRole::Tests, &passed)?);
    }
    let artifacts = files.iter().map(|file| describe(root, file).at("store", &file.path));
    let artifacts = artifacts.collect::<Result<_>>()?;
    if !files.is_empty() {
        folder.ancestors().take(2).try_for_each(|it| fs::sync_folder(it).at("sync", it))?;
    }
    Ok(artifacts)
}

/// Formatters would rewrite a `.json` file, and leave `.jsonl` alone.
fn write_json(folder: &Path, role: ArtifactRole, value: &impl Serialize) -> Result<ArtifactFile> {
    let path = folder.join(format!("{role}.jsonl"));
    let bytes = serde_json::to_vec(value).map_err(io::Error::other);
    bytes.and_then(|bytes| std::fs::write(&path, bytes)).at("write", &path)?;
    Ok(ArtifactFile { role, path })
}

fn describe(root: &Path, produced: &ArtifactFile) -> io::Result<Artifact> {
    let file = fs::open_regular(&produced.path)?;
    let (mut blake3, mut sha256) = (blake3::Hasher::new(), Sha256::new());
    let mut reader = BufReader::with_capacity(1 << 16, &file);
    while let piece @ [_, ..] = reader.fill_buf()? {
        blake3.update(piece);
        sha256.update(piece);
        let length = piece.len();
        reader.consume(length);
    }
    fs::sync(&file)?;
    let path = produced.path.strip_prefix(root).unwrap_or(&produced.path);
    Ok(Artifact {
        role: produced.role.clone(),
        path: path.to_string_lossy().into_owned(),
        bytes: blake3.count(),
        blake3: Digest(blake3.finalize().to_string()),
        sha256: hex::encode(sha256.finalize()),
    })
}

impl Artifact {
    /// The ledger's index is rebuilt from the details, so they stay.
    pub fn is_prunable(&self) -> bool {
        self.role != ArtifactRole::Details
    }

    /// Fails as damage unless the file is as it was signed.
    pub fn check(&self, root: &Path, check: ArtifactCheck) -> Result<()> {
        let by_size = check == ArtifactCheck::SizeOfLarge && self.bytes > SMALL_BYTES;
        let holds = || {
            let file = fs::open_regular(&root.join(&self.path))?;
            let hash = || io::Result::Ok(blake3::Hasher::new().update_reader(&file)?.finalize());
            Ok(file.metadata()?.len() == self.bytes
                && (by_size || *hash()?.to_hex() == *self.blake3))
        };
        let holds = missing_is_damage(holds(), root, &self.path)?;
        if holds { Ok(()) } else { Err(changed_after_signing(&self.path)) }
    }

    /// Gives its bytes, if they are still the signed ones.
    pub fn read(&self, root: &Path) -> Result<Vec<u8>> {
        let bytes = read_named(root, &self.path, self.bytes)?;
        if Digest::of(&bytes) == self.blake3 {
            Ok(bytes)
        } else {
            Err(changed_after_signing(&self.path))
        }
    }
}
