//! `probe` runs one check that is not in the config, and signs a receipt that counts towards nothing.

use serde::Serialize;

use super::{runtime, session::Session};
use crate::{
    config::Probe,
    evidence::VerifiedRun,
    model::{ArtifactRole, CheckKind, CheckReport, CommitId, ContentHash, Result, Status, Streak},
    rules::assess::{self, CheckFacts},
    run::{self, RunOptions},
};

/// A longer log is left to be opened.
const MAX_OUTPUT_BYTES: u64 = 8 * 1024;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ProbeReply {
    /// It has no streak.
    pub probe: CheckReport,
    pub head: Option<CommitId>,
    /// Whether HEAD lacks any of the content.
    pub dirty: bool,
    pub content: ContentHash,
    /// What a command or a request that passed gave, since that is what the probe was for.
    #[serde(skip)]
    pub output: Option<String>,
}

pub fn probe(session: &Session, probe: Probe, mut options: RunOptions) -> Result<ProbeReply> {
    let (project, name) = session.project()?.with_probe(probe)?;
    options.selection.only = vec![name];
    let all = options.selection.checks(&project)?;
    let wanted = all.iter().find(|it| it.is_wanted).expect("the probe has joined the checks");
    let verified = runtime::block_on(async |interrupt| {
        run::probe(&project, &all, wanted, &options, &session.listener, interrupt).await
    })?;
    let runs = vec![verified.report()];
    let VerifiedRun { run, artifacts, .. } = verified;
    let is_quoted = run.status == Status::Pass && run.start.check.kind != CheckKind::Page;
    let log = artifacts.iter().find(|it| is_quoted && it.role == ArtifactRole::Log);
    let output = log.filter(|log| log.bytes <= MAX_OUTPUT_BYTES).map(|log| log.read(&project.root));
    let (declaration, streak) = (run.start.check, Streak::default());
    Ok(ProbeReply {
        probe: assess::report(&CheckFacts {
            declaration,
            runs,
            streak,
            ran_on_other_content: false,
        }),
        head: run.start.head,
        dirty: run.start.dirty,
        content: run.start.tree,
        output: output.transpose()?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
    })
}
