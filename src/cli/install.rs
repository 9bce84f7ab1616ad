//! `harness install` and `harness uninstall`.

use std::path::PathBuf;

use super::{Reply, Session};
use crate::{
    config,
    host::{Agent, Ci, Overwrite},
    model::{CONFIG_FILE, Result},
};

#[derive(clap::Args)]
pub struct Args {
    /// The coding agent or CI system
    #[arg(ignore_case = true)]
    host: Host,
    /// Also replace or remove skills and workflows that differ from this version's own
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Host {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    #[value(alias = "gemini-cli")]
    Gemini,
    #[value(alias = "github-actions")]
    Github,
    Gitlab,
}

enum Target {
    Agent(Agent),
    Ci(Ci),
}

impl Args {
    fn target(&self) -> Target {
        match self.host {
            Host::ClaudeCode => Target::Agent(Agent::CLAUDE_CODE),
            Host::Codex => Target::Agent(Agent::CODEX),
            Host::Cursor => Target::Agent(Agent::CURSOR),
            Host::Gemini => Target::Agent(Agent::GEMINI),
            Host::Github => Target::Ci(Ci::GITHUB),
            Host::Gitlab => Target::Ci(Ci::GITLAB),
        }
    }

    fn overwrite(&self) -> Overwrite {
        if self.force { Overwrite::Edits } else { Overwrite::Never }
    }
}

pub fn install(args: Args, session: &Session) -> Result<Reply> {
    let root = root(session)?;
    let mut changes = match args.target() {
        Target::Agent(agent) => agent.install(&root, args.overwrite())?,
        Target::Ci(ci) => ci.install(&root, args.overwrite())?,
    };
    if !root.join(CONFIG_FILE).is_file() {
        changes.notes.push(format!("there is no {CONFIG_FILE} yet. Run: harness init"));
    }
    if matches!(args.target(), Target::Agent(_)) && which::which("harness").is_err() {
        changes.notes.push("the hook runs `harness`, which is not on PATH: put it there".into());
    }
    Ok(Reply::new(&changes, changes.to_string()))
}

pub fn uninstall(args: Args, session: &Session) -> Result<Reply> {
    let root = root(session)?;
    let changes = match args.target() {
        Target::Agent(agent) => agent.uninstall(&root, args.overwrite())?,
        Target::Ci(ci) => ci.uninstall(&root, args.overwrite())?,
    };
    Ok(Reply::new(&changes, changes.to_string()))
}

/// Before `init`, the working folder stands in for the root.
fn root(session: &Session) -> Result<PathBuf> {
    let cwd = session.cwd()?;
    Ok(config::find_root(&cwd).unwrap_or(cwd))
}
