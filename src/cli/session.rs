//! What the user's environment says, read once and handed down as values.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::{
    config,
    evidence::{KeyOptions, Keyring, Ledger},
    model::{IoContext, Result},
    redact::Redactor,
    verify::Project,
};

pub struct Session {
    pub json: bool,
    pub keys: KeyOptions,
    pub redactor: Redactor,
    pub in_github_actions: bool,
    pub github_summary: Option<PathBuf>,
}

impl Session {
    pub fn new(json: bool, signing_key: Option<String>) -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let redactor =
            Redactor::default().with_variables(variables).with_secrets(signing_key.clone());
        Self {
            json,
            keys: KeyOptions { home: home(), signing_key },
            redactor,
            in_github_actions: env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true"),
            github_summary: path_in("GITHUB_STEP_SUMMARY"),
        }
    }

    pub fn cwd(&self) -> Result<PathBuf> {
        env::current_dir().at("find", Path::new("the working folder"))
    }

    pub fn project(&self) -> Result<Project> {
        Project::open(&self.cwd()?, self.keys.clone(), self.redactor.clone())
    }

    pub fn root(&self) -> Result<PathBuf> {
        config::find_root(&self.cwd()?)
    }

    /// Works whatever state the config and git are in.
    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::open(&self.root()?, &self.keyring())
    }

    /// Works outside a project too.
    pub fn keyring(&self) -> Keyring {
        Keyring::new(self.keys.clone(), self.root().ok().as_deref())
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> Option<PathBuf> {
    let config = || path_in("XDG_CONFIG_HOME").or_else(|| Some(env::home_dir()?.join(".config")));
    std::path::absolute(path_in("HARNESS_HOME").or_else(|| Some(config()?.join("harness")))?).ok()
}
