//! The checks that a command is about, each with its files and its requirement.

use super::Project;
use crate::{
    config::Check,
    model::{CheckReport, Declaration, Error, Result, RunReport, Status, text},
    worktree::{Scope, Snapshot},
};

/// What a verdict is asked about. The default is every check, as declared.
#[derive(Clone, Default)]
pub struct Question {
    pub only: Vec<String>,
    /// Raises `stable_passes` to this.
    pub stable: Option<u32>,
    /// A revision to compare the config and the done records with.
    pub base: Option<String>,
}

pub(super) struct Target<'a> {
    pub check: Check<'a>,
    pub declaration: &'a Declaration,
    pub scope: Scope,
    pub stable_passes: u32,
    /// False for a check that runs only where another needs it.
    pub is_asked: bool,
}

impl<'a> Target<'a> {
    pub fn name(&self) -> &'a str {
        self.check.name()
    }

    /// With no streak yet. `absent` is the status where there are no runs.
    pub fn report(&self, runs: Vec<RunReport>, absent: Status) -> CheckReport {
        let texts = |key| self.declaration.texts(key).into_iter().map(str::to_owned).collect();
        CheckReport {
            name: self.name().to_owned(),
            kind: self.check.kind(),
            subject: self.declaration.subject(),
            latest: runs.last().cloned().unwrap_or_else(|| RunReport::absent(absent)),
            streak: 0,
            required: self.stable_passes,
            failures: 0,
            carries_penalty: false,
            inputs: texts("inputs"),
            allow: texts("allow"),
            excused: None,
            runs,
        }
    }
}

impl Project {
    /// Every check, in the order of running.
    pub(super) fn targets(&self, question: &Question) -> Result<Vec<Target<'_>>> {
        let is_list = |names: &str| self.config.check(names).is_none();
        let only: Vec<&str> = question
            .only
            .iter()
            .flat_map(|names| names.split(move |c| c == ',' && is_list(names)))
            .collect();
        only.iter().try_for_each(|name| self.require_check(name))?;
        let checks = self.config.checks().zip(&self.policy.checks);
        let targets = checks.map(|(check, declaration)| {
            Ok(Target {
                check,
                declaration,
                scope: self.worktree.scope(check.inputs())?,
                stable_passes: declaration.stable_passes.max(question.stable.unwrap_or(0)),
                is_asked: only.is_empty() || only.contains(&check.name()),
            })
        });
        targets.collect()
    }

    pub fn require_check(&self, name: &str) -> Result<()> {
        let names: Vec<&str> = self.config.checks().map(Check::name).collect();
        match text::nearest(name, names.iter().copied()) {
            Some(nearest) if !names.contains(&name) => Err(Error::usage(
                "unknown-check",
                format!("no check is named \"{name}\"; the nearest is \"{nearest}\""),
                format!("name one of: {}", text::some_of(&names, 20)),
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a check whose evidence would not follow the code that it is about.
    pub(super) fn require_bound(&self, target: &Target, snapshot: &Snapshot) -> Result<()> {
        if !snapshot.has_files_in(&target.scope) {
            let message = format!(
                "the `inputs` of \"{}\" match no file, so its evidence would never expire",
                target.name()
            );
            return Err(Error::usage(
                "config",
                message,
                "correct the globs, which start at the folder of harness.toml, or remove `inputs`",
            ));
        }
        let has_needs = !self.config.needs_of(target.check).is_empty();
        for server in self.config.servers_for(target.check) {
            if let Some(folder) = server
                .static_folder
                .as_ref()
                .filter(|folder| !has_needs && self.worktree.leaves_out(folder, snapshot))
            {
                let message = format!(
                    "server \"{}\" serves {folder}, which is ignored, so it could hold an old build",
                    server.name
                );
                return Err(Error::usage(
                    "config",
                    message,
                    "declare the build as a [[gate]], and add to the server: needs = [\"build\"]",
                ));
            }
        }
        Ok(())
    }
}
