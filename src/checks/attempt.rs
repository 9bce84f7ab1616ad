//! What a page or a request gave, before its servers have their say in the outcome.

use std::path::Path;

use super::{failure::Failure, session::Storage};
use crate::{
    model::{ArtifactFile, ArtifactRole, IoContext, Measurements, Result},
    redact::Redactor,
};

pub struct Attempt {
    pub result: Result<(), Failure>,
    pub measured: Measurements,
    /// This one also knows the secrets that the check used or was sent.
    pub redactor: Redactor,
    /// What it ended with, if it takes part in a session.
    pub session: Option<Storage>,
}

impl Attempt {
    pub fn new(result: Result<(), Failure>, redactor: Redactor) -> Self {
        Self { result, measured: Measurements::default(), redactor, session: None }
    }

    /// Writes a file, and lists it among the artifacts.
    pub fn keep(&mut self, role: ArtifactRole, path: &Path, bytes: &[u8]) -> Result<()> {
        std::fs::write(path, bytes).at("write", path)?;
        self.measured.artifacts.push(ArtifactFile { role, path: path.into() });
        Ok(())
    }
}
