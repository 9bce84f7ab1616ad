//! Brackets each run with two scans, and turns it into a receipt.

use std::{
    path::PathBuf,
    rc::Rc,
    time::{Duration, Instant},
};

use super::{Event, Listener, Project, failing, target::Target, void};
use crate::{
    config::Check,
    evidence::{self, Finished, Recorder, artifacts, receipt::Start},
    model::{Observation, Result, Status},
    worktree::{Change, Snapshot},
};

pub(super) struct Bench<'a> {
    pub project: &'a Project,
    pub listener: &'a Listener,
    pub recorder: Recorder,
    /// The latest scan. It is also the next run's first, so a write between two runs counts
    /// against the later one.
    pub snapshot: Rc<Snapshot>,
    /// Whether gates run side by side, so that each must allow the `rewrites` of all.
    pub in_parallel: bool,
}

/// A run that has been recorded as started.
pub(super) struct Begun<'a> {
    pub target: &'a Target<'a>,
    pub artifacts: PathBuf,
    pub start: Start,
    before: Rc<Snapshot>,
    clock: Instant,
}

impl Begun<'_> {
    pub fn elapsed(&self) -> Duration {
        self.clock.elapsed()
    }
}

impl<'a> Bench<'a> {
    pub fn begin(&mut self, targets: &[&'a Target<'a>]) -> Result<Vec<Begun<'a>>> {
        let Project { root, worktree, config_blobs, .. } = self.project;
        let snapshot: &Snapshot = &self.snapshot;
        let (dirty, ()) =
            rayon::join(|| worktree.is_dirty(snapshot), || worktree.remember(snapshot));
        let dirty = dirty?;
        let start = |target: &&Target| {
            Ok(Start {
                check: target.declaration.clone(),
                content: snapshot.content_in(&target.scope),
                tree: snapshot.content.clone(),
                root: worktree.place(),
                head: snapshot.head.commit.clone(),
                branch: snapshot.head.branch.clone(),
                dirty,
                config_blobs: config_blobs.clone(),
                started: evidence::timestamp(),
                folder: artifacts::create_folder(root, target.name())?,
            })
        };
        let starts = targets.iter().map(start).collect::<Result<Vec<Start>>>()?;
        self.recorder.begin(&starts)?;
        snapshot.outwait_clock_tick();
        let begun = targets.iter().zip(starts).map(|(&target, start)| {
            (self.listener)(Event::Started {
                name: target.name(),
                subject: &target.declaration.subject(),
            });
            Begun {
                target,
                artifacts: root.join(&start.folder),
                start,
                before: self.snapshot.clone(),
                clock: Instant::now(),
            }
        });
        Ok(begun.collect())
    }

    pub fn rescan(&mut self) -> Result<()> {
        self.snapshot = Rc::new(self.project.worktree.rescan(&self.snapshot)?);
        Ok(())
    }

    /// Call `rescan` first. Returns the status that was recorded.
    pub fn finish(
        &mut self,
        begun: Begun,
        mut observation: Observation,
        duration: Duration,
    ) -> Result<Status> {
        let Begun { target, start, before, .. } = begun;
        let changes = self.writes(&before, target)?;
        failing::annotate(
            self.project,
            &before,
            self.recorder.ledger.history(),
            target.name(),
            &mut observation,
        );
        if observation.status == Status::Pass && !changes.is_empty() {
            void::void(&mut observation, &changes);
        }
        let content = start.content.clone();
        let content_after = (!changes.is_empty())
            .then(|| self.snapshot.content_in(&target.scope))
            .filter(|after| *after != content);
        let status = observation.status;
        let stored = self
            .recorder
            .finish(start, Finished { observation, duration: Some(duration), content_after })?;
        let standing = self.recorder.ledger.standing(target.name(), &content)?;
        let required = standing.required(target.stable_passes);
        if let Some(run) = stored.receipt.run() {
            (self.listener)(Event::Finished { run, streak: standing.tally.streak, required });
        }
        Ok(status)
    }

    /// What was written in a check's files between an earlier scan and the latest.
    pub fn writes(&self, before: &Snapshot, target: &Target) -> Result<Vec<Change>> {
        let config = &self.project.config;
        let writers: Vec<Check> =
            if self.in_parallel { config.checks().collect() } else { vec![target.check] };
        let of_gates = writers.iter().filter_map(|check| {
            if let Check::Gate(gate) = check { Some(&gate.rewrites) } else { None }
        });
        // Servers start together and stay up, so what they write can't be laid at one check's door.
        let of_servers = config
            .servers
            .iter()
            .filter(|_| !matches!(target.check, Check::Gate(_)))
            .map(|server| &server.rewrites);
        let rewrites: Vec<String> = of_gates
            .chain(of_servers)
            .chain([&config.rewrites])
            .flat_map(|list| list.iter().cloned())
            .collect();
        self.project.worktree.writes(before, &self.snapshot, &target.scope, &rewrites)
    }
}
