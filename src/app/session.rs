//! What the caller hands to every use case.

use std::path::{Path, PathBuf};

use crate::{
    config,
    evidence::{KeyOptions, Keyring},
    feature::StepCause,
    model::{Assessment, Finding, IoContext, Note, Notice, Result},
    project::{self, Project, StateFolder},
    redact::Redactor,
    rules::claims::CheckedClaim,
    run::{Listener, Progress},
};

/// Replies and signed records quote some sentences, and `render`, which has them, lies above.
pub trait Wording {
    /// Gives the lines of the claim that tell of the change, and not of the checks' results.
    fn asides(&self, assessment: &Assessment) -> Vec<String>;
    fn claim(&self, assessment: &Assessment) -> String;
    fn evidence(&self, claim: &CheckedClaim) -> String;
    fn finding(&self, finding: &Finding) -> String;
    fn note(&self, note: &Note) -> String;
    fn notice(&self, notice: &Notice) -> String;
    fn step_cause(&self, cause: &StepCause) -> String;
}

#[derive(Clone)]
pub struct Session {
    pub keys: KeyOptions,
    pub redactor: Redactor,
    pub wording: &'static dyn Wording,
    pub listener: Listener,
}

impl Session {
    pub fn cwd(&self) -> Result<PathBuf> {
        std::env::current_dir().at("find", Path::new("the working folder"))
    }

    pub fn root(&self) -> Result<PathBuf> {
        config::find_root(&self.cwd()?)
    }

    pub fn project(&self) -> Result<Project> {
        self.project_in(self.root()?)
    }

    pub fn project_in(&self, root: PathBuf) -> Result<Project> {
        Project::open(root, self.keys.clone(), self.redactor.clone())
    }

    /// Also knows the secrets of the project around the working folder, if there is one.
    pub fn full_redactor(&self) -> Redactor {
        match self.root() {
            Ok(root) => project::secrets_around(&root, &self.redactor),
            Err(_) => self.redactor.clone(),
        }
    }

    pub fn state(&self) -> Result<StateFolder> {
        Ok(StateFolder::new(&self.root()?, self.keys.clone()))
    }

    /// Works outside a project too.
    pub fn keyring(&self) -> Keyring {
        Keyring::new(self.keys.clone(), self.root().ok().as_deref())
    }

    pub(super) fn announce_wait(&self) {
        (self.listener)(Progress::Waiting);
    }
}
