//! A judgement, bound to the receipts of its round.

use super::{evidence::Evidence, receipts};
use crate::{
    feature::{
        Feature,
        contract::Item,
        event::{Event, Judgement, Run},
        refusal::{refusal, require_text},
    },
    model::{Error, Result, Status, text},
};

impl Feature<'_> {
    pub fn judge(
        &mut self,
        item: &str,
        score: f64,
        cites: &[String],
        note: &str,
    ) -> Result<Judgement> {
        require_text("--note", note)?;
        let (contract, round, evidence) = self.round_in_progress()?;
        let ids = || contract.items.iter().map(|item| &*item.id.0);
        let named = |known: &&Item| known.id.0.to_lowercase() == item.trim().to_lowercase();
        let item = contract.items.iter().find(named).ok_or_else(|| {
            let message = format!("the rubric has no item \"{}\"", text::shorten(item, 80));
            let hint = format!("give one of: {}", text::some_of(&Vec::from_iter(ids()), 50));
            Error::usage("no-item", message, hint)
        })?;
        let (mut runs, mut faults) = (Vec::<Run>::new(), Vec::new());
        for cite in cites.iter().flat_map(|cite| separate(cite, &evidence)) {
            match evidence.find(cite) {
                Some(run) if runs.iter().any(|other| other.receipt == run.receipt) => {}
                Some(run) => runs.push(run.clone()),
                None => faults.push(format!("\"{cite}\" is no check or receipt of this round")),
            }
        }
        faults.extend(unfit(item, score, &runs, &evidence));
        if !faults.is_empty() {
            let latest: Vec<String> = evidence.latest().into_iter().map(Run::in_short).collect();
            let hint = format!("give --cite the name of one of these: {}", latest.join("; "));
            let what = format!("the evidence does not support a {score} for {}", item.id.0);
            return Err(refusal("bad-citation", &what, &faults, hint));
        }
        let judgement = Judgement {
            round: round.id,
            item: item.id.0.clone(),
            score,
            note: self.masked(note),
            cites: receipts(&runs),
            evidence: runs,
        };
        self.record(Event::Judged(judgement.clone()))?;
        Ok(judgement)
    }
}

/// `a,b` names two, unless a check has that name.
fn separate<'a>(cite: &'a str, evidence: &Evidence) -> Vec<&'a str> {
    if evidence.find(cite).is_some() {
        vec![cite]
    } else {
        cite.split(',').map(str::trim).collect()
    }
}

fn unfit(item: &Item, score: f64, runs: &[Run], evidence: &Evidence) -> Vec<String> {
    let mut faults = Vec::new();
    if let Some(kind) = item.evidence_kind().filter(|kind| runs.iter().all(|run| run.kind != *kind))
    {
        faults.push(format!("it takes a {kind} as evidence, and no {kind} of this round is cited"));
    } else if runs.is_empty() {
        faults.push("every judgement, passing or failing, cites a run".to_owned());
    }
    if let Some(name) =
        item.check.as_ref().filter(|name| runs.iter().all(|run| run.check != **name))
    {
        faults.push(format!("the check \"{name}\" decides it, and is not cited"));
    }
    for run in runs {
        let deciding = evidence.deciding_run(&run.check).filter(|other| other.status.is_failure());
        if !run.status.is_failure() && run.status != Status::Pass {
            faults.push(format!("{} shows nothing either way", run.in_short()));
        } else if let Some(failed) = deciding.filter(|_| score > 0.0) {
            faults
                .push(format!("{}; a failed or fallback run supports only a 0", failed.in_short()));
        }
    }
    faults
}
