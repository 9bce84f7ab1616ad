//! Starting a feature, and the two transitions that are a person's to decide.

use super::{
    Feature, catalog, contract,
    event::{Event, ImportedPrd},
    overview,
    refusal::require_text,
    state::Phase,
};
use crate::{
    model::{Error, Result, text},
    verify::Project,
};

impl<'p> Feature<'p> {
    pub fn start(
        project: &'p Project,
        name: &str,
        request: Option<String>,
        prd: Option<ImportedPrd>,
    ) -> Result<Self> {
        request.iter().try_for_each(|words| require_text("--words", words))?;
        let place = catalog::place(project, name)?;
        let lock = place.lock()?;
        // Names that differ only in case share a folder on macOS.
        let taken = catalog::names(project)?;
        if let Some(taken) = taken.iter().find(|n| n.to_lowercase() == name.to_lowercase()) {
            let next = text::command_line(&["harness", "next", taken]);
            return Err(Error::refused(
                "exists",
                format!("the feature \"{taken}\" already exists"),
                format!("choose another name, or go on with: {next}"),
            ));
        }
        let mut feature = Self::load(place, Some(lock))?;
        contract::require_room_for(&feature, prd.as_ref())?;
        overview::create_skeleton(project, taken.is_empty())?;
        feature.place().sweep(&[]);
        feature.log.append(Event::Started { prd, request })?;
        // The new log is pending, so loading it writes every derived file.
        feature.reload()
    }

    pub fn replan(
        &mut self,
        reason: &str,
        boundaries_changed: bool,
        prd: Option<ImportedPrd>,
    ) -> Result<()> {
        require_text("--reason", reason)?;
        if self.phase() == Phase::Paused {
            return Err(self.wrong_phase("it can't be replanned before it is resumed", &[]));
        }
        if self.state.contract.is_none() {
            return Err(Error::refused(
                "wrong-phase",
                format!("\"{}\" has no locked contract to replan", self.name()),
                format!("change its files freely, then run: {}", self.command("clarify-done", "")),
            ));
        }
        contract::require_room_for(self, prd.as_ref())?;
        self.record(Event::Replanned { reason: self.masked(reason), boundaries_changed, prd })
    }

    pub fn resume(&mut self, reason: &str) -> Result<()> {
        require_text("--reason", reason)?;
        self.require_phase(&[Phase::Paused], "there is nothing to resume")?;
        self.record(Event::Resumed { reason: self.masked(reason) })
    }
}
