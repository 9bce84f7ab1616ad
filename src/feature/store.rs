//! One feature on disk: opening it, recording an event, and keeping the derived files in step.

use super::{
    catalog, damage, derived,
    dir::FeatureDir,
    event::FeatureEvent,
    files::{PRD, SUMMARY},
    free_text,
    log::EventLog,
    merged, refusal,
    state::{FeatureState, Phase},
};
use crate::{
    model::{Error, ErrorCode, Result, text},
    project::Project,
    sys::fs::Lock,
};

pub struct Feature<'p> {
    pub log: EventLog<'p, FeatureEvent>,
    pub state: FeatureState,
    lock: Option<Lock>,
}

impl<'p> Feature<'p> {
    /// Opens it to be looked at, whatever its history is like.
    pub fn read(project: &'p Project, name: &str) -> Result<Self> {
        Self::read_from(catalog::existing(project, name)?)
    }

    /// Opens every feature in turn, in the order of their names.
    pub fn read_all(project: &'p Project) -> Result<impl Iterator<Item = Result<Self>>> {
        Ok(Self::read_each(project, catalog::names(project)?))
    }

    /// The caller may hold this one's lock, so it is not opened again.
    pub(super) fn read_others(&self) -> Result<impl Iterator<Item = Result<Self>>> {
        let mut names = catalog::names(self.project())?;
        names.retain(|name| name != self.name());
        Ok(Self::read_each(self.project(), names))
    }

    fn read_each(project: &'p Project, names: Vec<String>) -> impl Iterator<Item = Result<Self>> {
        names.into_iter().map(|name| Self::read_from(catalog::dir_for(project, &name)?))
    }

    fn read_from(dir: FeatureDir<'p>) -> Result<Self> {
        let feature = Self { lock: None, ..Self::load(dir.lock_if_pending(), dir)? };
        // Where nothing can be written, it is still there to be read.
        if !merged::jumbled_files(&feature.log, &feature.state).is_empty()
            && let Ok(tidied) = Self::edit(feature.project(), feature.name())
        {
            return Ok(Self { lock: None, ..tidied });
        }
        Ok(feature)
    }

    /// Opens it to be changed. This holds the feature's lock, and refuses a damaged history.
    pub fn edit(project: &'p Project, name: &str) -> Result<Self> {
        let dir = catalog::existing(project, name)?;
        let feature = Self::load(Some(dir.lock()?), dir)?;
        feature.ensure_undamaged().map(|()| feature)
    }

    /// Puts back lost events from this machine's copies, and writes the derived files again.
    pub fn restore(project: &'p Project, name: &str) -> Result<Self> {
        let dir = catalog::existing(project, name)?;
        let lock = Some(dir.lock()?);
        let log = EventLog::read(dir)?.restore()?;
        let feature = Self { state: FeatureState::fold(&log.entries), log, lock };
        feature.state.done_records().try_for_each(|record| feature.dir().recover(record))?;
        feature.ensure_undamaged()?;
        feature.write_derived(&[]).map(|()| feature)
    }

    /// With the lock, this also completes a write that a crash cut short, and tidies up after a merge.
    pub(super) fn load(lock: Option<Lock>, dir: FeatureDir<'p>) -> Result<Self> {
        let log = EventLog::read(dir)?;
        let feature = Self { state: FeatureState::fold(&log.entries), log, lock };
        let repairable = feature.lock.is_some() && feature.log.problems.is_empty();
        if repairable && feature.dir().is_pending() && !feature.log.entries.is_empty() {
            feature.dir().remove_temp_files();
            feature.write_derived(&[])?;
        } else if repairable {
            for (name, text) in merged::jumbled_files(&feature.log, &feature.state) {
                feature.dir().write(&name, &text)?;
            }
        }
        Ok(feature)
    }

    pub(super) fn reload(self) -> Result<Self> {
        Self::load(self.lock, self.log.dir)
    }

    pub fn name(&self) -> &str {
        &self.log.dir.owner
    }

    pub fn phase(&self) -> Phase {
        self.state.phase
    }

    pub fn dir(&self) -> &FeatureDir<'p> {
        &self.log.dir
    }

    pub fn project(&self) -> &'p Project {
        self.log.dir.project
    }

    pub(super) fn text_of_flag(&self, flag: &str, text: &str) -> Result<String> {
        free_text::of_flag(self.project(), flag, text)
    }

    pub(super) fn command(&self, words: &str, rest: &str) -> String {
        refusal::command(words, self.name(), rest)
    }

    pub(super) fn record(&mut self, event: FeatureEvent) -> Result<()> {
        debug_assert!(self.lock.is_some(), "events are written under the lock");
        let before = derived::all_files(&self.state);
        self.log.append(event)?;
        self.state = FeatureState::fold(&self.log.entries);
        self.write_derived(&before)
    }

    /// A file that the event did not touch is left as it is, so that `audit` still sees an edit.
    fn write_derived(&self, unchanged: &[(String, String)]) -> Result<()> {
        let (dir, files) = (self.dir(), derived::all_files(&self.state));
        for (name, text) in files.iter().filter(|file| !unchanged.contains(file)) {
            dir.update(name, text)?;
        }
        // The summary must not go on saying "confirmed" after a new question has withdrawn that.
        if self.state.clarification.confirmation.is_none()
            && let Ok(Some(summary)) = dir.read(SUMMARY)
            && derived::without_confirmation(&summary) != summary
        {
            dir.write(SUMMARY, &derived::without_confirmation(&summary))?;
        }
        if let Some(FeatureEvent::Started { prd, .. } | FeatureEvent::Replanned { prd, .. }) =
            self.log.entries.last().map(|entry| &entry.body)
            && let Some(imported) = prd
            && !dir.path(PRD).exists()
        {
            dir.write(PRD, &imported.text)?;
        }
        self.state.done_records().try_for_each(|record| dir.back_up(record))?;
        self.log.settle()
    }

    fn ensure_undamaged(&self) -> Result<()> {
        damage::refuse(self.name(), &damage::to_history(&self.log, &self.state))
    }

    /// `what` completes "… is in phase X, so …".
    pub(super) fn require_phase(&self, allowed: &[Phase], what: &str) -> Result<()> {
        if allowed.contains(&self.phase()) { Ok(()) } else { Err(self.wrong_phase(allowed, what)) }
    }

    pub(super) fn wrong_phase(&self, allowed: &[Phase], what: &str) -> Error {
        let mut message = format!("\"{}\" is in phase {}, so {what}", self.name(), self.phase());
        if self.phase() == Phase::Implement {
            let open: Vec<&str> = self.state.open_tasks().iter().map(|task| &*task.id).collect();
            message += &format!(" (open tasks: {})", text::join_truncated(&open, 50));
        }
        let (advice, words, rest) = match self.phase() {
            Phase::Paused => ("the user may go on", "resume", "--reason R"),
            _ if allowed == [Phase::Clarify] => ("unlock the contract", "replan", "--reason R"),
            _ => ("see what is due", "next", ""),
        };
        let hint = format!("{advice} with: {}", self.command(words, rest));
        ErrorCode::WrongPhase.error(message, hint)
    }
}
