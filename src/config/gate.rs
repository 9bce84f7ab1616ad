//! `[[gate]]`.

use std::path::{Path, PathBuf};

use super::{
    fault::{Validity, refuse, validate_globs},
    macros::check_table,
    quarantine,
    values::{TextMap, Texts, Timeout},
};
use crate::model::QuarantineEntry;

check_table! {
    /// A command that must pass.
    pub struct Gate {
        /// The command, or a list of commands of which each must pass.
        pub run: Texts,
        /// For the whole gate. The default is 10 minutes.
        pub timeout: Option<Timeout>,
        /// The working folder, relative to the root.
        pub cwd: Option<String>,
        /// Variables to add to the command's environment.
        #[serde(default)]
        pub env: TextMap,
        /// The program and flags that run a command. The default is `bash -eo pipefail -c`.
        #[serde(default)]
        pub shell: Texts,
        /// A command that must succeed first. If it fails, the run is an `error`, not a failure.
        #[serde(default)]
        pub precondition: Texts,
        /// Globs of files that this gate changes and puts back.
        #[serde(default)]
        pub rewrites: Texts,
        /// Accept tests that passed only on a retry.
        #[serde(default)]
        pub allow_retries: bool,
        /// Globs of the JUnit files that the command writes. When set, they give the counts.
        #[serde(default)]
        pub junit: Texts,
        /// Globs of the coverage reports that the command writes: lcov, Cobertura, JaCoCo or Go's.
        #[serde(default)]
        pub coverage: Texts,
        /// Fail when fewer tests run, or when the counts are unknown.
        pub min_tests: Option<u64>,
        /// Tests whose failures are not this change's. `harness quarantine` writes an entry.
        #[serde(default, deserialize_with = "quarantine::entries")]
        pub quarantine: Vec<QuarantineEntry>,
    }
}

impl Gate {
    pub fn timeout(&self) -> Timeout {
        self.timeout.unwrap_or(Timeout(std::time::Duration::from_secs(600)))
    }

    /// Gives the folder that its commands start in.
    pub fn folder(&self, root: &Path) -> PathBuf {
        self.cwd.as_ref().map_or(root.to_owned(), |cwd| root.join(cwd))
    }

    /// Gives the `junit` and `coverage` globs, relative to the root.
    pub fn report_globs(&self) -> Vec<String> {
        self.junit
            .iter()
            .chain(self.coverage.iter())
            .flat_map(|glob| self.places_of(glob))
            .collect()
    }

    /// People write a report's glob from the root or from `cwd`, so it stands for both.
    pub fn places_of(&self, glob: &str) -> impl Iterator<Item = String> {
        let cwd = if glob.starts_with('/') { None } else { self.cwd.as_ref() };
        std::iter::once(glob.to_owned()).chain(cwd.map(|cwd| format!("{cwd}/{glob}")))
    }

    pub(super) fn validate(&self) -> Validity {
        if self.run.is_empty() || self.run.iter().any(|command| command.trim().is_empty()) {
            return refuse("run", "`run` has no command", "give one, such as: run = \"npm test\"");
        }
        quarantine::validate(&self.quarantine)?;
        validate_globs("junit", &self.junit)?;
        validate_globs("coverage", &self.coverage)?;
        validate_globs("rewrites", &self.rewrites)
    }
}
