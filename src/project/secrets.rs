//! The secrets that a project holds itself: in its config and in its env files.

use std::path::Path;

use super::env_files;
use crate::{
    config::{self, Config},
    redact::Redactor,
};

/// `top` is the top of the repository.
pub(super) fn known_in(root: &Path, top: &Path, config: &Config, known: &Redactor) -> Redactor {
    let of_gates = config.gates.iter().map(|gate| &gate.env);
    let tables = of_gates.chain(config.servers.iter().map(|server| &server.env));
    known
        .with_commands(config.commands())
        .with_variables(tables.flat_map(|table| table.0.clone()))
        .with_variables(env_files::all_variables(root, top, config))
}

/// Asks git nothing and takes a broken config, so that it also serves for the error about either.
pub fn secrets_around(root: &Path, known: &Redactor) -> Redactor {
    let config = config::read(root).and_then(|bytes| Config::parse(&bytes)).unwrap_or_default();
    let top = root.ancestors().find(|folder| folder.join(".git").exists());
    known_in(root, top.unwrap_or(root), &config, known)
}
