//! Clears a check's penalty, on the record.

use serde::Serialize;

use super::session::Session;
use crate::{
    evidence::receipt::{Excuse, ReceiptEntry},
    model::{Action, ErrorCode, Next, ReceiptRef, Result},
    project::require_check,
};

pub struct ExcuseRequest {
    pub check: String,
    pub reason: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExcuseReply {
    pub check: String,
    pub receipt: ReceiptRef,
    pub next: Next,
}

pub fn excuse(
    session: &Session,
    ExcuseRequest { check, reason }: ExcuseRequest,
) -> Result<ExcuseReply> {
    let project = session.project()?;
    let scope = project.worktree.scope(&project.config, require_check(&project.config, &check)?)?;
    let mut recorder = project.state.recorder(|| session.announce_wait())?;
    let content = recorder.ledger.content_of(&check, project.scan()?.content_in(&scope))?;
    if recorder.ledger.check_state(&check, &content)?.penalty() == 0 {
        let message = format!("\"{check}\" has no failure to excuse on this content");
        return Err(
            ErrorCode::NothingToExcuse.error(message, "see where it stands with: harness status")
        );
    }
    let excuse = Excuse { check: check.clone(), content, reason: project.masked(&reason) };
    let receipt = recorder.append(ReceiptEntry::Excuse(excuse))?.link.reference();
    recorder.close();
    Ok(ExcuseReply { check, receipt, next: Next::verify(Action::Verify, &[]) })
}
