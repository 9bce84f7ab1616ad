//! Makes a page's latest good pictures its baselines.

use super::Project;
use crate::{
    checks::page::baseline,
    config::Check,
    evidence::receipt::Link,
    fs,
    model::{Error, IoContext, Result, role, text},
};

pub struct Approved {
    /// Of the run that took the pictures.
    pub receipt: Link,
    /// From the root.
    pub files: Vec<String>,
    /// A later run gave no good picture.
    pub is_superseded: bool,
}

pub fn approve(project: &Project, name: &str) -> Result<Approved> {
    project.require_check(name)?;
    if !matches!(project.config.check(name), Some(Check::Page(_))) {
        let message = format!("\"{name}\" is not a page, so it has no picture");
        return Err(Error::usage("not-a-page", message, "name a [[page]]"));
    }
    let ledger = project.ledger()?;
    ledger.require_whole()?;
    let capture = text::command_line(&["harness", "verify", "--only", name]);
    let mut is_superseded = false;
    for stored in ledger.newest_first() {
        let stored = stored?;
        let Some(run) = stored.receipt.run().filter(|run| run.start.check.name == name) else {
            continue;
        };
        let pictures: Vec<_> =
            run.artifacts.iter().filter(|artifact| artifact.role == role::SCREENSHOT).collect();
        if pictures.is_empty() {
            is_superseded = true;
            continue;
        }
        if pictures.iter().any(|picture| !project.root.join(&picture.path).exists()) {
            break;
        }
        let read = pictures.iter().map(|picture| {
            let file = picture.path.rsplit('/').next().unwrap_or_default();
            Ok((file, picture.read(&project.root)?))
        });
        let files = store(project, name, &read.collect::<Result<Vec<_>>>()?)?;
        return Ok(Approved { receipt: stored.link, files, is_superseded });
    }
    Err(Error::refused(
        "no-capture",
        format!("there is no good picture of \"{name}\"; a rejected one can't become a baseline"),
        format!("capture it first: {capture}"),
    ))
}

/// Also removes the pictures of viewports and steps that the page no longer has.
fn store(project: &Project, name: &str, pictures: &[(&str, Vec<u8>)]) -> Result<Vec<String>> {
    let relative = baseline::folder(name);
    let folder = project.root.join(&relative);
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
