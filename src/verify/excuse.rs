//! Clears a check's penalty, on the record.

use super::{Listener, Project};
use crate::{
    evidence::receipt::{Entry, Excuse, Link},
    model::{Error, Result},
};

pub fn excuse(project: &Project, name: &str, reason: &str, listener: &Listener) -> Result<Link> {
    project.require_check(name)?;
    let mut recorder = project.recorder(listener)?;
    let inputs = project.config.check(name).map(|check| check.inputs()).unwrap_or_default();
    let content = project.scan()?.content_in(&project.worktree.scope(inputs)?);
    let standing = recorder.ledger.standing(name, &content)?;
    if standing.penalty() == 0 {
        let message = format!("\"{name}\" has no failure to excuse on this content");
        return Err(Error::refused(
            "nothing-to-excuse",
            message,
            "see where it stands with: harness status",
        ));
    }
    let stored = recorder.append(Entry::Excuse(Excuse {
        check: name.to_owned(),
        content,
        reason: project.redactor.text(reason),
    }))?;
    recorder.close();
    Ok(stored.link)
}
