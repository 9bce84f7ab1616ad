//! A manifest with the nearest lockfile above it, and what has been found about the two.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::versions;
use crate::model::{Disagreement, DisagreementKind as Kind};

const MAX_BYTES: u64 = 64 << 20;

pub struct Manifest {
    path: String,
    pub text: String,
    pub lock_name: &'static str,
    pub lock: String,
    /// The lockfile's folder.
    pub workspace: PathBuf,
    /// The manifest's folder from the lockfile's, which is empty if they are the same.
    pub member: String,
    pub found: Vec<Disagreement>,
}

impl Manifest {
    pub fn open(top: &Path, folder: &str, name: &str, lockfiles: &[&'static str]) -> Option<Self> {
        let path = Path::new(folder).join(name);
        let present = |above: &Path| -> Vec<_> {
            lockfiles.iter().filter(|name| top.join(above).join(name).is_file()).collect()
        };
        let above = Path::new(folder).ancestors().find(|above| !present(above).is_empty())?;
        // Of two lockfiles, one is likely left over.
        let [&lock_name] = present(above)[..] else { return None };
        Some(Self {
            text: read(&top.join(&path))?,
            path: path.to_str()?.to_owned(),
            lock_name,
            lock: read(&top.join(above).join(lock_name))?,
            workspace: top.join(above),
            member: Path::new(folder).strip_prefix(above).ok()?.to_str()?.to_owned(),
            found: Vec::new(),
        })
    }

    pub fn report(&mut self, package: &str, kind: Kind, wanted: &str, found: Option<&str>) {
        let (manifest, found) = (self.path.clone(), found.map(str::to_owned));
        let (package, wanted) = (package.to_owned(), wanted.to_owned());
        self.found.push(Disagreement { manifest, package, kind, wanted, found });
    }

    /// Reports a package unless one of its locked versions may be allowed, and says whether one is.
    pub fn check_locked(
        &mut self,
        package: &str,
        wanted: &str,
        locked: &[&str],
        bare: &str,
    ) -> bool {
        let is_met = locked.iter().any(|it| versions::allows(wanted, it, bare) != Some(false));
        if !is_met {
            let kind = if locked.is_empty() { Kind::NotLocked } else { Kind::LockedOtherwise };
            self.report(package, kind, wanted, locked.last().copied());
        }
        is_met
    }

    pub fn check_installed(&mut self, package: &str, locked: &str, installed: Option<&str>) {
        let release =
            |version: &str| version.trim_start_matches('v').split('+').next().map(String::from);
        match installed {
            None => self.report(package, Kind::NotInstalled, locked, None),
            Some(version) if release(version) == release(locked) => {}
            Some(_) => self.report(package, Kind::InstalledOtherwise, locked, installed),
        }
    }
}

/// Only a plain file is read, since a pipe or a device may never end.
pub fn read(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
    Some(std::fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

pub fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
