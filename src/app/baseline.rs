//! Makes a page's latest good pictures its baselines.

use std::path::Path;

use serde::Serialize;

use super::session::Session;
use crate::{
    config::Check,
    evidence::artifacts::Artifact,
    model::{
        Action, ArtifactRole, ErrorCode, Invocation, IoContext, Next, ReceiptRef, Result, paths,
    },
    project::require_check,
    sys::fs,
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ApproveReply {
    pub check: String,
    /// The files that were written, from the root.
    pub baselines: Vec<String>,
    /// The receipt of the run that took the pictures.
    pub receipt: ReceiptRef,
    pub next: Next,
    /// A later run gave no good picture.
    #[serde(skip)]
    pub is_superseded: bool,
    #[serde(skip)]
    pub is_compared: bool,
}

pub fn approve(session: &Session, check: String) -> Result<ApproveReply> {
    let project = session.project()?;
    let Check::Page(page) = require_check(&project.config, &check)? else {
        let message = format!("\"{check}\" is not a page, so it has no picture");
        return Err(ErrorCode::NotAPage.error(message, "name a [[page]]"));
    };
    let ledger = project.state.ledger()?;
    ledger.ensure_undamaged()?;
    let mut is_superseded = false;
    for stored in ledger.newest_first() {
        let stored = stored?;
        let Some(run) = stored.receipt.run().filter(|run| run.start.check.name == check) else {
            continue;
        };
        let pictures: Vec<_> = run
            .artifacts
            .iter()
            .filter(|artifact| artifact.role == ArtifactRole::Screenshot)
            .collect();
        if pictures.is_empty() {
            is_superseded = true;
            continue;
        }
        if pictures.iter().any(|picture| !project.root.join(&picture.path).exists()) {
            break;
        }
        let baselines = store(&project.root, &check, &pictures)?;
        let (receipt, next) = (stored.link.reference(), Next::verify(Action::Verify, &[]));
        return Ok(ApproveReply {
            check,
            baselines,
            receipt,
            next,
            is_superseded,
            is_compared: page.baseline,
        });
    }
    let capture = Invocation::of("verify").option("--only", &check);
    let message =
        format!("there is no good picture of \"{check}\"; a rejected one can't become a baseline");
    Err(ErrorCode::NoCapture.error(message, format!("capture it first: {capture}")))
}

/// Also removes the pictures of viewports and steps that the page no longer has.
fn store(root: &Path, name: &str, artifacts: &[&Artifact]) -> Result<Vec<String>> {
    let read = artifacts
        .iter()
        .map(|it| Ok((it.path.rsplit('/').next().unwrap_or_default(), it.read(root)?)));
    let pictures = &read.collect::<Result<Vec<_>>>()?;
    let relative = paths::baseline_folder(name);
    let folder = root.join(&relative);
    for (file, png) in pictures {
        fs::write_atomic(&folder.join(file), png)?;
    }
    for old in fs::list(&folder)? {
        if old.ends_with(".png")
            && pictures.iter().all(|(file, _)| !file.eq_ignore_ascii_case(&old))
        {
            let path = folder.join(old);
            std::fs::remove_file(&path).at("remove", &path)?;
        }
    }
    Ok(pictures.iter().map(|(file, _)| format!("{relative}/{file}")).collect())
}
