//! Writes a bundle from the ledger.

use std::{collections::BTreeMap, io::Write, path::Path};

use super::{
    archive::Writer,
    manifest::{MANIFEST, Manifest, Origin, Packed, TEST_RESULT, TestResult},
};
use crate::{
    evidence::{
        Ledger, Signer, envelope, expected,
        receipt::{self, Stored},
        timestamp,
    },
    fs,
    model::{Assessment, Error, Result},
};

/// Older runs of a check are packed without their logs and pictures.
const RUNS_WITH_ARTIFACTS: usize = 12;

/// What the work tree and the commit say about the evidence.
pub struct Packing<'a> {
    pub origin: Origin,
    pub assessment: &'a Assessment,
    pub config_blob: &'a str,
    /// Each check's name, the content hash of its files, and their digest as committed.
    pub checks: Vec<(&'a str, String, String)>,
}

struct Packer<W: Write> {
    writer: Writer<W>,
    files: BTreeMap<String, String>,
}

/// Returns the number of receipts packed.
pub fn pack(
    ledger: &mut Ledger,
    signer: &Signer,
    packing: Packing,
    out: impl Write,
) -> Result<usize> {
    let Packing { origin, assessment, config_blob, checks } = packing;
    let mut packer = Packer { writer: Writer::new(out), files: BTreeMap::new() };
    let mut packed = Vec::new();
    for (name, content, committed) in checks {
        let standing = ledger.standing(name, &content)?;
        let penalty = standing.penalty();
        let interrupted = standing.abandoned.is_some();
        packed.push(Packed {
            name: name.into(),
            content,
            committed,
            receipts: Vec::new(),
            interrupted,
            penalty,
        });
    }
    for stored in ledger.newest_first() {
        let stored = stored?;
        let is_about =
            |check: &&mut Packed| stored.receipt.entry.is_about(&check.name, &check.content);
        if let Some(check) = packed.iter_mut().find(is_about) {
            check.receipts.insert(0, stored.link.clone());
            packer.add_receipt(ledger, stored, check.receipts.len() <= RUNS_WITH_ARTIFACTS)?;
        }
    }
    packed.retain(|check| check.interrupted || !check.receipts.is_empty());
    let receipts = packed.iter().map(|check| check.receipts.len()).sum();
    let mut manifest = Manifest {
        origin,
        content: assessment.content.clone(),
        checks: packed,
        findings: assessment.findings.clone(),
        waivers: assessment.waivers.clone(),
        key_source: signer.source.into(),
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
        self.files.insert(name.to_owned(), receipt::hash(bytes));
        self.writer.add(name, bytes).map_err(unwritable)
    }

    fn add_receipt(&mut self, ledger: &Ledger, stored: Stored, with_artifacts: bool) -> Result<()> {
        let (root, path) = (&ledger.root, stored.link.path());
        self.add(
            &path,
            &expected(fs::read_limited(&root.join(&path), envelope::MAX_BYTES), root, &path)?,
        )?;
        let artifacts =
            ledger.load(stored, false)?.map(|loaded| loaded.artifacts).unwrap_or_default();
        for artifact in
            artifacts.iter().filter(|artifact| with_artifacts || !artifact.is_prunable())
        {
            self.add(&artifact.path, &artifact.read(root)?)?;
        }
        Ok(())
    }
}

fn unwritable(cause: std::io::Error) -> Error {
    let error = Error::io("write", Path::new("the bundle"), &cause);
    match cause.kind() {
        std::io::ErrorKind::FileTooLarge => Error {
            hint: "spread the checks over several jobs with `verify --only`".into(),
            ..error
        },
        _ => error,
    }
}
