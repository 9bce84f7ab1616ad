//! Everything that a contract must satisfy before it is locked.

use std::collections::{BTreeSet, HashSet};

use super::{
    Budget, CASES, DESIGN, Item, Level, Numbering, PRD, RUBRIC, Rubric, TASKS, Tasks, VISION, prd,
};
use crate::{
    feature::{
        Feature,
        json::{self, Names},
        markdown, words,
    },
    model::text,
};

#[derive(Default)]
pub struct Review {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub tasks: Tasks,
}

pub fn review(feature: &Feature) -> Review {
    let mut review = Review::default();
    if !feature.is_confirmed() {
        review.faults.push(format!(
            "the user has not confirmed the summary as it stands: {}",
            feature.command("clarify confirm", "--words W")
        ));
        let open = feature.state.clarification.open_questions();
        review.faults.extend(open.iter().map(|question| format!("{} is open", question.id())));
        review.faults.extend(feature.state.clarification.module_gap());
    }
    let [prd, _, design, tasks, rubric] =
        [PRD, VISION, DESIGN, TASKS, RUBRIC].map(|file| review.required(feature, file));
    review.faults.extend(prd.as_ref().and(super::imported_faults(feature)));
    // The user's own PRD was not written with that section, so it may go without.
    let own_prd = prd.as_ref().filter(|_| feature.state.prd.is_none());
    for (file, text) in [(PRD, own_prd), (DESIGN, design.as_ref())] {
        if text.is_some_and(|text| prd::overview_delta(&markdown::lines(text)).is_none()) {
            review
                .faults
                .push(format!("{file} lacks a section with the heading \"Overview delta\""));
        }
    }
    let repeated = prd.iter().flat_map(|prd| Numbering::of(prd).duplicates);
    review.warnings.extend(repeated.map(|label| {
        format!("{label} starts several lines of {PRD}, which count as one requirement")
    }));
    let numbers: Option<BTreeSet<u32>> =
        prd.map(|prd| prd::requirements(&prd).into_keys().collect());
    if numbers.as_ref().is_some_and(BTreeSet::is_empty) {
        review.faults.push(format!("{PRD} has no requirement: number them REQ-1, REQ-2, …"));
    }
    if let Some(tasks) = tasks.and_then(|source| review.parsed(TASKS, Tasks::parse(&source))) {
        review.check_tasks(&tasks, numbers.as_ref());
        review.tasks = tasks;
    }
    if let Some(rubric) = rubric.and_then(|source| review.parsed(RUBRIC, Rubric::parse(&source))) {
        review.check_rubric(&rubric, numbers.as_ref());
        rubric.items.iter().for_each(|item| review.check_item(feature, item));
    }
    match feature.place().read(CASES) {
        Ok(Some(cases)) => drop(review.parsed(CASES, json::parse::<serde_json::Value>(&cases))),
        Ok(None) => {}
        Err(cause) => review.faults.push(cause),
    }
    review
}

impl Review {
    fn required(&mut self, feature: &Feature, file: &str) -> Option<String> {
        let shown = feature.place().shown(file);
        self.faults.push(match feature.place().read(file) {
            Ok(Some(text)) if !text.trim().is_empty() => return Some(text),
            Ok(Some(_)) => format!("{shown} is empty"),
            Ok(None) => format!("{shown} is missing"),
            Err(cause) => cause,
        });
        None
    }

