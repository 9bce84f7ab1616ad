//! Writes a bundle from the ledger.

use std::{collections::BTreeMap, io::Write, path::Path};

use super::{
    archive::ArchiveWriter,
    manifest::{CheckSubject, MANIFEST, Manifest, Origin, PackedCheck, TEST_RESULT, TestResult},
};
use crate::{
    evidence::{
        artifacts::ArtifactCheck, clock::timestamp, damage::read_named, envelope, key::Signer,
        ledger::Ledger, receipt::StoredReceipt, stored::StoredFinding,
    },
    model::{Assessment, BlobId, Digest, Error, Result, Review},
};

/// Older runs of a check are packed without their logs and pictures.
const RUNS_WITH_ARTIFACTS: usize = 12;

/// What the work tree and the commit say about the evidence.
pub struct Packing<'a> {
    pub origin: Origin,
    pub assessment: &'a Assessment,
    pub findings: Vec<StoredFinding>,
    pub review: Review,
    pub unchecked: Vec<String>,
    pub config_blob: &'a BlobId,
    pub checks: Vec<CheckSubject>,
}

struct Packer<W: Write> {
    writer: ArchiveWriter<W>,
    files: BTreeMap<String, Digest>,
}

/// Returns the number of receipts packed.
pub fn pack(
    ledger: &mut Ledger,
    signer: &Signer,
    packing: Packing,
    out: impl Write,
) -> Result<usize> {
    let Packing { origin, assessment, findings, review, unchecked, config_blob, checks } = packing;
    let mut packer = Packer { writer: ArchiveWriter::new(out), files: BTreeMap::new() };
    let mut packed = Vec::new();
    for subject in checks {
        let state = ledger.check_state(&subject.name, &subject.content)?;
        let (penalty, interrupted) = (state.penalty(), state.abandoned.is_some());
        packed.push(PackedCheck { subject, receipts: Vec::new(), interrupted, penalty });
    }
    let mut experiments = Vec::new();
    for stored in ledger.newest_first() {
        let stored = stored?;
        if review.experiments.iter().any(|it| it.receipt.id == stored.link.id()) {
            experiments.push(stored.link.clone());
            packer.add_receipt(ledger, stored, true)?;
            continue;
        }
        let is_about = |check: &&mut PackedCheck| {
            stored.receipt.is_about(&check.subject.name, &check.subject.content)
        };
        if let Some(check) = packed.iter_mut().find(is_about) {
            check.receipts.insert(0, stored.link.clone());
            packer.add_receipt(ledger, stored, check.receipts.len() <= RUNS_WITH_ARTIFACTS)?;
        }
    }
    packed.retain(|check| check.interrupted || !check.receipts.is_empty());
    let receipts =
        packed.iter().map(|check| check.receipts.len()).sum::<usize>() + experiments.len();
    let mut manifest = Manifest {
        origin,
        content: assessment.content.clone(),
        checks: packed,
        findings,
        waivers: assessment.waivers.iter().cloned().map(Into::into).collect(),
        review: Some(review),
        experiments,
        unchecked,
        key_source: signer.source,
        files: BTreeMap::new(),
        created: timestamp(),
        harness: env!("CARGO_PKG_VERSION").into(),
    };
    let summary = TestResult::of(assessment, config_blob);
    packer.add(TEST_RESULT, &envelope::seal(signer, manifest.subjects(), &summary))?;
    manifest.files = std::mem::take(&mut packer.files);
    packer.add(MANIFEST, &envelope::seal(signer, manifest.subjects(), &manifest))?;
    packer.writer.finish().map_err(unwritable)?;
    Ok(receipts)
}

impl<W: Write> Packer<W> {
    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.files.insert(name.to_owned(), Digest::of(bytes));
        self.writer.add(name, bytes).map_err(unwritable)
    }

    fn add_receipt(
        &mut self,
        ledger: &Ledger,
        stored: StoredReceipt,
        with_artifacts: bool,
    ) -> Result<()> {
        let (root, path) = (&ledger.root, stored.link.path());
        self.add(&path, &read_named(root, &path, envelope::MAX_BYTES)?)?;
        let run = ledger.verify_run(stored, ArtifactCheck::SizeOfLarge)?;
        let artifacts = run.map(|run| run.artifacts).unwrap_or_default();
        for artifact in
            artifacts.iter().filter(|artifact| with_artifacts || !artifact.is_prunable())
        {
            self.add(&artifact.path, &artifact.read(root)?)?;
        }
        Ok(())
    }
}

fn unwritable(cause: std::io::Error) -> Error {
    let is_too_large = cause.kind() == std::io::ErrorKind::FileTooLarge;
    let error = Error::io("write", Path::new("the bundle"), cause);
    let hint = "spread the checks over several jobs with `verify --only`";
    if is_too_large { error.with_hint(hint) } else { error }
}
