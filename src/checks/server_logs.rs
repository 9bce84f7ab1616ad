//! Keeps what a check's servers printed with that check.

use std::path::Path;

use super::{failure, output};
use crate::{
    model::{ArtifactFile, ArtifactRole, IoContext, Measurements, Result, text},
    redact::Redactor,
};

/// Writes each server's log as an artifact, and gives their last lines.
pub fn keep(
    logs: Vec<(&str, String)>,
    redactor: &Redactor,
    artifacts: &Path,
    measured: &mut Measurements,
) -> Result<String> {
    let mut last_lines = String::new();
    for (number, (name, log)) in (1..).zip(logs).filter(|(_, (_, log))| !log.is_empty()) {
        let path = artifacts.join(format!("server-{number}-{}.log", text::file_stem(name)));
        let log = redactor.with_credentials_in(&log).text(&log);
        std::fs::write(&path, &log).at("write", &path)?;
        measured.artifacts.push(ArtifactFile { role: ArtifactRole::Log, path });
        let lines = failure::quote(&output::last_lines(&log));
        last_lines += format!("\nserver \"{name}\":\n{lines}").trim_end();
    }
    Ok(last_lines)
}