    fn parsed<T>(&mut self, file: &str, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.faults.push(format!("{file}, {cause}"))).ok()
    }

    fn check_tasks(&mut self, tasks: &Tasks, known: Option<&BTreeSet<u32>>) {
        self.check_entries(TASKS, tasks.tasks.iter().map(|t| (&*t.id.0, &t.requirements)), known);
        let covered = tasks.tasks.iter().flat_map(|task| task.requirement_numbers());
        self.check_coverage(known, covered.collect(), &format!("is in no task of {TASKS}"));
        let Budget { stable_evaluations, max_cycles, pass_score, stable_passes } = tasks.budget;
        for (key, count) in [
            ("stable_evaluations", stable_evaluations),
            ("max_cycles", max_cycles),
            ("stable_passes", stable_passes),
        ] {
            if count == Some(0) {
                self.faults.push(format!("{TASKS}: `{key}` is 0, and it must be at least 1"));
            }
        }
        if pass_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            self.faults.push(format!("{TASKS}: `pass_score` is not between 0 and 1"));
        }
    }

    fn check_rubric(&mut self, rubric: &Rubric, known: Option<&BTreeSet<u32>>) {
        self.check_entries(RUBRIC, rubric.items.iter().map(|i| (&*i.id.0, &i.requirement)), known);
        let essential = rubric.items.iter().filter(|item| item.level == Level::Essential);
        let covered = essential.flat_map(Item::requirement_numbers).collect();
        self.check_coverage(known, covered, &format!("is under no essential item of {RUBRIC}"));
    }

    fn check_entries<'a>(
        &mut self,
        file: &str,
        entries: impl Iterator<Item = (&'a str, &'a Names)>,
        known: Option<&BTreeSet<u32>>,
    ) {
        let mut seen = HashSet::new();
        for (id, requirements) in entries {
            if id.is_empty() || id.starts_with('-') || text::one_line(id) != id {
                let rule = "an id is one line of text that does not start with a hyphen";
                self.faults.push(format!("{file}: \"{id}\" is no id: {rule}"));
            } else if !seen.insert(id.to_lowercase()) {
                self.faults.push(format!("{file}: the id {id} is used twice"));
            }
            for name in &requirements.0 {
                let numbers = prd::numbers_named(name);
                let absent = |number| known.is_some_and(|known| !known.contains(number));
                if numbers.is_empty() || numbers.iter().any(absent) {
                    self.faults.push(format!("{file}: {id} names {name}, which is not in {PRD}"));
                }
            }
        }
    }

    fn check_coverage(
        &mut self,
        known: Option<&BTreeSet<u32>>,
        covered: BTreeSet<u32>,
        lack: &str,
    ) {
        let uncovered = known.into_iter().flat_map(|known| known.difference(&covered));
        self.faults.extend(uncovered.map(|number| format!("{} {lack}", prd::label(*number))));
    }

    fn check_item(&mut self, feature: &Feature, item: &Item) {
        let (id, config) = (&item.id.0, &feature.project().config);
        let judged = item.judge.as_ref().is_some_and(|judge| !judge.trim().is_empty());
        if judged == item.check.is_some() {
            self.faults.push(format!("{RUBRIC}: {id} must have either `check` or `judge`"));
        } else if judged && item.evidence.is_none() {
            self.faults.push(format!("{RUBRIC}: {id} lacks `evidence`: page, request or gate"));
        }
        if let Some(kind) = item.evidence_kind()
            && config.checks().all(|check| check.kind() != kind)
        {
            self.warnings.push(format!(
                "{id} takes a {kind} as evidence, and harness.toml has no [[{kind}]] yet: have a task add one"
            ));
        }
        let Some(name) = item.check.as_ref().filter(|name| config.check(name).is_none()) else {
            return;
        };
        // The developer never sees the rubric, so a check to come must be named where they look.
        let plan = feature.text_of(DESIGN) + "\n" + &feature.text_of(TASKS);
        if words::holds(&plan, name) && !name.trim().is_empty() {
            self.warnings
                .push(format!("{id} scores 0 until harness.toml has the check \"{name}\""));
        } else {
            let nearest = text::nearest(name, config.checks().map(|check| check.name()));
            self.faults.push(format!(
                "{RUBRIC}: {id} names the check \"{name}\", which is not in harness.toml (the nearest is \"{}\"); if a task will add it, name it in {DESIGN}",
                nearest.unwrap_or_default()
            ));
        }
    }
}
