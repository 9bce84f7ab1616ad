//! The files beside a receipt: stored, hashed and checked.

use std::{
    io::{self, BufRead, BufReader},
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::{
    damage, expected,
    receipt::{self, Artifact, Run},
};
use crate::{
    fs,
    model::{Details, EVIDENCE_DIR, IoContext, Observation, Produced, Result, role, text},
};

/// Makes a new folder for one run's artifacts, and returns its path from the root.
pub fn create_folder(root: &Path, check: &str) -> Result<String> {
    let now = jiff::Timestamp::now();
    let day = format!("{EVIDENCE_DIR}/runs/{}", now.strftime("%Y-%m-%d"));
    let parent = root.join(&day);
    fs::create_folders(&parent).at("create", &parent)?;
    let prefix = format!("{}-{}-", now.strftime("%H%M%S"), text::file_stem(check));
    let folder = tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(4)
        .tempdir_in(&parent)
        .at("write to", &parent)?
        .keep();
    Ok(format!("{day}/{}", folder.file_name().unwrap_or_default().to_string_lossy()))
}

/// Adds the observation's details and test names to its files, and makes them all durable.
pub(super) fn store(root: &Path, folder: &str, observation: &Observation) -> Result<Vec<Artifact>> {
    let folder = root.join(folder);
    let mut files = observation.artifacts.clone();
    let mut details = observation.details.clone();
    let passed = std::mem::take(&mut details.names.passed);
    if details != Details::default() {
        files.push(write_json(&folder, role::DETAILS, &details)?);
    }
    if !passed.is_empty() {
        files.push(write_json(&folder, role::TESTS, &passed)?);
    }
    let artifacts = files
        .iter()
        .map(|file| describe(root, file).at("store", &file.path))
        .collect::<Result<_>>()?;
    if !files.is_empty() {
        folder
            .ancestors()
            .take(2)
            .try_for_each(|folder| fs::sync_folder(folder).at("sync", folder))?;
    }
    Ok(artifacts)
}

/// Formatters would rewrite a `.json` file, and leave `.jsonl` alone.
fn write_json(folder: &Path, role: &'static str, value: &impl Serialize) -> Result<Produced> {
    let path = folder.join(format!("{role}.jsonl"));
    let bytes = serde_json::to_vec(value).map_err(io::Error::other);
    bytes.and_then(|bytes| std::fs::write(&path, bytes)).at("write", &path)?;
    Ok(Produced { role, path })
}

fn describe(root: &Path, produced: &Produced) -> io::Result<Artifact> {
    let file = fs::open_regular(&produced.path)?;
    let (mut blake3, mut sha256) = (blake3::Hasher::new(), Sha256::new());
    let mut reader = BufReader::with_capacity(1 << 16, &file);
    while let piece @ [_, ..] = reader.fill_buf()? {
        blake3.update(piece);
        sha256.update(piece);
        let length = piece.len();
        reader.consume(length);
    }
    file.sync_all()?;
    Ok(Artifact {
        role: produced.role.to_owned(),
        path: produced
            .path
            .strip_prefix(root)
            .unwrap_or(&produced.path)
            .to_string_lossy()
            .into_owned(),
        bytes: blake3.count(),
        blake3: blake3.finalize().to_string(),
        sha256: hex::encode(sha256.finalize()),
    })
}

impl Artifact {
    /// The ledger's index is rebuilt from the details, so they stay.
    pub fn is_prunable(&self) -> bool {
        self.role != role::DETAILS
    }

    /// Fails as damage unless the file is there with its size and, if `whole`, its hash.
    pub fn check(&self, root: &Path, whole: bool) -> Result<()> {
        let holds = || {
            let file = fs::open_regular(&root.join(&self.path))?;
            Ok(file.metadata()?.len() == self.bytes
                && (!whole
                    || blake3::Hasher::new().update_reader(file)?.finalize().to_string()
                        == self.blake3))
        };
        if expected(holds(), root, &self.path)? { Ok(()) } else { Err(self.changed()) }
    }

    /// Its bytes, if they are still the signed ones.
    pub fn read(&self, root: &Path) -> Result<Vec<u8>> {
        let bytes =
            expected(fs::read_limited(&root.join(&self.path), self.bytes), root, &self.path)?;
        if receipt::hash(&bytes) == self.blake3 { Ok(bytes) } else { Err(self.changed()) }
    }

    fn changed(&self) -> crate::model::Error {
        damage(format!("{} was changed after it was signed", self.path))
    }
}

impl Run {
    pub fn details(&self, root: &Path) -> Result<Details> {
        Ok(self.read_json(root, role::DETAILS)?.unwrap_or_default())
    }

    /// `None` where the run named none, or they have been pruned.
    pub fn passed_tests(&self, root: &Path) -> Option<Vec<String>> {
        self.read_json(root, role::TESTS).ok().flatten()
    }

    pub(super) fn prunable_bytes(&self) -> u64 {
        self.artifacts
            .iter()
            .filter(|artifact| artifact.is_prunable())
            .map(|artifact| artifact.bytes)
            .sum()
    }

    fn read_json<T: DeserializeOwned>(&self, root: &Path, role: &str) -> Result<Option<T>> {
        let parse = |artifact: &Artifact| {
            serde_json::from_slice(&artifact.read(root)?)
                .map_err(|cause| damage(format!("{} can't be read: {cause}", artifact.path)))
        };
        self.artifacts.iter().find(|artifact| artifact.role == role).map(parse).transpose()
    }
}
