//! What the user's environment says, read once and handed down as values.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::{
    config,
    evidence::{KeyOptions, Keyring},
    model::{IoContext, Result},
    redact::Redactor,
};

pub struct Session {
    pub json: bool,
    pub keys: KeyOptions,
    pub redactor: Redactor,
}

impl Session {
    pub fn new(json: bool, signing_key: Option<String>) -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let redactor =
            Redactor::default().with_variables(variables).with_secrets(signing_key.clone());
        Self { json, keys: KeyOptions { home: home(), signing_key }, redactor }
    }

    pub fn cwd(&self) -> Result<PathBuf> {
        env::current_dir().at("find", Path::new("the working folder"))
    }

    /// Works outside a project too.
    pub fn keyring(&self) -> Keyring {
        let root = self.cwd().and_then(|cwd| config::find_root(&cwd)).ok();
        Keyring::new(self.keys.clone(), root.as_deref())
    }
}

fn home() -> Option<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let config = || folder("XDG_CONFIG_HOME").or_else(|| Some(env::home_dir()?.join(".config")));
    std::path::absolute(folder("HARNESS_HOME").or_else(|| Some(config()?.join("harness")))?).ok()
}
