//! A judgement, bound to the receipts of its round.

use itertools::Itertools;
use serde::{Deserialize, Deserializer, de};

use super::{
    evidence::{RoundEvidence, receipts},
    report::in_short,
    round::require_round,
};
use crate::{
    feature::{
        contract::{EvidenceKind, RubricItem, RubricViewport},
        event::{CitedRun, FeatureEvent, Judgement},
        json::{self, Name, NameList},
        refusal::{all_or_none, refuse_if_any},
        store::Feature,
    },
    model::{ErrorCode, Result, Status, text},
};

/// One of the three scores that a judge may give.
#[derive(Clone, Copy)]
pub struct Score(f64);

impl std::str::FromStr for Score {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let legal = [0.0, 0.5, 1.0].into_iter().find(|score| text.trim().parse() == Ok(*score));
        legal.map(Self).ok_or("a score is 0, 0.5 or 1")
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Name::deserialize(deserializer)?.0.parse().map_err(de::Error::custom)
    }
}

/// The score of one rubric item.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a judgement, as an object")]
#[cfg_attr(test, schemars(rename = "Judgement"))]
pub struct JudgeRequest {
    /// The id of a rubric item.
    #[serde(alias = "id")]
    pub item: Name,
    #[cfg_attr(test, schemars(with = "f64", extend("enum" = [0, 0.5, 1])))]
    pub score: Score,
    /// Checks by name, or receipts of this round by id.
    #[serde(default, alias = "cites")]
    pub cite: NameList,
    /// What the evidence shows.
    #[serde(deserialize_with = "json::filled")]
    pub note: String,
}

/// Records all of them, or none.
pub fn record_judgements(
    feature: &mut Feature,
    mut requests: Vec<JudgeRequest>,
) -> Result<Vec<Judgement>> {
    for request in &mut requests {
        request.note = feature.text_of_flag("--note", &request.note)?;
    }
    let (contract, round, evidence) = require_round(feature)?;
    let judge = |JudgeRequest { item, score: Score(score), cite, note }| {
        let item = item_named(&contract.items, &item.0)?;
        let runs = supporting_runs(item, score, &cite.0, &evidence)?;
        let (round, item) = (round.id.clone(), item.id.0.clone());
        Ok(Judgement { round, item, score, note, cites: receipts(&runs), evidence: runs })
    };
    let judgements = all_or_none(requests.into_iter().map(judge))?;
    let events = judgements.iter().cloned().map(FeatureEvent::Judged).collect();
    feature.record(FeatureEvent::together(events)).map(|()| judgements)
}

fn item_named<'a>(items: &'a [RubricItem], name: &str) -> Result<&'a RubricItem> {
    let is_named = |item: &&RubricItem| item.id.0.to_lowercase() == name.trim().to_lowercase();
    items.iter().find(is_named).ok_or_else(|| {
        let ids: Vec<&str> = items.iter().map(|item| &*item.id.0).collect();
        let message = format!("the rubric has no item \"{}\"", text::shorten(name, 80));
        ErrorCode::NoItem.error(message, format!("give one of: {}", text::join_truncated(&ids, 50)))
    })
}

fn supporting_runs(
    item: &RubricItem,
    score: f64,
    cites: &[String],
    evidence: &RoundEvidence,
) -> Result<Vec<CitedRun>> {
    let (mut runs, mut faults) = (Vec::<CitedRun>::new(), Vec::new());
    for cite in cites.iter().flat_map(|cite| split_citation(cite, evidence)) {
        match evidence.find(cite) {
            Some(run) if runs.iter().any(|other| other.receipt == run.receipt) => {}
            Some(run) => runs.push(run.clone()),
            None => faults.push(format!("\"{cite}\" is no check or receipt of this round")),
        }
    }
    faults.extend(citation_faults(item, score, &runs, evidence));
    let citable = evidence.deciding_runs().chain(evidence.probes()).map(in_short).join("; ");
    let what = format!("the evidence does not support a {score} for {}", item.id.0);
    let hint = format!(
        "give --cite the receipt of a new `harness probe`, or the name of one of these: {citable}"
    );
    refuse_if_any(ErrorCode::BadCitation, &what, &faults, &hint).map(|()| runs)
}

/// `a,b` names two, unless a check has that name.
fn split_citation<'a>(cite: &'a str, evidence: &RoundEvidence) -> Vec<&'a str> {
    evidence.find(cite).map_or_else(|| cite.split(',').map(str::trim).collect(), |_| vec![cite])
}

fn citation_faults(
    item: &RubricItem,
    score: f64,
    runs: &[CitedRun],
    evidence: &RoundEvidence,
) -> Vec<String> {
    let mut faults = Vec::new();
    if let Some(EvidenceKind(kind)) = item.evidence.filter(|k| runs.iter().all(|r| r.kind != k.0)) {
        faults.push(format!("it takes a {kind} as evidence, and no {kind} of this round is cited"));
    } else if runs.is_empty() {
        faults.push("every judgement, passing or failing, cites a run".to_owned());
    }
    if let Some(RubricViewport(viewport)) = &item.viewport
        && !runs.iter().any(|run| evidence.is_page_at(run, viewport))
    {
        let (size, name) = (viewport.size(), &viewport.name);
        let make = format!("harness probe page PATH --viewport {name}");
        faults.push(format!("it takes a picture of {size} pixels, and none is cited: {make}"));
    }
    let uncited = item.check.iter().filter(|name| !runs.iter().any(|run| run.is_of(name)));
    faults.extend(uncited.map(|name| format!("the check \"{name}\" decides it, and is not cited")));
    for run in runs {
        let failed = evidence.failure_like(run);
        if !run.status.is_failure() && run.status != Status::Pass {
            faults.push(format!("{} shows nothing either way", in_short(run)));
        } else if score > 0.0 {
            let rule = "a failed or fallback run supports only a 0";
            faults.extend(failed.map(|failed| format!("{}; {rule}", in_short(failed))));
        }
    }
    faults
}
