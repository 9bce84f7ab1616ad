//! Runs one gate, after those that it needs, on given files in the scratch copy.

use std::time::Duration;

use crate::{
    change::{
        diff::read_present,
        roles::{Parts, Roles},
    },
    checks::{Context, GateSeries},
    config::{Check, Gate},
    model::{ErrorCode, IoContext, Observation, Result, Status, paths::CACHE_DIR, text},
    project::{Project, clear_litter},
    rules::{
        experiment::{Showing, showing},
        suite::Suite,
    },
    run::{Listener, Progress, Step},
    sys::{fs, process::Stopwatch, temporary::TemporaryFolder},
    worktree::{Replacement, Scratch, Snapshot},
};

/// A summary and a verdict on coverage stand within this much of a log's end.
const TAIL_BYTES: usize = 16 << 10;
const MAX_TEST_FILES_READ: usize = 2000;
/// A run that fails after a pause shows nothing, and is repeated.
const MAX_TRIES: u32 = 4;
const PYTEST_OPTIONS: &str = "PYTEST_ADDOPTS";

pub(super) struct Bench<'a> {
    pub project: &'a Project,
    pub snapshot: &'a Snapshot,
    scratch: Scratch,
    context: Context,
    listener: &'a Listener,
    /// Logs wait here for their receipt, so that a kill leaves none among the evidence.
    logs: TemporaryFolder,
    count: u32,
    /// How long the gate at hand took in the checkout.
    pub usual: Duration,
}

#[derive(Clone)]
pub(super) struct Trial {
    pub observation: Observation,
    pub showing: Showing,
    /// A gate that this one needs did not pass, so this one did not run.
    pub unmet_need: Option<String>,
    pub log_tail: String,
}

impl<'a> Bench<'a> {
    pub fn open(
        project: &'a Project,
        snapshot: &'a Snapshot,
        context: Context,
        listener: &'a Listener,
    ) -> Result<Self> {
        let (scratch, cache) = (Scratch::open(&project.worktree)?, project.root.join(CACHE_DIR));
        clear_litter(&project.root);
        std::fs::create_dir_all(&cache).at("create", &cache)?;
        let logs = TemporaryFolder::within(&cache, "experiment").at("write to", &cache)?;
        let context = Context { root: scratch.root(), copy: Some(scratch.origin()), ..context };
        Ok(Self {
            project,
            snapshot,
            scratch,
            context,
            listener,
            logs,
            count: 0,
            usual: Duration::ZERO,
        })
    }

    pub fn run(
        &mut self,
        gate: &Gate,
        step: Step,
        files: &[Replacement],
        ignored: &[Vec<u8>],
    ) -> Result<Trial> {
        for _ in 0..MAX_TRIES {
            let clock = Stopwatch::start();
            let trial = self.run_once(gate, step, files, ignored)?;
            if trial.showing == Showing::Passes || !clock.was_paused() {
                return Ok(trial);
            }
            (self.listener)(Progress::Paused);
        }
        let message =
            format!("harness was paused in each of {MAX_TRIES} runs of \"{}\"", gate.name);
        Err(ErrorCode::Interrupted.error(message, "run the command again, and let it finish"))
    }

    fn run_once(
        &mut self,
        gate: &Gate,
        step: Step,
        files: &[Replacement],
        ignored: &[Vec<u8>],
    ) -> Result<Trial> {
        self.context.interrupt.check()?;
        (self.listener)(Progress::Trying { name: &gate.name, step, usual: self.usual });
        self.scratch.fill(self.snapshot, files, ignored)?;
        let mut series = GateSeries::new(&self.project.config, self.context.clone())?;
        for need in self.needs(gate) {
            let trial = self.run_one(need, &mut series)?;
            if trial.showing != Showing::Passes {
                return Ok(Trial { unmet_need: Some(need.name.clone()), ..trial });
            }
        }
        self.run_one(gate, &mut series)
    }

    /// Gives those of the words that some test file spells out.
    pub fn named_by_tests<'w>(&self, roles: &Roles, mut words: Vec<&'w str>) -> Vec<&'w str> {
        let paths = self
            .snapshot
            .paths()
            .filter(|it| roles.possible(&String::from_utf8_lossy(it)) == Parts::TESTS);
        let (mut paths, mut named) = (paths.take(MAX_TEST_FILES_READ), Vec::new());
        while !words.is_empty()
            && let Some(path) = paths.next()
        {
            let bytes = read_present(self.project, path).unwrap_or_default();
            let source = String::from_utf8_lossy(&bytes);
            named.extend(words.extract_if(.., |word| text::has_words(&source, word)));
        }
        named
    }

    /// Lists the gates that must run first, in an order that suits each one's own needs.
    fn needs(&self, gate: &'_ Gate) -> Vec<&'a Gate> {
        let (config, mut ordered) = (&self.project.config, Vec::<&Gate>::new());
        for name in config.needs_of(Check::Gate(gate)) {
            let Some(Check::Gate(need)) = config.check(name) else { continue };
            for need in self.needs(need).into_iter().chain([need]) {
                if ordered.iter().all(|known| known.name != need.name) {
                    ordered.push(need);
                }
            }
        }
        ordered
    }

    fn run_one(&mut self, gate: &Gate, series: &mut GateSeries) -> Result<Trial> {
        self.count += 1;
        let folder = self.logs.path().join(self.count.to_string());
        std::fs::create_dir_all(&folder).at("create", &folder)?;
        let mut gate = Gate { coverage: Default::default(), ..gate.clone() };
        // Otherwise one file that does not load would hide how the tests of all others fare.
        let options = gate.env.0.entry(PYTEST_OPTIONS.into());
        let options =
            options.or_insert_with(|| self.context.variable(PYTEST_OPTIONS).unwrap_or_default());
        options.push_str(" --continue-on-collection-errors");
        let observation = series.run(&gate, &folder)?;
        let Observation { outcome, measured } = &observation;
        let log = measured.artifacts.first().filter(|_| outcome.status() != Status::Pass);
        let log =
            log.and_then(|log| fs::read_limited(&log.path, u64::MAX).ok()).unwrap_or_default();
        let log_tail =
            String::from_utf8_lossy(&log[log.len().saturating_sub(TAIL_BYTES)..]).into_owned();
        let suite = Suite { counts: measured.tests, ..Suite::default() };
        let showing =
            showing(outcome.status(), outcome.cause().map(|it| &it.reason), &suite, &log_tail);
        Ok(Trial { observation, showing, unmet_need: None, log_tail })
    }
}

impl Trial {
    /// Leaves out the quarantined ones.
    pub fn failed_tests(&self) -> Vec<&String> {
        self.observation.measured.details.names.unexcused().collect()
    }

    /// Says in a line how it ended.
    pub fn ending(&self) -> String {
        let detail = self.observation.outcome.cause().map_or("passed", |cause| &cause.detail);
        self.unmet_need
            .as_ref()
            .map_or(detail.to_owned(), |need| format!("\"{need}\", which it needs, {detail}"))
    }
}
