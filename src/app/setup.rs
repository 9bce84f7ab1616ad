//! `init`, `doctor`, `install` and `uninstall`.

use std::path::PathBuf;

use serde::Serialize;

use super::{reply::Refusable, session::Session};
use crate::{
    config::{self, Config},
    model::{Action, CONFIG_FILE, ErrorCode, KeyId, KeySource, Next, Result, SignerInfo, text},
    setup::{
        self, Agent, Ci, FileEdits, Overwrite,
        doctor::{self, DoctorItem, Readiness},
    },
    worktree::{self, Repository},
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct InitReply {
    #[serde(flatten)]
    pub edits: FileEdits,
    pub key_id: KeyId,
    pub next: Next,
    #[serde(skip)]
    pub key_source: KeySource,
    #[serde(skip)]
    pub is_key_new: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DoctorReply {
    pub ready: bool,
    pub items: Vec<DoctorItem>,
}

pub struct InstallRequest {
    pub host: Host,
    pub overwrite: Overwrite,
}

pub enum Host {
    Agent(Agent),
    Ci(Ci),
}

/// `command` takes the place of the checks that would be detected.
pub fn init(session: &Session, command: Option<&str>) -> Result<InitReply> {
    if command.is_some_and(|command| command.trim().is_empty()) {
        return Err(ErrorCode::Usage.error("--run has no command", "write: --run 'make test'"));
    }
    let (edits, keyring) = (setup::init::run(&session.cwd()?, command)?, session.keyring());
    let is_key_new = keyring.existing()?.is_none();
    let SignerInfo { key_id, source: key_source } = keyring.signer()?.info();
    Ok(InitReply { edits, key_id, next: Next::verify(Action::Verify, &[]), key_source, is_key_new })
}

pub fn doctor(session: &Session) -> Result<Refusable<DoctorReply>> {
    let config = session.root().and_then(|root| Config::parse(&config::read(&root)?));
    let items = doctor::examine(&root_or_cwd(session)?, &config, &session.keyring());
    let missing = items.iter().filter(|item| item.status == Readiness::Missing);
    let missing: Vec<&String> = missing.map(|item| &item.name).collect();
    let error = (!missing.is_empty()).then(|| match config {
        Err(error) if error.code != ErrorCode::NoConfig => error,
        _ => ErrorCode::NotReady.error(
            format!("this machine can't verify yet: {}", text::join_truncated(&missing, 8)),
            "follow the hint of each missing item, then run `harness doctor` again",
        ),
    });
    Ok((DoctorReply { ready: error.is_none(), items }, error))
}

pub fn install(
    session: &Session,
    InstallRequest { host, overwrite }: InstallRequest,
) -> Result<FileEdits> {
    let root = root_or_cwd(session)?;
    let mut edits = match host {
        Host::Agent(agent) => agent.install(&root, overwrite)?,
        Host::Ci(ci) => ci.install(&root, overwrite)?,
    };
    let has_projects =
        || Repository::open(&root).is_ok_and(|it| !worktree::project_roots(&it).is_empty());
    if !root.join(CONFIG_FILE).is_file() && !has_projects() {
        edits.notes.push(format!("there is no {CONFIG_FILE} yet. Run: harness init"));
    }
    if matches!(host, Host::Agent(_)) && which::which("harness").is_err() {
        edits.notes.push("the hook runs `harness`, which is not on PATH: put it there".into());
    }
    Ok(edits)
}

pub fn uninstall(
    session: &Session,
    InstallRequest { host, overwrite }: InstallRequest,
) -> Result<FileEdits> {
    match host {
        Host::Agent(agent) => agent.uninstall(&root_or_cwd(session)?, overwrite),
        Host::Ci(ci) => ci.uninstall(&root_or_cwd(session)?, overwrite),
    }
}

/// Before `init`, the working folder stands in for the root.
fn root_or_cwd(session: &Session) -> Result<PathBuf> {
    session.root().or_else(|_| session.cwd())
}
