//! Where a gate loads the project's code from. It must be this checkout, or in an experiment the copy.

mod cargo;
mod copy;
mod node;
mod python;
mod setting;
mod survey;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use self::setting::Setting;
pub use self::survey::Survey;
use crate::{
    checks::{context::Context, failure::Failure},
    config::Gate,
    model::{Reason, paths},
    sys::temporary::TemporaryFolder,
    worktree::Origin,
};

/// Gives what a gate would load from elsewhere. It writes nothing and starts no process.
pub fn survey(gate: &Gate, root: &Path) -> Survey {
    Survey::of(&Setting::new(gate, root))
}

/// What leads a gate to the right code. It must outlive the gate's commands.
#[derive(Default)]
pub struct Redirection {
    /// Later entries win.
    pub env: Vec<(String, String)>,
    /// Paths that a command may spell out, each with its replacement.
    spelled: Vec<(PathBuf, PathBuf)>,
    python_hook: Option<TemporaryFolder>,
    /// Python loads the project from here unless it runs the hook.
    editable: Option<PathBuf>,
    _installers: Option<TemporaryFolder>,
}

impl Redirection {
    pub fn of(gate: &Gate, context: &Context) -> Result<Self, Failure> {
        let redirection = match &context.copy {
            Some(origin) => Self::for_copy(gate, &context.root, origin),
            None => {
                let started = Instant::now();
                let setting = Setting::new(gate, &context.root);
                let survey = Survey::of(&setting);
                tracing::debug!(took = ?started.elapsed(), "looked for foreign code");
                if let Some((detail, hint)) = survey.refusal() {
                    return Err(Failure::error(Reason::ForeignCode, detail, hint));
                }
                Self::for_checkout(&setting, survey, &context.root)
            }
        };
        redirection.map_err(|cause| {
            let detail = format!(
                "it would load another checkout's code, and cannot be led to this one's: {cause}"
            );
            let hint = "make TMPDIR and .harness writable, or install the project in this checkout";
            Failure::error(Reason::ForeignCode, detail, hint)
        })
    }

    fn for_checkout(setting: &Setting, survey: Survey, root: &Path) -> std::io::Result<Self> {
        let mut env = setting.search_paths(|entry| survey.counterpart(&setting.cwd.join(entry)));
        if survey.shared_target.is_some() {
            env.extend(cargo::keep_apart(setting, &root.join(paths::CACHE_DIR))?);
        }
        let python_hook = match &survey.editable[..] {
            [] => None,
            moves => Some(python::hook(setting, moves, None, &mut env)?),
        };
        let editable = survey.editable.first().map(|(foreign, _)| foreign.clone());
        Ok(Self { env, spelled: survey.searched, python_hook, editable, _installers: None })
    }

    fn for_copy(gate: &Gate, root: &Path, origin: &Origin) -> std::io::Result<Self> {
        let original = origin.top.join(root.strip_prefix(&origin.copy).unwrap_or(Path::new("")));
        let setting = Setting::new(gate, &original);
        let survey = Survey::of_search_paths(&setting);
        let moved = |(from, own): &(PathBuf, PathBuf)| Some((from.clone(), origin.moved(own)?));
        let mut env = copy::variables(&setting, origin);
        env.extend(setting.search_paths(|entry| {
            let own = survey.counterpart(&setting.cwd.join(entry));
            origin.moved(&own.unwrap_or_else(|| entry.to_owned()))
        }));
        env.extend(cargo::in_copy(&setting, origin)?);
        let moves = Vec::from_iter(survey.editable.iter().filter_map(moved));
        let python_hook = Some(python::hook(&setting, &moves, Some(origin), &mut env)?);
        let installers = copy::disarm_installers(&setting, origin, &mut env)?;
        let mut spelled = Vec::from_iter(survey.searched.iter().filter_map(moved));
        spelled.push((origin.top.clone(), origin.copy.clone()));
        Ok(Self { env, spelled, python_hook, editable: None, _installers: Some(installers) })
    }

    /// Gives the command as it must run.
    pub fn command(&self, declared: &str) -> String {
        let command = copy::respell(declared, &self.spelled);
        match &self.python_hook {
            Some(hook) => python::keep_hook(&command, hook.path()),
            None => command,
        }
    }

    /// After a gate in which Python ran tests, says whether they may have been another checkout's.
    pub fn escaped<'a>(&self, mut runners: impl Iterator<Item = &'a str>) -> Option<Failure> {
        let (foreign, hook) = self.editable.as_ref().zip(self.python_hook.as_ref())?;
        let has_escaped = runners.any(python::is_runner) && !python::has_run(hook.path());
        has_escaped.then(|| {
            let detail = format!(
                "the project is installed as editable from {}, another checkout, and Python ran without the PYTHONPATH that leads it to this one",
                foreign.display()
            );
            Failure::error(Reason::ForeignCode, detail, python::CURE)
        })
    }
}
