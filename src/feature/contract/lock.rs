//! Locking the contract, and reading it back only while it is unchanged.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use super::{
    formats::{PlannedTask, Rubric, RubricItem, Tasks},
    prd, rules,
};
use crate::{
    feature::{
        event::{FeatureEvent, LockedContract, LockedTask},
        files::{CONTRACT, PRD, RUBRIC, SUMMARY, TASKS},
        markdown,
        refusal::refuse_if_any,
        state::Phase,
        store::Feature,
        summary,
    },
    model::{Digest, ErrorCode, Result},
};

/// The parts of a locked, unchanged contract that harness acts on.
pub struct Contract {
    /// This is the id of the event that locked it.
    pub id: Digest,
    pub items: Vec<RubricItem>,
    pub stable_evaluations: u32,
    pub pass_score: f64,
    pub max_cycles: u32,
    pub stable_passes: Option<u32>,
}

/// Checks the contract and locks it. Returns warnings.
pub fn lock(feature: &mut Feature) -> Result<Vec<String>> {
    feature.require_phase(&[Phase::Clarify], "its contract is already locked")?;
    let (files, review) = (fingerprints(feature), rules::review(feature));
    let hint = if summary::is_confirmed(feature) || feature.state.contract.is_some() {
        format!("settle these, then run: {}", feature.command("clarify-done", ""))
    } else {
        let next = feature.command("next", "");
        format!("have the summary confirmed before you write any contract file. See: {next}")
    };
    refuse_if_any(ErrorCode::Incomplete, "the contract can't be locked", &review.faults, &hint)?;
    let passages = prd::requirements(&feature.dir().text_of(PRD));
    let lock_task = |PlannedTask { id, title, description, requirements }| {
        let texts = prd::numbers_in(&requirements).filter_map(|n| passages.get(&n)).join("\n");
        let digest = markdown::fingerprint(&format!("{}\n{description}\n{texts}\n{title}", id.0));
        let requirements = prd::numbers_in(&requirements).map(prd::label).collect();
        LockedTask { id: id.0, title: feature.project().masked(&title), requirements, digest }
    };
    let (settings, budget) = (&feature.project().config.feature, review.tasks.budget);
    feature.record(FeatureEvent::Locked(LockedContract {
        files,
        tasks: review.tasks.tasks.into_iter().map(lock_task).collect(),
        stable_evaluations: budget.stable_evaluations.unwrap_or(settings.stable_evaluations),
        pass_score: budget.pass_score.unwrap_or(settings.pass_score),
    }))?;
    Ok(review.warnings)
}

/// Reads the contract, and refuses one that has changed since it was locked.
pub fn locked(feature: &Feature) -> Result<Contract> {
    let (code, hint) = (ErrorCode::ContractChanged, replan_hint(feature));
    refuse_if_any(code, "the contract has changed", &changes(feature), &hint)?;
    let unreadable = |cause: String| code.error(cause, &hint);
    let locked = feature.state.contract.as_ref();
    let locked = locked.ok_or_else(|| unreadable("the contract is not locked".into()))?;
    let budget = Tasks::parse(&feature.dir().text_of(TASKS)).map_err(unreadable)?.budget;
    let settings = &feature.project().config.feature;
    // The config may come to demand more than it did at the lock, and never less.
    let count = settings.stable_evaluations.max(locked.value.stable_evaluations);
    let pass_score = settings.pass_score.max(locked.value.pass_score);
    Ok(Contract {
        id: locked.id.clone(),
        items: Rubric::parse(&feature.dir().text_of(RUBRIC)).map_err(unreadable)?.items,
        stable_evaluations: budget.stable_evaluations.unwrap_or(count),
        pass_score: budget.pass_score.unwrap_or(pass_score),
        max_cycles: budget.max_cycles.unwrap_or(settings.max_cycles),
        stable_passes: budget.stable_passes,
    })
}

/// Tells how the files differ from the locked ones.
pub fn changes(feature: &Feature) -> Vec<String> {
    let locked = match &feature.state.contract {
        Some(contract) if feature.phase() != Phase::Clarify => &contract.value.files,
        _ => return Vec::new(),
    };
    let found = fingerprints(feature);
    let describe = |file: &str| {
        let how = match (locked.get(file), found.get(file)) {
            (before, now) if before == now => return None,
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        Some(format!("{} was {how} after the contract was locked", feature.dir().shown(file)))
    };
    CONTRACT.into_iter().chain([SUMMARY]).filter_map(describe).collect()
}

pub fn replan_hint(feature: &Feature) -> String {
    format!("undo the change, or run: {}", feature.command("replan", "--reason R"))
}

fn fingerprints(feature: &Feature) -> BTreeMap<String, String> {
    let print = |file: &str| match feature.dir().read(file) {
        Ok(text) => text.map(|text| (file.to_owned(), fingerprint(file, &text))),
        Err(_) => Some((file.to_owned(), "unreadable".to_owned())),
    };
    CONTRACT.into_iter().chain([SUMMARY]).filter_map(print).collect()
}

/// Events store this, so its result for a text must never change.
fn fingerprint(file: &str, text: &str) -> String {
    match serde_json::from_str::<Value>(text) {
        Ok(mut value) if file.ends_with(".json") => {
            normalize_numbers(&mut value);
            value.sort_all_objects();
            format!("blake3:{}", Digest::of(value.to_string().as_bytes()))
        }
        _ => markdown::fingerprint(text),
    }
}

/// A formatter may write `1.0` as `1`.
fn normalize_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.as_f64().into(),
        Value::Array(items) => items.iter_mut().for_each(normalize_numbers),
        Value::Object(entries) => entries.values_mut().for_each(normalize_numbers),
        _ => {}
    }
}
