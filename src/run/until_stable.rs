//! Repeats rounds until every check is stable, one does not pass, or the content will not hold still.

use std::collections::BTreeMap;

use super::{
    opening,
    options::RunOptions,
    progress::{Listener, Progress},
    run_recorder::RunRecorder,
    scheduler::Scheduler,
    void,
};
use crate::{
    evidence::Ledger,
    model::{ContentHash, Note, Result, Status, Verdict},
    project::{Project, SelectedCheck},
    rules::verdict,
    sys::process::Interrupt,
    worktree::{FileChange, Sightings, Snapshot},
};

/// What the assessment starts from.
pub struct RunsEnded<'a> {
    pub snapshot: Snapshot,
    pub ledger: Ledger,
    /// Checks that have just not passed, with the content that they ran on. They are judged on that,
    /// wanted or not: a failure stays one even where it changed a file.
    pub rejected_on: BTreeMap<&'a str, ContentHash>,
    pub note: Option<Note>,
}

pub async fn until_stable<'a>(
    project: &'a Project,
    all: &'a [SelectedCheck<'a>],
    options: &'a RunOptions,
    listener: &'a Listener,
    interrupt: &'a Interrupt,
) -> Result<RunsEnded<'a>> {
    let mut scheduler = opening::open(project, all, options, listener, interrupt)?;
    let outcome = repeat_rounds(&mut scheduler, all).await;
    let rejected = std::mem::take(&mut scheduler.rejected);
    let (snapshot, ledger) = opening::close(scheduler, all, outcome.is_ok())?;
    // A signal reaches git too, and is then the cause behind git's failure.
    let note = interrupt.check().and(outcome)?;
    let rejected_on = rejected.into_iter().map(|(name, (_, content))| (name, content)).collect();
    Ok(RunsEnded { snapshot, ledger, rejected_on, note })
}

fn wanted<'a>(all: &'a [SelectedCheck<'a>]) -> impl Iterator<Item = &'a SelectedCheck<'a>> {
    all.iter().filter(|selected| selected.is_wanted)
}

async fn repeat_rounds<'a>(
    scheduler: &mut Scheduler<'a>,
    all: &'a [SelectedCheck<'a>],
) -> Result<Option<Note>> {
    let (project, mut note, mut rounds) = (scheduler.runs.project, None, 0);
    while let due = due(scheduler, all, rounds)?
        && !due.is_empty()
    {
        let before = scheduler.runs.snapshot.clone();
        scheduler.round(due).await?;
        rounds += 1;
        // A failure is never retried until it is green.
        let has_failed = scheduler.rejected.values().any(|(status, _)| *status != Status::Void);
        if has_failed || project.require_same_config().is_err() {
            break;
        }
        let changes = changes(&scheduler.runs, &before, all)?;
        if changes.is_empty() && scheduler.rejected.is_empty() {
            if scheduler.options.once {
                break;
            }
        } else if scheduler.stops_at_void {
            // The content moved a second time. A void run carries the remedy itself.
            let remedy = void::remedy(&changes);
            note = scheduler.rejected.is_empty().then_some(Note::Unsettled { remedy });
            break;
        } else {
            // The first move may be a lockfile's first write, so everything starts over once.
            let changed: Vec<String> = changes.into_iter().map(|change| change.path).collect();
            (scheduler.runs.listener)(Progress::Restarted { changed: &changed });
            // The servers loaded the content as it was.
            scheduler.stop_servers()?;
            scheduler.succeeded.clear();
            (scheduler.stops_at_void, rounds) = (true, 0);
        }
    }
    scheduler.stop_servers()?;
    if scheduler.rejected.is_empty() {
        project.require_same_config()?;
    }
    Ok(note)
}

/// Gives the wanted checks that fall short, with the needs that have not yet passed in this
/// invocation. Nothing is due while the evidence is damaged.
fn due<'a>(
    scheduler: &mut Scheduler<'a>,
    all: &'a [SelectedCheck<'a>],
    rounds: u32,
) -> Result<Vec<&'a SelectedCheck<'a>>> {
    let Scheduler { runs, options, succeeded, .. } = scheduler;
    let (ledger, config, mut names) = (&mut runs.recorder.ledger, &runs.project.config, Vec::new());
    for selected in wanted(all) {
        let content = selected.content(&runs.snapshot, ledger)?;
        let state = ledger.check_state(selected.name, &content)?;
        let streak = state.streak(&selected.rule);
        if rounds == 0 {
            ledger.verify_runs(&state, streak.required)?;
        }
        let least_rounds =
            if options.fresh { selected.rule.stable_passes } else { (!options.if_stale).into() };
        let latest = state.tally.latest.unwrap_or(Status::Missing);
        let verdict = verdict::of_check(latest, streak.passes, streak.required);
        if rounds < least_rounds || verdict != Verdict::Stable {
            names.push(selected.name);
        }
    }
    let names = config.with_needs(names, |need| !succeeded.contains(need));
    Ok(all.iter().filter(|it| ledger.problems().is_empty() && names.contains(&it.name)).collect())
}

/// Lists the files of any wanted check whose bytes a round has changed.
fn changes(
    runs: &RunRecorder,
    before: &Snapshot,
    all: &[SelectedCheck],
) -> Result<Vec<FileChange>> {
    let mut changes = BTreeMap::new();
    if before.content != runs.snapshot.content {
        for selected in wanted(all) {
            let written = runs.writes(before, &Sightings::default(), selected)?.into_iter();
            changes.extend(written.map(|change| (change.path.clone(), change)));
        }
    }
    Ok(changes.into_values().collect())
}
