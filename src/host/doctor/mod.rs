//! What this machine lacks to verify a project. It runs no check and makes no key.

mod programs;

use std::{fmt, path::Path};

use serde::Serialize;

use self::programs::Commands;
use super::{Agent, output_of};
use crate::{
    checks,
    config::Config,
    evidence::Keyring,
    model::{CONFIG_FILE, EVIDENCE_DIR, Error, Result, text},
};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Ok,
    /// `verify` can run all the same.
    Warning,
    Missing,
}

#[derive(Serialize)]
pub struct Item {
    pub name: String,
    pub status: State,
    detail: String,
    hint: Option<String>,
}

impl Item {
    fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status: State::Ok, detail: detail.into(), hint: None }
    }

    fn lacking(name: &str, needed: bool, detail: impl Into<String>, hint: &str) -> Self {
        let status = if needed { State::Missing } else { State::Warning };
        Self { name: name.into(), status, detail: detail.into(), hint: Some(hint.into()) }
    }

    fn failed(name: &str, needed: bool, error: &Error) -> Self {
        Self::lacking(name, needed, &error.message, &error.hint)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self.status {
            State::Ok => "ok",
            State::Warning => "warning",
            State::Missing => "missing",
        };
        write!(out, "{word:>7}: {}: {}", self.name, text::one_line(&self.detail))?;
        self.hint.iter().try_for_each(|hint| write!(out, "\n   hint: {hint}"))
    }
}

/// `root` is the project's, or the working folder where there is none.
pub fn examine(root: &Path, config: &Result<Config>, keyring: &Keyring) -> Vec<Item> {
    let mut items = vec![match config {
        Ok(config) => {
            let checks = text::plural(config.checks().count() as u64, "check");
            Item::ok("config", format!("{}, {checks}", root.join(CONFIG_FILE).display()))
        }
        Err(error) => Item::failed("config", root.join(CONFIG_FILE).exists(), error),
    }];
    let config = config.as_ref().ok();
    items.extend([git(root), key(keyring), browser(config.is_some_and(|c| !c.pages.is_empty()))]);
    if let Some(config) = config {
        items.push(evidence_folder(root));
        let folder = |cwd: &Option<String>| root.join(cwd.as_deref().unwrap_or_default());
        let gates = config.gates.iter().map(|gate| Commands {
            name: format!("gate {}", gate.name),
            folder: folder(&gate.cwd),
            shell: &gate.shell,
            sets_path: gate.env.contains_key("PATH"),
            lines: gate.precondition.iter().chain(gate.run.iter()).collect(),
        });
        let started = config.servers.iter().filter(|server| server.run.is_some());
        let servers = started.map(|server| Commands {
            name: format!("server {}", server.name),
            folder: folder(&server.cwd),
            shell: &server.shell,
            sets_path: server.env.contains_key("PATH"),
            lines: server.run.iter().collect(),
        });
        items.extend(gates.chain(servers).map(|commands| commands.examine()));
        items.push(hooks(root));
    }
    items
}

fn git(root: &Path) -> Item {
    let in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    match output_of(root, "git", &["--version"]) {
        None => Item::lacking("git", in_repository, "it is not on PATH", "install git"),
        Some(_) if !in_repository => Item::lacking(
            "git",
            false,
            "this is no repository, and task-done needs one",
            "git init",
        ),
        Some(_) if output_of(root, "git", &["rev-parse", "--git-dir"]).is_none() => Item::lacking(
            "git",
            true,
            "it can't read this repository",
            "see what `git status` says",
        ),
        Some(version) => Item::ok("git", version),
    }
}

fn key(keyring: &Keyring) -> Item {
    match keyring.existing() {
        Ok(Some(signer)) => {
            Item::ok("key", format!("{} ({})", signer.public().id(), signer.source))
        }
        Ok(None) => Item::ok("key", "none yet; the first `harness verify` makes it"),
        Err(error) => Item::failed("key", true, &error),
    }
}

fn browser(needed: bool) -> Item {
    let (cause, hint) = match checks::find_browser() {
        Ok(path) => match output_of(Path::new("."), &path.to_string_lossy(), &["--version"]) {
            Some(version) => {
                return Item::ok("browser", format!("{} ({})", path.display(), version.trim()));
            }
            None => (
                format!("{} does not start", path.display()),
                "run it with --version to see why, or point HARNESS_BROWSER at another".into(),
            ),
        },
        Err(error) => (error.message, error.hint),
    };
    let cause = if needed { cause } else { format!("{cause}; only pages need one") };
    Item::lacking("browser", needed, cause, &hint)
}

fn evidence_folder(root: &Path) -> Item {
    let folder = root.join(EVIDENCE_DIR);
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(root);
    match tempfile::tempfile_in(nearest) {
        Ok(_) => Item::ok("evidence", format!("{EVIDENCE_DIR} can be written")),
        Err(cause) => Item::failed("evidence", true, &Error::io("write in", nearest, &cause)),
    }
}

fn hooks(root: &Path) -> Item {
    let agents: Vec<&str> = Agent::installed(root).iter().map(|agent| agent.name).collect();
    if agents.is_empty() {
        Item::ok("hooks", "none; `harness install HOST` adds one for a coding agent")
    } else if which::which("harness").is_ok() {
        Item::ok("hooks", agents.join(", "))
    } else {
        let detail = format!("{} will not find `harness` on PATH", agents.join(" and "));
        Item::lacking("hooks", false, detail, "add this program's folder to PATH")
    }
}
