//! The checks that a command is about, each with its files and its requirement.

use super::open::Project;
use crate::{
    config::{Check, Config},
    evidence,
    evidence::Ledger,
    model::{ContentHash, Declaration, ErrorCode, Result, text},
    rules::pass_rule::PassRule,
    worktree::{Scope, Snapshot},
};

/// What a verdict is asked about. The default is every check, as declared.
#[derive(Clone, Default)]
pub struct Selection {
    pub only: Vec<String>,
    /// `stable_passes` is raised to this.
    pub stable: Option<u32>,
    /// The change is also compared with its merge base with this revision.
    pub base: Option<String>,
    /// Experiments give findings even without `[proof]`.
    pub proves: bool,
}

pub struct SelectedCheck<'a> {
    pub name: &'a str,
    pub check: Check<'a>,
    pub declaration: &'a Declaration,
    pub scope: Scope,
    pub rule: PassRule,
    /// A check that is not wanted runs only where another needs it.
    pub is_wanted: bool,
}

impl Selection {
    /// Gives every check, in the order of running.
    pub fn checks<'a>(&self, project: &'a Project) -> Result<Vec<SelectedCheck<'a>>> {
        let Project { config, policy, worktree, .. } = project;
        // A name may itself hold a comma.
        let split = |names: &'_ String| match config.check(names) {
            Some(_) => vec![names.clone()],
            None => names.split(',').map(str::to_owned).collect(),
        };
        let only: Vec<String> = self.only.iter().flat_map(split).collect();
        only.iter().try_for_each(|name| require_check(config, name).map(drop))?;
        let select = |(check, declaration): (Check<'a>, &'a Declaration)| {
            let mut rule = PassRule::of(declaration, evidence::today());
            rule.stable_passes = rule.stable_passes.max(self.stable.unwrap_or(0));
            Ok(SelectedCheck {
                name: check.name(),
                check,
                declaration,
                scope: worktree.scope(config, check)?,
                rule,
                is_wanted: only.is_empty() || only.contains(&declaration.name),
            })
        };
        config.checks().zip(&policy.checks).map(select).collect()
    }
}

pub fn require_check<'a>(config: &'a Config, name: &str) -> Result<Check<'a>> {
    config.check(name).ok_or_else(|| {
        let names: Vec<&str> = config.checks().map(Check::name).collect();
        let nearest = text::nearest(name, names.iter().copied()).unwrap_or_default();
        let message = format!("no check is named \"{name}\"; the nearest is \"{nearest}\"");
        let hint = format!("name one of: {}", text::join_truncated(&names, 20));
        ErrorCode::UnknownCheck.error(message, hint)
    })
}

impl SelectedCheck<'_> {
    /// Gives the hash that this check's evidence on these files is recorded under.
    pub fn content(&self, snapshot: &Snapshot, ledger: &mut Ledger) -> Result<ContentHash> {
        ledger.content_of(self.name, snapshot.content_in(&self.scope))
    }

    /// Gives every hash that it may be recorded under.
    pub fn contents(&self, snapshot: &Snapshot) -> [ContentHash; 2] {
        let content = snapshot.content_in(&self.scope);
        [content.own, content.broad]
    }

    fn waits_for_a_build(&self, config: &Config) -> bool {
        config.needs_of(self.check).into_iter().any(|need| Some(need) != self.check.session())
    }

    /// A sparse checkout may lack the files of a check that is not asked about.
    pub fn require_inputs(&self, snapshot: &Snapshot) -> Result<()> {
        let absent = snapshot.absent_paths().filter(|_| !self.is_wanted);
        if !self.scope.has_inputs_among(snapshot.paths().chain(absent)) {
            let name = self.name;
            let message = format!(
                "the `inputs` of \"{name}\" match no file, so its evidence would never expire"
            );
            let hint =
                "correct the globs, which start at the folder of harness.toml, or remove `inputs`";
            return Err(ErrorCode::Config.error(message, hint));
        }
        Ok(())
    }

    /// Refuses a check whose evidence would not follow the code that it is about.
    pub fn require_bound(&self, project: &Project, snapshot: &Snapshot) -> Result<()> {
        for server in project.config.servers_for(self.check) {
            if let (name, Some(folder)) = (&server.name, &server.static_folder)
                && !self.waits_for_a_build(&project.config)
                && project.worktree.leaves_out(folder, snapshot)
            {
                let message = format!(
                    "server \"{name}\" serves {folder}, which is ignored, so it could hold an old build"
                );
                let hint =
                    "declare the build as a [[gate]], and add to the server: needs = [\"build\"]";
                return Err(ErrorCode::Config.error(message, hint));
            }
        }
        Ok(())
    }
}
