//! Everything that a contract must satisfy before it is locked.

use std::collections::{BTreeSet, HashSet};

use super::{
    draft::PLACEHOLDER,
    formats::{EvidenceKind, Rubric, RubricItem, Tasks},
    imported::imported_fault,
    prd,
};
use crate::{
    feature::{
        event::Level,
        files::{CASES, CONTRACT, DESIGN, PRD, RUBRIC, SUMMARY, TASKS, VISION},
        free_text,
        json::{self, NameList},
        markdown,
        store::Feature,
        summary, words,
    },
    model::{CheckKind, text},
};

#[derive(Default)]
pub struct ContractReview {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub tasks: Tasks,
    /// These are the numbers of the requirements, if the PRD could be read.
    known: Option<BTreeSet<u32>>,
}

pub fn review(feature: &Feature) -> ContractReview {
    let mut review = ContractReview::default();
    if !summary::is_confirmed(feature) {
        let run = feature.command("clarify confirm", "--words W");
        review.faults.push(format!("the user has not confirmed the summary as it stands: {run}"));
        let open = feature.state.clarification.open_questions();
        review.faults.extend(open.iter().map(|question| format!("{} is open", question.id())));
        review.faults.extend(feature.state.clarification.module_gap());
    }
    let [prd, _, design, tasks, rubric] =
        [PRD, VISION, DESIGN, TASKS, RUBRIC].map(|file| review.required(feature, file));
    review.faults.extend(prd.as_ref().and(imported_fault(feature)));
    // The user's own PRD was not written with that section, so it may go without.
    let own_prd = if feature.state.prd.is_none() { prd.as_ref() } else { None };
    for (file, text) in [(PRD, own_prd), (DESIGN, design.as_ref())] {
        if text.is_some_and(|text| prd::overview_delta(&markdown::lines(text)).is_none()) {
            let fault = format!("{file} lacks a section with the heading \"Overview delta\"");
            review.faults.push(fault);
        }
    }
    let repeated = prd.iter().flat_map(|prd| prd::numbering(prd).duplicates);
    review.warnings.extend(repeated.map(|label| {
        format!("{label} starts several lines of {PRD}, which count as one requirement")
    }));
    let unread = prd.as_deref().map(prd::unread).unwrap_or_default();
    review.faults.extend(unread.certain);
    review.warnings.extend(unread.possible);
    review.known = prd.map(|prd| prd::requirements(&prd).into_keys().collect());
    if review.known.as_ref().is_some_and(BTreeSet::is_empty) {
        review.faults.push(format!("{PRD} has no requirement: number them REQ-1, REQ-2, …"));
    }
    if let Some(tasks) = tasks.and_then(|source| review.parsed(TASKS, Tasks::parse(&source))) {
        review.check_tasks(feature, &tasks);
        review.tasks = tasks;
    }
    if let Some(rubric) = rubric.and_then(|source| review.parsed(RUBRIC, Rubric::parse(&source))) {
        review.check_rubric(feature, &rubric);
        let plan = feature.dir().text_of(DESIGN) + "\n" + &feature.dir().text_of(TASKS);
        rubric.items.iter().for_each(|item| review.check_item(feature, item, &plan));
    }
    match feature.dir().read(CASES) {
        Ok(Some(cases)) => drop(review.parsed(CASES, json::parse::<serde_json::Value>(&cases))),
        Ok(None) => {}
        Err(cause) => review.faults.push(cause),
    }
    // A design may quote a made-up token, so this does not stand in the way.
    for file in CONTRACT.into_iter().chain([SUMMARY]) {
        let (shown, text) = (feature.dir().shown(file), feature.dir().text_of(file));
        review.warnings.extend(free_text::secret_in(feature.project(), &shown, &text));
    }
    review
}

impl ContractReview {
    fn required(&mut self, feature: &Feature, file: &str) -> Option<String> {
        let shown = feature.dir().shown(file);
        self.faults.push(match feature.dir().read(file) {
            Ok(Some(text)) if text.trim().is_empty() => format!("{shown} is empty"),
            Ok(Some(text)) => match text.lines().position(|line| line.contains(PLACEHOLDER)) {
                Some(index) => format!("{shown}, line {}: replace the {PLACEHOLDER}", index + 1),
                None => return Some(text),
            },
            Ok(None) => format!("{shown} is missing"),
            Err(cause) => cause,
        });
        None
    }

