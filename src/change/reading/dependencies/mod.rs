//! Compares manifests with their lockfiles and with what is installed. In doubt it says nothing.

mod cargo;
mod go;
mod manifest;
mod npm;
mod python;
mod versions;

use std::{collections::BTreeSet, path::Path};

use self::manifest::Manifest;
use crate::model::Disagreement;

type Check = fn(&mut Manifest) -> Option<()>;

/// Each stack's manifest, its lockfiles and its check.
const STACKS: [(&str, &[&str], Check); 4] = [
    (
        "package.json",
        &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"],
        npm::check,
    ),
    ("pyproject.toml", &["uv.lock", "poetry.lock"], python::check),
    ("Cargo.toml", &["Cargo.lock"], cargo::check),
    ("go.mod", &["go.sum"], go::check),
];

/// Checks each manifest that is among `changed`, or lies beside a lockfile that is.
pub fn dependency_disagreements(top: &Path, changed: &[&str]) -> Vec<Disagreement> {
    let mut found = Vec::new();
    for (name, lockfiles, check) in STACKS {
        let files = changed.iter().map(|path| path.rsplit_once('/').unwrap_or(("", path)));
        let own = files.filter(|(_, file)| *file == name || lockfiles.contains(file));
        for folder in own.map(|(folder, _)| folder).collect::<BTreeSet<_>>() {
            if let Some(mut manifest) = Manifest::open(top, folder, name, lockfiles) {
                check(&mut manifest);
                found.append(&mut manifest.found);
            }
        }
    }
    found.sort();
    found.dedup();
    found
}
