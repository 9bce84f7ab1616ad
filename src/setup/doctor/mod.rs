//! What this machine lacks to verify a project. It runs no check and makes no key.

mod hooks;
mod item;
mod programs;

use std::path::Path;

pub use item::{DoctorItem, Readiness};

use self::programs::{Commands, started_by};
use super::{idle_typecheck, ignored_records};
use crate::{
    checks,
    config::{Config, Server},
    evidence::Keyring,
    model::{CONFIG_FILE, EVIDENCE_DIR, Error, Result, text},
    project::declared_variables,
    sys::{process, sandbox::Sandbox},
    worktree::{Git, way_to_named_repository},
};

/// `root` is the project's, or the working folder where there is none.
pub fn examine(root: &Path, config: &Result<Config>, keyring: &Keyring) -> Vec<DoctorItem> {
    let mut items = vec![match config {
        Ok(config) => {
            let checks = text::plural(config.checks().count() as u64, "check");
            DoctorItem::ok("config", format!("{}, {checks}", root.join(CONFIG_FILE).display()))
        }
        Err(error) => DoctorItem::failed("config", root.join(CONFIG_FILE).exists(), error),
    }];
    let config = config.as_ref().ok();
    items.extend([
        git(root),
        key(keyring),
        browser(root, config.is_some_and(|c| !c.pages.is_empty())),
    ]);
    if let Some(config) = config {
        items.push(evidence_folder(root));
        let ignored = ignored_records::find(root);
        items.extend(
            ignored.map(|(cause, hint)| DoctorItem::lacking("records", false, cause, &hint)),
        );
        items.extend(env_file(root, config));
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
        items.extend(config.servers.iter().filter_map(database_as_root));
        items.extend(foreign_code(root, config));
        let idle = idle_typecheck::find(root, config).into_iter();
        items
            .extend(idle.map(|(cause, hint)| DoctorItem::lacking("typecheck", false, cause, hint)));
        items.extend(hooks::examine(root));
    }
    items
}

fn git(root: &Path) -> DoctorItem {
    let in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let ask = |arguments: &[&str]| Git { folder: root.into() }.ask(arguments).ok().flatten();
    let (needed, detail, hint) = match ask(&["--version"]) {
        None => (in_repository, "it is not on PATH", "install git"),
        Some(_) if !in_repository => {
            let hint = way_to_named_repository(root).unwrap_or_else(|| "git init".into());
            return DoctorItem::lacking(
                "git",
                false,
                "this is no repository, and task-done needs one",
                &hint,
            );
        }
        Some(version) if ask(&["rev-parse", "--git-dir"]).is_some() => {
            return DoctorItem::ok("git", version);
        }
        Some(_) => (true, "it can't read this repository", "see what `git status` says"),
    };
    DoctorItem::lacking("git", needed, detail, hint)
}

fn key(keyring: &Keyring) -> DoctorItem {
    match keyring.existing() {
        Ok(Some(signer)) => {
            DoctorItem::ok("key", format!("{} ({})", signer.public().id(), signer.source))
        }
        Ok(None) => DoctorItem::ok("key", "none yet; the first `harness verify` makes it"),
        Err(error) => DoctorItem::failed("key", true, &error),
    }
}

fn browser(root: &Path, needed: bool) -> DoctorItem {
    let (cause, hint) = match checks::try_browser() {
        Ok((program, version)) => {
            return DoctorItem::ok("browser", format!("{} ({version})", program.display()));
        }
        Err(error) => (error.message, error.hint),
    };
    let cause = if needed { cause } else { format!("{cause}; only pages need one") };
    let hint = Sandbox::around(root).map_or(hint.clone(), |sandbox| sandbox.extend_hint(&hint));
    DoctorItem::lacking("browser", needed, cause, &hint)
}

/// There is an item only where a gate would reach another checkout of the project.
fn foreign_code(root: &Path, config: &Config) -> Option<DoctorItem> {
    let surveys =
        Vec::from_iter(config.gates.iter().map(|it| (it, checks::gate::survey(it, root))));
    let refusal = surveys.iter().find_map(|(gate, survey)| {
        let (detail, hint) = survey.refusal()?;
        Some((true, (format!("gate {}: {detail}", gate.name), hint)))
    });
    let warning = || Some((false, surveys.iter().find_map(|(_, survey)| survey.warning())?));
    let (needed, (detail, hint)) = refusal.or_else(warning)?;
    Some(DoctorItem::lacking("foreign-code", needed, detail, &hint))
}

fn env_file(root: &Path, config: &Config) -> Option<DoctorItem> {
    (!config.env_file.is_empty()).then(|| match declared_variables(root, config) {
        Ok(variables) => {
            let count = text::plural(variables.len() as u64, "variable");
            DoctorItem::ok("env_file", format!("{count} from {}", config.env_file.join(", ")))
        }
        Err(error) => DoctorItem::failed("env_file", true, &error),
    })
}

fn database_as_root(server: &Server) -> Option<DoctorItem> {
    let is_postgres = |program: &String| {
        ["initdb", "postgres", "pg_ctl"].iter().any(|name| Path::new(program).ends_with(name))
    };
    let refuses = process::is_root() && started_by(server.run.as_ref()?).iter().any(is_postgres);
    let detail = format!("server {} starts PostgreSQL, which refuses to run as root", server.name);
    let hint = "in `run`, start it with `setpriv --reuid=nobody`, in a folder which that user owns";
    refuses.then(|| DoctorItem::lacking("user", true, detail, hint))
}

fn evidence_folder(root: &Path) -> DoctorItem {
    let folder = root.join(EVIDENCE_DIR);
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(root);
    match tempfile::tempfile_in(nearest) {
        Ok(_) => DoctorItem::ok("evidence", format!("{EVIDENCE_DIR} can be written")),
        Err(cause) => DoctorItem::failed("evidence", true, &Error::io("write in", nearest, cause)),
    }
}
