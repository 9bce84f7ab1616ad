//! Repeats rounds until every check is stable, one does not pass, or the content will not hold still.

use std::{collections::BTreeMap, rc::Rc, sync::Arc, time::Duration};

use super::{
    Event, Judged, LOCK_WAIT, Listener, Project, Question, assess::Case, baseline::Base, prune,
    record::Bench, round::Runner, target::Target, void,
};
use crate::{
    checks::{Context, Echo, Web},
    evidence::Recorder,
    model::{Error, Result, Status, Verdict},
    process::Interrupt,
    verdict,
    worktree::{Change, Snapshot},
};

#[derive(Clone)]
pub struct Options {
    pub question: Question,
    /// One round at most.
    pub once: bool,
    /// Skip the first, full round, and run only what is lacking.
    pub if_stale: bool,
    /// Earlier passes do not count: each check passes `stable_passes` times in this invocation.
    pub fresh: bool,
    pub fail_fast: bool,
    pub jobs: usize,
    pub verbose: bool,
    pub server_urls: Vec<String>,
    /// For another `verify` in this work tree.
    pub wait: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            question: Question::default(),
            once: false,
            if_stale: false,
            fresh: false,
            fail_fast: false,
            jobs: 1,
            verbose: false,
            server_urls: Vec::new(),
            wait: LOCK_WAIT,
        }
    }
}

pub fn run(project: &Project, options: &Options, listener: &Listener) -> Result<Judged> {
    let no_runtime = |cause| {
        Error::runtime(
            "runtime",
            format!("cannot start the runtime: {cause}"),
            "raise the limits on threads and open files, then try again",
        )
    };
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .map_err(no_runtime)?;
    let judged = runtime.block_on(async {
        verify(project, options, listener, Interrupt::listen().map_err(no_runtime)?).await
    });
    // A request that was given up on may still be blocking a thread.
    runtime.shutdown_background();
    judged
}

async fn verify(
    project: &Project,
    options: &Options,
    listener: &Listener,
    interrupt: Interrupt,
) -> Result<Judged> {
    let targets = project.targets(&options.question)?;
    let base = Base::read(project, &options.question)?;
    let echo = options.verbose.then(|| {
        let listener = listener.clone();
        Arc::new(move |output: &str| listener(Event::Output(output))) as Echo
    });
    let context = Context {
        root: project.root.clone(),
        redactor: project.redactor.clone(),
        interrupt: interrupt.clone(),
        echo,
    };
    let web = Web::new(&project.config, context.clone(), &options.server_urls)?;
    // The key is loaded before anything runs, so no work is lost to a bad one.
    let recorder = Recorder::open(
        &project.root,
        &project.keyring,
        super::lock(&project.root, options.wait, &interrupt, listener)?,
    )?;
    let snapshot = project.scan()?;
    targets
        .iter()
        .filter(|target| target.is_asked)
        .try_for_each(|target| project.require_bound(target, &snapshot))?;

    let bench = Bench {
        project,
        listener,
        recorder,
        snapshot: Rc::new(snapshot),
        in_parallel: options.jobs > 1,
    };
    let mut runner = Runner {
        bench,
        options,
        context,
        web,
        succeeded: Default::default(),
        rejected: BTreeMap::new(),
        stops_at_void: false,
    };
    let outcome = runner.until_stable(&targets).await;
    let Runner { mut bench, web, rejected, .. } = runner;
    drop(web);
    if outcome.is_err() {
        // If this fails too, the next reader still sees the runs as interrupted.
        let _ = bench.recorder.abandon();
    } else if let Some(bytes) = prune::to_limit(project, &mut bench.recorder, &bench.snapshot)? {
        listener(Event::Pruned { bytes });
    }
    let ledger = bench.recorder.close();
    // A signal reaches git too, and is then the cause behind git's failure.
    let notes = interrupt.check().and(outcome)?;
    let ran_on = rejected.into_iter().map(|(name, (_, content))| (name, content)).collect();
    let snapshot = Rc::into_inner(bench.snapshot).expect("every run has ended");
    Case { project, targets: &targets, base, ran_on, notes }.judge(snapshot, ledger)
}

impl<'a> Runner<'a> {
    /// Returns notes for the claim.
    async fn until_stable(&mut self, targets: &'a [Target<'a>]) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let mut rounds = 0;
        loop {
            let due = self.due(targets, rounds)?;
            if due.is_empty() {
                break;
            }
            let before = self.bench.snapshot.clone();
            self.round(due).await?;
            rounds += 1;
            if self.rejected.values().any(|(status, _)| *status != Status::Void)
                || self.bench.project.require_same_config().is_err()
            {
                break;
            }
            let changes = self.changes(&before, targets)?;
            if changes.is_empty() && self.rejected.is_empty() {
                if self.options.once {
                    break;
                }
                continue;
            }
            if self.stops_at_void {
                if self.rejected.is_empty() {
                    notes.push(format!(
                        "files kept changing between the checks: {}",
                        void::remedy(&changes)
                    ));
                }
                break;
            }
            let changed: Vec<String> = changes.into_iter().map(|change| change.path).collect();
            (self.bench.listener)(Event::Restarted { changed: &changed });
            // They loaded the content as it was.
            self.stop_servers().await?;
            self.succeeded.clear();
            self.stops_at_void = true;
            rounds = 0;
        }
        self.stop_servers().await?;
        if self.rejected.is_empty() {
            self.bench.project.require_same_config()?;
        }
        Ok(notes)
    }

    /// The asked checks that fall short, with the needs that have not yet passed in this invocation.
    /// Nothing is due while the evidence is damaged.
    fn due(&mut self, targets: &'a [Target<'a>], rounds: u32) -> Result<Vec<&'a Target<'a>>> {
        let ledger = &mut self.bench.recorder.ledger;
        let mut names = Vec::new();
        for target in targets.iter().filter(|target| target.is_asked) {
            let standing =
                ledger.standing(target.name(), &self.bench.snapshot.content_in(&target.scope))?;
            let required = standing.required(target.stable_passes);
            if rounds == 0 {
                ledger.runs(&standing, required)?;
            }
            let least_rounds = if self.options.fresh {
                target.stable_passes
            } else {
                (!self.options.if_stale).into()
            };
            if rounds < least_rounds
                || verdict::of_check(
                    standing.tally.latest.unwrap_or(Status::Missing),
                    standing.tally.streak,
                    required,
                ) != Verdict::Stable
            {
                names.push(target.name());
            }
        }
        let config = &self.bench.project.config;
        let mut next = 0;
        while let Some(check) = names.get(next).and_then(|name| config.check(name)) {
            for need in config.needs_of(check) {
                if !self.succeeded.contains(need) && !names.contains(&need) {
                    names.push(need);
                }
            }
            next += 1;
        }
        Ok(targets
            .iter()
            .filter(|target| ledger.problems.is_empty() && names.contains(&target.name()))
            .collect())
    }

    /// The files of any asked check whose bytes a round has changed.
    fn changes(&self, before: &Snapshot, targets: &[Target]) -> Result<Vec<Change>> {
        let mut changes = BTreeMap::new();
        for target in targets
            .iter()
            .filter(|target| target.is_asked && before.content != self.bench.snapshot.content)
        {
            let written =
                self.bench.writes(before, target)?.into_iter().filter(|change| !change.same_bytes);
            changes.extend(written.map(|change| (change.path.clone(), change)));
        }
        Ok(changes.into_values().collect())
    }
}
