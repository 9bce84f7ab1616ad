//! What comes before the first round and after the last: the lock, the key, the scan and pruning.

use std::sync::Arc;

use super::{
    options::RunOptions,
    progress::{Listener, Progress},
    run_recorder::RunRecorder,
    scheduler::Scheduler,
};
use crate::{
    checks::{Checks, Context, Echo},
    evidence::{
        Ledger, Recorder,
        prune::{self, PruneRule},
    },
    model::Result,
    project::{LOCK_WAIT, Project, SelectedCheck, clear_litter, declared_variables},
    sys::process::Interrupt,
    worktree::Snapshot,
};

pub fn open<'a>(
    project: &'a Project,
    all: &[SelectedCheck],
    options: &'a RunOptions,
    listener: &'a Listener,
    interrupt: &'a Interrupt,
) -> Result<Scheduler<'a>> {
    let Project { root, config, state, .. } = project;
    let in_parallel = options.jobs > 1;
    let context = context(project, options, listener, interrupt)?;
    let shared_leftovers = in_parallel.then(Arc::default);
    let checks = Checks::new(config, Context { shared_leftovers, ..context })?;
    let wait = options.wait.unwrap_or(LOCK_WAIT);
    let lock = state.lock(wait, interrupt, || listener(Progress::Waiting))?;
    clear_litter(root);
    // The key is loaded before anything runs, so no work is lost to a bad one.
    let recorder = Recorder::open(root, &state.keyring, lock)?;
    let snapshot = Arc::new(project.scan()?);
    all.iter().try_for_each(|selected| selected.require_inputs(&snapshot))?;
    let mut wanted = all.iter().filter(|selected| selected.is_wanted);
    wanted.try_for_each(|selected| selected.require_bound(project, &snapshot))?;
    let runs =
        RunRecorder { project, listener, recorder, snapshot, in_parallel, is_probing: false };
    let (succeeded, rejected) = Default::default();
    Ok(Scheduler { runs, options, interrupt, checks, succeeded, rejected, stops_at_void: false })
}

/// Ends the servers and the browser, and releases the lock. Gives the latest scan.
pub fn close(
    scheduler: Scheduler,
    all: &[SelectedCheck],
    is_complete: bool,
) -> Result<(Snapshot, Ledger)> {
    let Scheduler {
        runs: RunRecorder { project, listener, mut recorder, snapshot, .. },
        checks,
        ..
    } = scheduler;
    drop(checks);
    let current = || all.iter().flat_map(|selected| selected.contents(&snapshot)).collect();
    let rule = || PruneRule { current: current(), ..PruneRule::default() };
    let limit = u64::from(project.config.max_evidence_mib) << 20;
    if !is_complete {
        // If this fails too, the next reader still sees the runs as interrupted.
        let _ = recorder.abandon();
    } else if let bytes @ 1.. = prune::to_limit(&mut recorder, limit, rule)? {
        listener(Progress::Pruned { bytes });
    }
    Ok((Arc::into_inner(snapshot).expect("every run has ended"), recorder.close()))
}

pub fn context(
    project: &Project,
    options: &RunOptions,
    listener: &Listener,
    interrupt: &Interrupt,
) -> Result<Context> {
    let Project { root, config, .. } = project;
    let file_variables = declared_variables(root, config)?;
    let echo = options.verbose.then(|| {
        let listener = listener.clone();
        Arc::new(move |output: &str| listener(Progress::Output(output))) as Echo
    });
    Ok(Context {
        root: root.clone(),
        copy: None,
        redactor: project.full_redactor().with_variables(file_variables.clone()),
        file_variables: Arc::new(file_variables),
        server_urls: options.server_urls.clone(),
        interrupt: interrupt.clone(),
        echo,
        shared_leftovers: None,
    })
}
