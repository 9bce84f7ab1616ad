//! Checks a bundle: its signatures, and that it holds exactly the files that were signed.

use std::{collections::BTreeMap, io::Read};

use super::{
    archive::{self, ArchiveFile},
    manifest::{MANIFEST, Manifest, PackedCheck},
};
use crate::{
    evidence::{
        envelope::{self, Predicate},
        key::PublicKey,
        receipt::{Link, Receipt, ReceiptEntry, Run},
        verified_run::VerifiedRun,
    },
    model::{ArtifactRole, Details, Digest, TreeDigest},
};

pub type Trusts<'a> = &'a dyn Fn(&PublicKey) -> bool;

pub struct Bundle {
    pub manifest: Manifest,
    pub lines: Vec<CheckEvidence>,
    /// The pictures of each check's latest run.
    pub pictures: BTreeMap<Digest, Vec<u8>>,
}

/// What one ledger saw of one check on one content.
pub struct CheckEvidence {
    pub check: String,
    pub committed: TreeDigest,
    pub own: Option<TreeDigest>,
    pub(super) links: Vec<Link>,
    pub(super) events: Vec<RunOrExcuse>,
    pub(super) interrupted: bool,
    pub(super) penalty: u32,
}

pub(super) enum RunOrExcuse {
    Run(Box<VerifiedRun>),
    Excuse(String),
}

struct BundleFiles<'a> {
    files: BTreeMap<String, ArchiveFile>,
    trusts: Trusts<'a>,
}

/// The error finishes the sentence "FILE …".
pub fn open(source: impl Read, trusts: Trusts) -> Result<Bundle, String> {
    let files =
        archive::read(source).map_err(|cause| format!("is not a readable bundle: {cause}"))?;
    let mut contents = BundleFiles { files, trusts };
    let manifest: Manifest = contents.signed(MANIFEST)?;
    contents.files.remove(MANIFEST);
    if let Some(extra) = contents.files.keys().find(|name| !manifest.files.contains_key(*name)) {
        return Err(format!("holds {extra}, which was added after it was signed"));
    }
    manifest.files.iter().try_for_each(|(name, hash)| contents.require(name, hash))?;
    for link in &manifest.experiments {
        contents.require(&link.path(), &link.hash)?;
        let receipt: Receipt = contents.signed(&link.path())?;
        receipt.any_run().map(|run| contents.load(link, run.clone())).transpose()?;
    }
    let lines: Vec<CheckEvidence> =
        manifest.checks.iter().map(|packed| contents.line(packed)).collect::<Result<_, _>>()?;
    let latest = lines.iter().filter_map(|line| line.runs().last());
    let pictures =
        latest.flat_map(|run| &run.artifacts).filter(|artifact| artifact.path.ends_with(".png"));
    let pictures = pictures
        .filter_map(|picture| {
            Some((picture.blake3.clone(), contents.files.remove(&picture.path)?.bytes?))
        })
        .collect();
    Ok(Bundle { manifest, lines, pictures })
}

impl CheckEvidence {
    pub(super) fn runs(&self) -> impl Iterator<Item = &VerifiedRun> {
        self.events.iter().filter_map(|event| match event {
            RunOrExcuse::Run(run) => Some(&**run),
            RunOrExcuse::Excuse(_) => None,
        })
    }
}

impl BundleFiles<'_> {
    fn require(&self, name: &str, hash: &Digest) -> Result<(), String> {
        match self.files.get(name) {
            None => Err(format!("lacks {name}")),
            Some(file) if file.blake3 != **hash => {
                Err(format!("holds {name}, which was changed after it was signed"))
            }
            Some(_) => Ok(()),
        }
    }

    fn bytes(&self, name: &str) -> Result<&[u8], String> {
        let file = self.files.get(name).ok_or_else(|| format!("lacks {name}"))?;
        file.bytes.as_deref().ok_or_else(|| format!("holds {name}, which is too large to read"))
    }

    fn signed<P: Predicate>(&self, name: &str) -> Result<P, String> {
        let signed = envelope::open::<P>(self.bytes(name)?)
            .map_err(|cause| format!("holds {name}, which {cause}"))?;
        if !(self.trusts)(&signed.signer) {
            return Err(format!("is signed by key {}, which no --key names", signed.signer.id()));
        }
        Ok(signed.predicate)
    }

    fn line(&self, packed: &PackedCheck) -> Result<CheckEvidence, String> {
        let event = |link: &Link| {
            self.require(&link.path(), &link.hash)?;
            let receipt: Receipt = self.signed(&link.path())?;
            let is_about = receipt.is_about(&packed.subject.name, &packed.subject.content);
            match receipt.entry {
                _ if !is_about => None,
                ReceiptEntry::Run(run) => Some(RunOrExcuse::Run(Box::new(self.load(link, *run)?))),
                ReceiptEntry::Excuse(excuse) => Some(RunOrExcuse::Excuse(excuse.reason)),
                _ => None,
            }
            .ok_or_else(|| {
                format!("holds {}, which is about another check or content", link.path())
            })
        };
        Ok(CheckEvidence {
            check: packed.subject.name.clone(),
            committed: packed.subject.committed.clone(),
            own: packed.subject.own.clone(),
            links: packed.receipts.clone(),
            events: packed.receipts.iter().map(event).collect::<Result<_, _>>()?,
            interrupted: packed.interrupted,
            penalty: packed.penalty,
        })
    }

    /// Artifacts of old or pruned runs are not packed, but the details always are.
    fn load(&self, link: &Link, run: Run) -> Result<VerifiedRun, String> {
        let mut artifacts = run.artifacts.clone();
        artifacts
            .retain(|artifact| !artifact.is_prunable() || self.files.contains_key(&artifact.path));
        artifacts.iter().try_for_each(|artifact| self.require(&artifact.path, &artifact.blake3))?;
        let details = artifacts.iter().find(|artifact| artifact.role == ArtifactRole::Details);
        let details = details.and_then(|artifact| {
            serde_json::from_slice::<Details>(self.bytes(&artifact.path).ok()?).ok()
        });
        Ok(VerifiedRun { link: link.clone(), run, details: details.unwrap_or_default(), artifacts })
    }
}

/// Whether it has the form of a bundle, whoever signed it.
pub fn has_manifest(source: impl Read) -> bool {
    archive::read(source).is_ok_and(|files| files.contains_key(MANIFEST))
}
