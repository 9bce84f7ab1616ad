//! What every check is given to run with.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use crate::{
    redact::Redactor,
    sys::process::{Interrupt, Leftovers},
    worktree::Origin,
};

/// Takes masked output, a line or more at a time, for `--verbose`.
pub type Echo = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub struct Context {
    pub root: PathBuf,
    /// In an experiment, this ties the scratch copy that holds `root` to its checkout.
    pub copy: Option<Origin>,
    /// The variables of `env_file` that the real environment lacks.
    pub file_variables: Arc<BTreeMap<String, String>>,
    /// Each is a `URL`, or `NAME=URL` for one of several servers, and stands in for that server.
    pub server_urls: Vec<String>,
    pub redactor: Redactor,
    pub interrupt: Interrupt,
    pub echo: Option<Echo>,
    /// Where gates run side by side, each puts here what it leaves running, since another may use it.
    pub shared_leftovers: Option<Arc<Mutex<Leftovers>>>,
}

impl Context {
    pub fn variable(&self, name: &str) -> Option<String> {
        self.file_variables.get(name).cloned().or_else(|| std::env::var(name).ok())
    }
}
