//! Locking the contract, and reading it back only while it is unchanged.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{FILES, Item, PRD, RUBRIC, Rubric, TASKS, Tasks, formats::Task, prd, rules};
use crate::{
    feature::{
        Feature, Phase,
        clarify::SUMMARY,
        event::{Event, LockedContract, LockedTask},
        markdown,
        refusal::refusal,
    },
    model::{Error, Result},
};

/// The parts of a locked, unchanged contract that harness acts on.
pub struct Contract {
    /// The id of the event that locked it.
    pub id: String,
    pub items: Vec<Item>,
    pub stable_evaluations: u32,
    pub pass_score: f64,
    pub max_cycles: u32,
    pub stable_passes: Option<u32>,
}

/// Stored in events, so its result for a text must never change.
fn fingerprint(file: &str, text: &str) -> String {
    match serde_json::from_str::<Value>(text) {
        Ok(mut value) if file.ends_with(".json") => {
            settle_numbers(&mut value);
            value.sort_all_objects();
            format!("blake3:{}", blake3::hash(value.to_string().as_bytes()))
        }
        _ => markdown::fingerprint(text),
    }
}

/// A formatter may write `1.0` as `1`.
fn settle_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.as_f64().into(),
        Value::Array(items) => items.iter_mut().for_each(settle_numbers),
        Value::Object(entries) => entries.values_mut().for_each(settle_numbers),
        _ => {}
    }
}

impl Feature<'_> {
    fn fingerprints(&self) -> BTreeMap<String, String> {
        let print = |file: &str| match self.place().read(file) {
            Ok(text) => text.map(|text| (file.to_owned(), fingerprint(file, &text))),
            Err(_) => Some((file.to_owned(), "unreadable".to_owned())),
        };
        FILES.into_iter().chain([SUMMARY]).filter_map(print).collect()
    }

    /// Checks the contract and locks it. Returns warnings.
    pub fn lock_contract(&mut self) -> Result<Vec<String>> {
        self.require_phase(&[Phase::Clarify], "its contract is already locked")?;
        let files = self.fingerprints();
        let review = rules::review(self);
        if !review.faults.is_empty() {
            let hint = if self.is_confirmed() || self.state.contract.is_some() {
                format!("settle these, then run: {}", self.command("clarify-done", ""))
            } else {
                let next = self.command("next", "");
                format!(
                    "have the summary confirmed before you write any contract file. See: {next}"
                )
            };
            return Err(refusal(
                "incomplete",
                "the contract can't be locked",
                &review.faults,
                hint,
            ));
        }
        let requirements = prd::requirements(&self.text_of(PRD));
        let lock = |task: &Task| {
            let numbers = task.requirement_numbers();
            let texts = numbers.iter().filter_map(|number| requirements.get(number));
            let texts: Vec<&str> = texts.map(String::as_str).collect();
            let whole = format!("{}\n{}\n{}", task.id.0, task.description, texts.join("\n"));
            LockedTask {
                id: task.id.0.clone(),
                title: task.title.clone(),
                requirements: numbers.iter().map(|number| prd::label(*number)).collect(),
                digest: markdown::fingerprint(&format!("{whole}\n{}", task.title)),
            }
        };
        let settings = &self.project().config.feature;
        let budget = &review.tasks.budget;
        self.record(Event::Locked(LockedContract {
            files,
            tasks: review.tasks.tasks.iter().map(lock).collect(),
            stable_evaluations: budget.stable_evaluations.unwrap_or(settings.stable_evaluations),
            pass_score: budget.pass_score.unwrap_or(settings.pass_score),
        }))?;
        Ok(review.warnings)
    }

    /// How the files differ from the locked ones.
    pub(in crate::feature) fn contract_changes(&self) -> Vec<String> {
        let locked = self.state.contract.as_ref().filter(|_| self.phase() != Phase::Clarify);
        let Some(locked) = locked.map(|contract| &contract.value.files) else { return vec![] };
        let found = self.fingerprints();
        let describe = |file: &str| {
            let how = match (locked.get(file), found.get(file)) {
                (before, now) if before == now => return None,
                (None, _) => "added",
                (_, None) => "removed",
                _ => "changed",
            };
            Some(format!("{} was {how} after the contract was locked", self.place().shown(file)))
        };
        FILES.into_iter().chain([SUMMARY]).filter_map(describe).collect()
    }

    pub(in crate::feature) fn replan_hint(&self) -> String {
        format!("undo the change, or run: {}", self.command("replan", "--reason R"))
    }

    /// Refuses one that has changed since it was locked.
    pub(in crate::feature) fn contract(&self) -> Result<Contract> {
        let replan = self.replan_hint();
        let changes = self.contract_changes();
        if !changes.is_empty() {
            return Err(refusal("contract-changed", "the contract has changed", &changes, replan));
        }
        let unreadable = |cause: String| Error::refused("contract-changed", cause, &replan);
        let locked = self.state.contract.as_ref();
        let locked = locked.ok_or_else(|| unreadable("the contract is not locked".into()))?;
        let budget = Tasks::parse(&self.text_of(TASKS)).map_err(unreadable)?.budget;
        let settings = &self.project().config.feature;
        // The config may come to demand more than it did at the lock, and never less.
        let count = settings.stable_evaluations.max(locked.value.stable_evaluations);
        let pass_score = settings.pass_score.max(locked.value.pass_score);
        Ok(Contract {
            id: locked.id.clone(),
            items: Rubric::parse(&self.text_of(RUBRIC)).map_err(unreadable)?.items,
            stable_evaluations: budget.stable_evaluations.unwrap_or(count),
            pass_score: budget.pass_score.unwrap_or(pass_score),
            max_cycles: budget.max_cycles.unwrap_or(settings.max_cycles),
            stable_passes: budget.stable_passes,
        })
    }
}
