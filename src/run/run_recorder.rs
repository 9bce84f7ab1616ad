//! Brackets each run with two scans, and turns it into a receipt.

use std::{path::PathBuf, sync::Arc, time::Duration};

use super::{
    failing::{self, TestSource},
    progress::{Listener, Progress},
    void::void,
};
use crate::{
    config,
    evidence::{self, FinishedRun, Ledger, Recorder, artifacts, receipt::RunStart},
    model::{Observation, Result, Status},
    project::{Project, SelectedCheck},
    sys::process::Stopwatch,
    worktree::{self, FileChange, Sightings, Snapshot, Watch},
};

pub(super) struct RunRecorder<'a> {
    pub project: &'a Project,
    pub listener: &'a Listener,
    pub recorder: Recorder,
    /// The latest scan. It is also the next run's first, so a write between two runs counts
    /// against the later one.
    pub snapshot: Arc<Snapshot>,
    /// Whether gates run side by side, so that each must allow the `rewrites` of all.
    pub in_parallel: bool,
    /// Whether the runs serve a probe, and so count towards nothing.
    pub is_probing: bool,
}

/// A run that has been recorded as started.
pub(super) struct StartedRun<'a> {
    pub selected: &'a SelectedCheck<'a>,
    pub artifacts: PathBuf,
    pub start: RunStart,
    before: Arc<Snapshot>,
    watch: Watch,
    pub clock: Stopwatch,
}

impl<'a> RunRecorder<'a> {
    pub fn begin(&mut self, batch: &[&'a SelectedCheck<'a>]) -> Result<Vec<StartedRun<'a>>> {
        let (root, snapshot) = (&self.project.root, &self.snapshot);
        let starts = starts(self.project, snapshot, &mut self.recorder.ledger, batch)?;
        match self.is_probing {
            true => self.recorder.begin_unsigned(&starts),
            false => self.recorder.begin(&starts)?,
        }
        snapshot.outwait_clock_tick();
        let started = batch.iter().zip(starts).map(|(&selected, start)| {
            let subject = &selected.declaration.subject();
            (self.listener)(Progress::Started { name: selected.name, subject });
            let (artifacts, before) = (root.join(&start.folder), self.snapshot.clone());
            let watch = Watch::start(&self.project.worktree, before.clone());
            StartedRun { selected, artifacts, start, before, watch, clock: Stopwatch::start() }
        });
        Ok(started.collect())
    }

    pub fn rescan(&mut self) -> Result<()> {
        self.snapshot = Arc::new(worktree::rescan(&self.project.worktree, &self.snapshot)?);
        Ok(())
    }

    /// Call `rescan` first. Returns the status that was recorded.
    pub fn finish(
        &mut self,
        started: StartedRun,
        mut observation: Observation,
        duration: Duration,
    ) -> Result<Status> {
        let StartedRun { selected, start, before, mut watch, .. } = started;
        let changes = self.writes(&before, &watch.stop(), selected)?;
        let source = TestSource(&self.project.worktree.repository, &before);
        let failing =
            self.recorder.ledger.history().failing.get(selected.name).cloned().unwrap_or_default();
        failing::annotate(source, &failing, &mut observation);
        if observation.outcome.status() == Status::Pass && !changes.is_empty() {
            observation = void(observation, &changes);
        }
        let (status, content) = (observation.outcome.status(), start.content.clone());
        if status == Status::Pass {
            let worktree = &self.project.worktree;
            worktree::note_written_reports(worktree, selected.name, &before, &self.snapshot);
        }
        let after = (!changes.is_empty())
            .then(|| selected.content(&self.snapshot, &mut self.recorder.ledger));
        let content_after = after.transpose()?.filter(|after| *after != content);
        let finished = FinishedRun { observation, duration: Some(duration), content_after };
        if self.is_probing {
            let done = self.project.full_redactor().setting(&config::describe(selected.check));
            self.recorder.finish_probe(done, start, finished)?;
            (self.listener)(Progress::Probed { name: selected.name });
            return Ok(status);
        }
        let stored = self.recorder.finish(start, finished)?;
        let state = self.recorder.ledger.check_state(selected.name, &content)?;
        if let Some(run) = stored.receipt.run() {
            (self.listener)(Progress::Finished { run, streak: state.streak(&selected.rule) });
        }
        Ok(status)
    }

    /// Lists what was changed in a check's files between an earlier scan and the latest.
    pub fn writes(
        &self,
        before: &Snapshot,
        sightings: &Sightings,
        selected: &SelectedCheck,
    ) -> Result<Vec<FileChange>> {
        let config = &self.project.config;
        let mut rewrites = config.rewrites.to_vec();
        let gates =
            config.gates.iter().filter(|gate| self.in_parallel || gate.name == selected.name);
        rewrites.extend(gates.flat_map(|gate| gate.rewrites.to_vec()));
        // Servers start together and stay up, so what they write can't be laid at one check's door.
        if self.in_parallel || !config.servers_for(selected.check).is_empty() {
            rewrites.extend(config.servers.iter().flat_map(|server| server.rewrites.to_vec()));
        }
        let (worktree, after) = (&self.project.worktree, &self.snapshot);
        worktree::writes(worktree, before, after, sightings, &selected.scope, &rewrites)
    }
}

/// Describes runs that start now, and makes the folders for their artifacts.
pub fn starts(
    project: &Project,
    snapshot: &Snapshot,
    ledger: &mut Ledger,
    batch: &[&SelectedCheck],
) -> Result<Vec<RunStart>> {
    let Project { root, worktree, config_blobs, .. } = project;
    let remember = || worktree::remember(worktree, snapshot);
    let differences =
        rayon::join(|| worktree::differences_from_head(worktree, snapshot), remember).0?;
    let dirty = differences.as_ref().is_none_or(|files| !files.is_empty());
    let uncommitted = differences.filter(|_| dirty).map(|files| worktree::delta(&files));
    let start = |selected: &&SelectedCheck| {
        Ok(RunStart {
            check: selected.declaration.clone(),
            content: selected.content(snapshot, ledger)?,
            tree: snapshot.content.clone(),
            root: worktree.repository.root_prefix(),
            head: snapshot.head.commit.clone(),
            branch: snapshot.head.branch.clone(),
            dirty,
            uncommitted,
            config_blobs: config_blobs.clone(),
            started: evidence::timestamp(),
            folder: artifacts::create_folder(root, selected.name)?,
        })
    };
    batch.iter().map(start).collect()
}
