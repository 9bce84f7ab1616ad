//! Starting a feature, and the two steps that are a person's to decide.

use super::{
    catalog, contract, event::FeatureEvent, files::InputFile, free_text, overview::Overview,
    refusal, state::Phase, store::Feature,
};
use crate::{
    model::{ErrorCode, Result},
    project::Project,
};

pub struct NewRequest {
    pub name: String,
    /// These are the user's own words for what they want.
    pub words: Option<String>,
    pub prd: Option<InputFile>,
}

pub fn start(
    project: &Project,
    NewRequest { name, words, prd }: NewRequest,
) -> Result<Feature<'_>> {
    let words = words.map(|words| free_text::of_flag(project, "--words", &words)).transpose()?;
    if free_text::holds_secret(project, &name) {
        let message = "that name holds a secret, and a feature's folder is to be committed";
        return Err(ErrorCode::BadName.error(message, "choose another name, like order-export"));
    }
    let dir = catalog::dir_for(project, &name)?;
    let lock = dir.lock()?;
    // Names that differ only in case share a folder on macOS.
    let others = catalog::names(project)?;
    if let Some(taken) = others.iter().find(|other| other.to_lowercase() == name.to_lowercase()) {
        let next = refusal::command("next", taken, "");
        let hint = format!("choose another name, or go on with: {next}");
        let message = format!("the feature \"{taken}\" already exists");
        return Err(ErrorCode::Exists.error(message, hint));
    }
    let mut feature = Feature::load(Some(lock), dir)?;
    let prd = prd.map(|file| contract::import_prd(&feature, file)).transpose()?;
    let mut overview = Overview::edit(project)?;
    if !overview.has_events() {
        overview.create_skeleton()?;
        // An overview that was there before the first feature is a person's, and is taken as it is.
        if others.is_empty() {
            overview.adopt()?;
        }
    }
    drop(overview);
    feature.dir().remove_temp_files();
    feature.log.append(FeatureEvent::Started { prd, request: words })?;
    // The new log is pending, so loading it writes every derived file.
    feature.reload()
}

pub struct ReplanRequest {
    pub reason: String,
    pub boundaries_changed: bool,
    pub prd: Option<InputFile>,
}

pub fn replan(feature: &mut Feature, request: ReplanRequest) -> Result<()> {
    let ReplanRequest { reason, boundaries_changed, prd } = request;
    let reason = feature.text_of_flag("--reason", &reason)?;
    if feature.phase() == Phase::Paused {
        return Err(feature.wrong_phase(&[], "it can't be replanned before it is resumed"));
    }
    if feature.state.contract.is_none() {
        let message = format!("\"{}\" has no locked contract to replan", feature.name());
        let lock = feature.command("clarify-done", "");
        let hint = format!("change its files freely, then run: {lock}");
        return Err(ErrorCode::WrongPhase.error(message, hint));
    }
    let prd = prd.map(|file| contract::import_prd(feature, file)).transpose()?;
    feature.record(FeatureEvent::Replanned { reason, boundaries_changed, prd })
}

pub fn resume(feature: &mut Feature, reason: &str) -> Result<()> {
    let reason = feature.text_of_flag("--reason", reason)?;
    feature.require_phase(&[Phase::Paused], "there is nothing to resume")?;
    feature.record(FeatureEvent::Resumed { reason })
}
