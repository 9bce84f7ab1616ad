//! One feature on disk: opening it, recording an event, and keeping the derived files in step.

use super::{
    catalog::existing,
    clarify, contract, evaluation,
    event::Event,
    log::Log,
    place::Place,
    state::{Phase, State},
};
use crate::{fs::Lock, model::Result, verify::Project};

pub(super) const DONE_FOLDER: &str = "done";

/// Files that two worktrees may both rewrite keep the lines of both, and the user's words keep
/// their bytes.
const ATTRIBUTES: &str = "/failure-log.md merge=union\n/clarification/questions.md merge=union\n\
    /clarification/answers.md -text merge=union\n\
    /clarification/quality-expectations.md -text merge=union\n";

pub struct Feature<'p> {
    pub(super) log: Log<'p, Event>,
    pub(super) state: State,
    lock: Option<Lock>,
}

impl<'p> Feature<'p> {
    /// To look at.
    pub fn read(project: &'p Project, name: &str) -> Result<Self> {
        let place = existing(project, name)?;
        let lock = place.lock_if_pending();
        Ok(Self { lock: None, ..Self::load(place, lock)? })
    }

    /// To change. Holds the feature's lock, and refuses a damaged history.
    pub fn edit(project: &'p Project, name: &str) -> Result<Self> {
        let place = existing(project, name)?;
        let lock = place.lock()?;
        let feature = Self::load(place, Some(lock))?;
        feature.require_whole()?;
        Ok(feature)
    }

    /// Puts back lost events from this machine's copies, and writes the derived files again.
    pub fn restore(project: &'p Project, name: &str) -> Result<Self> {
        let place = existing(project, name)?;
        let lock = place.lock()?;
        let log = Log::read(place)?.restore()?;
        let feature = Self { state: State::fold(&log.entries), log, lock: Some(lock) };
        feature.records().try_for_each(|record| feature.place().recover(record))?;
        feature.require_whole()?;
        feature.write_derived(&[])?;
        Ok(feature)
    }

    pub(super) fn load(place: Place<'p>, lock: Option<Lock>) -> Result<Self> {
        let log = Log::read(place)?;
        let feature = Self { state: State::fold(&log.entries), log, lock };
        let repairable = feature.lock.is_some() && feature.log.problems.is_empty();
        if repairable && feature.place().is_pending() && !feature.log.entries.is_empty() {
            feature.place().sweep(&[clarify::FOLDER, evaluation::FOLDER, DONE_FOLDER]);
            feature.write_derived(&[])?;
        }
        Ok(feature)
    }

    pub(super) fn reload(self) -> Result<Self> {
        Self::load(self.log.place, self.lock)
    }

    pub fn name(&self) -> &str {
        &self.log.place.owner
    }

    pub fn phase(&self) -> Phase {
        self.state.phase
    }

    pub(super) fn place(&self) -> &Place<'p> {
        &self.log.place
    }

    pub(super) fn project(&self) -> &'p Project {
        self.log.place.project
    }

    /// Events are committed, so only the user's own words are stored unmasked.
    pub(super) fn masked(&self, text: &str) -> String {
        self.project().redactor.text(text)
    }

    pub(super) fn record(&mut self, event: Event) -> Result<()> {
        debug_assert!(self.lock.is_some(), "events are written under the lock");
        let before = self.derived();
        self.log.append(event)?;
        self.state = State::fold(&self.log.entries);
        self.write_derived(&before)
    }

    fn derived(&self) -> Vec<(String, String)> {
        let mut files = clarify::files(&self.state.clarification);
        files.extend(evaluation::files(&self.state));
        files.push((".gitattributes".to_owned(), ATTRIBUTES.to_owned()));
        files
    }

    /// A file that the event did not touch is left as it is, so that `audit` still sees an edit.
    fn write_derived(&self, unchanged: &[(String, String)]) -> Result<()> {
        for (name, text) in self.derived().iter().filter(|file| !unchanged.contains(file)) {
            self.place().update(name, text)?;
        }
        clarify::drop_withdrawn_confirmation(self)?;
        contract::write_imported(self)?;
        self.records().try_for_each(|record| self.place().back_up(record))?;
        self.log.settle()
    }

    /// The done records that the claims name. Any key can sign an event, so a path is not taken on trust.
    pub(super) fn records(&self) -> impl Iterator<Item = &str> {
        let is_placed = |record: &&str| {
            record
                .split_once('/')
                .is_some_and(|(folder, name)| folder == DONE_FOLDER && !name.contains('/'))
        };
        self.state.claims.iter().map(|claim| &*claim.value.record).filter(is_placed)
    }
}