    fn parsed<T>(&mut self, file: &str, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.faults.push(format!("{file}, {cause}"))).ok()
    }

    fn check_tasks(&mut self, feature: &Feature, tasks: &Tasks) {
        self.check_entries(
            feature,
            TASKS,
            tasks.tasks.iter().map(|t| (&*t.id.0, &t.requirements)).collect(),
        );
        let covered = tasks.tasks.iter().flat_map(|task| prd::numbers_in(&task.requirements));
        self.check_coverage(covered.collect(), &format!("is in no task of {TASKS}"));
        let budget = &tasks.budget;
        let counts = [budget.stable_evaluations, budget.max_cycles, budget.stable_passes];
        let keys = ["stable_evaluations", "max_cycles", "stable_passes"];
        let zeros = keys.into_iter().zip(counts).filter(|(_, count)| *count == Some(0));
        let fault = |(key, _)| format!("{TASKS}: `{key}` is 0, and it must be at least 1");
        self.faults.extend(zeros.map(fault));
        if budget.pass_score.is_some_and(|score| !(0.0..=1.0).contains(&score)) {
            self.faults.push(format!("{TASKS}: `pass_score` is not between 0 and 1"));
        }
    }

    fn check_rubric(&mut self, feature: &Feature, rubric: &Rubric) {
        self.check_entries(
            feature,
            RUBRIC,
            rubric.items.iter().map(|i| (&*i.id.0, &i.requirement)).collect(),
        );
        let essential = rubric.items.iter().filter(|item| item.level == Level::Essential);
        let covered = essential.flat_map(|item| prd::numbers_in(&item.requirement)).collect();
        self.check_coverage(covered, &format!("is under no essential item of {RUBRIC}"));
    }

    fn check_entries(&mut self, feature: &Feature, file: &str, entries: Vec<(&str, &NameList)>) {
        let mut seen = HashSet::new();
        for (id, requirements) in entries {
            if id.is_empty() || id.starts_with('-') || text::one_line(id) != id {
                let rule = "an id is one line of text that does not start with a hyphen";
                self.faults.push(format!("{file}: \"{id}\" is no id: {rule}"));
            } else if free_text::holds_secret(feature.project(), id) {
                self.faults
                    .push(format!("{file}: an id holds a secret, and records would store it"));
            } else if !seen.insert(id.to_lowercase()) {
                self.faults.push(format!("{file}: the id {id} is used twice"));
            }
            for name in &requirements.0 {
                let numbers = prd::numbers_named(name);
                let absent = |number| self.known.iter().any(|known| !known.contains(number));
                if numbers.is_empty() || numbers.iter().any(absent) {
                    self.faults.push(format!("{file}: {id} names {name}, which is not in {PRD}"));
                }
            }
        }
    }

    fn check_coverage(&mut self, covered: BTreeSet<u32>, lack: &str) {
        let uncovered = self.known.iter().flat_map(|known| known.difference(&covered));
        self.faults.extend(uncovered.map(|number| format!("{} {lack}", prd::label(*number))));
    }

    fn check_item(&mut self, feature: &Feature, item: &RubricItem, plan: &str) {
        let (id, config) = (&item.id.0, &feature.project().config);
        let judged = item.judge.as_ref().is_some_and(|judge| !judge.trim().is_empty());
        if judged == item.check.is_some() {
            self.faults.push(format!("{RUBRIC}: {id} must have either `check` or `judge`"));
        } else if judged && item.evidence.is_none() && item.viewport.is_none() {
            self.faults.push(format!("{RUBRIC}: {id} lacks `evidence`: page, request or gate"));
        }
        let is_about_page = judged && item.evidence.is_none_or(|it| it.0 == CheckKind::Page);
        if item.viewport.is_some() && !is_about_page {
            let rule = "only an item that is judged on a page takes one";
            self.faults.push(format!("{RUBRIC}: {id} has a `viewport`, and {rule}"));
        }
        // A probe can give the evidence, but a page or a request still takes a server.
        if let Some(EvidenceKind(kind)) = item.evidence
            && kind != CheckKind::Gate
            && config.servers.is_empty()
        {
            let lack = format!(
                "harness.toml has no [[server]] and no [[{kind}]] yet: have a task add them"
            );
            self.warnings.push(format!("{id} takes a {kind} as evidence, and {lack}"));
        }
        let Some(name) = item.check.as_ref().filter(|name| config.check(name).is_none()) else {
            return;
        };
        // The developer never sees the rubric, so a check to come must be named where they look.
        if words::mentions(plan, name) && !name.trim().is_empty() {
            let lack = format!("harness.toml has the check \"{name}\"");
            return self.warnings.push(format!("{id} scores 0 until {lack}"));
        }
        let nearest = text::nearest(name, config.checks().map(|c| c.name())).unwrap_or_default();
        let fault = format!("{id} names the check \"{name}\", which is not in harness.toml");
        let advice = format!("if a task will add it, name it in {DESIGN}");
        self.faults.push(format!("{RUBRIC}: {fault} (the nearest is \"{nearest}\"); {advice}"));
    }
}
