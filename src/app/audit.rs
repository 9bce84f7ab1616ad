//! Checks all of history, and sets a broken ledger aside on request.

use serde::Serialize;

use super::{reply::Refusable, session::Session};
use crate::{
    evidence::{
        Recorder,
        audit::{self, Audit},
        reset,
    },
    feature,
    model::{Error, ErrorCode, OVERVIEW_DIR, Result, TASKS_DIR, text},
    project::{LOCK_WAIT, Project, StateFolder},
    sys::process::Interrupt,
};

pub struct AuditRequest {
    pub reset: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AuditReply {
    #[serde(flatten)]
    pub audit: Audit,
    pub verdict: AuditVerdict,
    pub problems: Vec<String>,
    /// The folder that a reset moved the ledger to.
    pub set_aside: Option<String>,
    #[serde(skip)]
    pub was_asked_to_reset: bool,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum AuditVerdict {
    Clean,
    Error,
    Untrusted,
}

pub fn audit(session: &Session, request: AuditRequest) -> Result<Refusable<AuditReply>> {
    let state @ StateFolder { root, keyring } = &session.state()?;
    let (mut audit, mut set_aside) = (audit::run(root, keyring)?, None);
    if request.reset && !audit.of_ledger.is_empty() {
        let lock = state.lock(LOCK_WAIT, &Interrupt::default(), || session.announce_wait())?;
        set_aside = Some(reset::set_aside(root, &audit.of_ledger, &lock)?);
        Recorder::open(root, keyring, lock)?.close();
        audit = audit::run(root, keyring)?;
    }
    // Opening the project takes git, which a project without features is spared.
    let has_features = [TASKS_DIR, OVERVIEW_DIR].iter().any(|folder| root.join(folder).exists());
    let open =
        || Project::without_config(root.clone(), session.keys.clone(), session.redactor.clone());
    let of_features =
        if has_features { open().and_then(|it| feature::audit(&it)) } else { Ok(vec![]) };
    let problems =
        [&audit.of_ledger, &audit.of_records, of_features.as_deref().unwrap_or_default()].concat();
    let (verdict, error) = match (of_features, &problems[..]) {
        (Ok(_), []) => (AuditVerdict::Clean, None),
        (Err(error), []) => {
            let message = format!("the features were not audited: {error}");
            (AuditVerdict::Error, Some(Error { message, ..error }))
        }
        _ => {
            let hint = match audit.of_ledger[..] {
                [] => "restore the records from git: git checkout REV -- PATH",
                _ => "restore the files, or start anew with: harness audit --reset",
            };
            let message =
                format!("the audit found {}", text::plural(problems.len() as u64, "problem"));
            (AuditVerdict::Untrusted, Some(ErrorCode::Untrusted.error(message, hint)))
        }
    };
    Ok((
        AuditReply { audit, verdict, problems, set_aside, was_asked_to_reset: request.reset },
        error,
    ))
}
