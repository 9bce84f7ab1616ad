//! Finds the quarantine entries that this change brings, and that no evidence stands behind.

use std::rc::Rc;

use itertools::Itertools;

use super::{
    base::Base,
    comparison::{Comparison, Present},
    diff::Diff,
};
use crate::{
    evidence::{Ledger, done::DoneRecord, receipt::QuarantineEvidence},
    model::{CommitId, ErrorCode, Finding, Policy, QuarantineEntry, ReceiptId, Result},
    project::Project,
    worktree::{self, Objects, Snapshot},
};

/// Entries of one gate, which say that their tests fail at the base.
pub struct QuarantineClaim {
    pub gate: String,
    pub entries: Vec<QuarantineEntry>,
    /// How many runs of the base may be spent on it.
    pub tries: u32,
    /// An entry had evidence at an earlier base, so `verify` looks for it again.
    pub has_lapsed: bool,
    pub base: Vec<CommitId>,
    pub(super) diff: Rc<Diff>,
}

/// `records` are of tasks that were done since the base, each with evidence or a waiver.
pub(super) fn unproven(
    change: &Comparison,
    of_base: Option<&Policy>,
    records: &[DoneRecord],
) -> Vec<QuarantineClaim> {
    let Present { all, ledger, .. } = *change.present;
    let base = change.base.signed_tips();
    let mut claims = Vec::new();
    for selected in all {
        let (gate, mut entries) = (selected.name, selected.rule.quarantine.clone());
        let id =
            Finding::Quarantine { check: gate.into(), tests: vec![], base: base[0].clone() }.id();
        let unwaived = records.iter().filter(|it| it.waivers.iter().all(|waiver| waiver.id != id));
        let accepted = unwaived.map(|record| &record.policy).chain(of_base);
        let accepted =
            accepted.filter_map(|it| it.check(gate)).flat_map(|it| it.quarantine()).collect_vec();
        let evidence = |entry: &QuarantineEntry| {
            ledger.quarantine_evidence(gate, &entry.test).filter(|it| it.until >= entry.until)
        };
        entries.retain(|entry| {
            !accepted.iter().any(|it| it.test == entry.test && it.until >= entry.until)
                && !evidence(entry).is_some_and(|it| it.is_flaky || it.base == base)
        });
        let lapsed =
            entries.iter().filter_map(evidence).map(|it: &QuarantineEvidence| it.tries).max();
        claims.extend((!entries.is_empty()).then(|| QuarantineClaim {
            gate: gate.to_owned(),
            tries: lapsed.unwrap_or(1),
            has_lapsed: lapsed.is_some(),
            base: base.clone(),
            diff: change.diff.clone(),
            entries,
        }));
    }
    claims
}

impl QuarantineClaim {
    /// Makes the claim of entries that are not in the config yet. With nothing before the present
    /// content, HEAD is the base.
    pub fn new(
        project: &Project,
        snapshot: &Snapshot,
        ledger: &Ledger,
        gate: &str,
    ) -> Result<Self> {
        let uncommitted = worktree::differences_from_head(&project.worktree, snapshot)?;
        let (Some(objects), Some(head), Some(uncommitted)) =
            (&Objects::of(&project.worktree), &snapshot.head.commit, &uncommitted)
        else {
            let message = "there is no commit, so no base that a test could fail on";
            return Err(ErrorCode::BadCommit.error(message, "commit the project with git first"));
        };
        let found =
            Base::find(project, objects, (snapshot, !uncommitted.is_empty()), ledger.history())?;
        let base = found.map_or_else(|| Base::named(project, objects, head, head), Ok)?;
        let diff = Diff::since(project, objects, base.tree(objects, None)?, (head, uncommitted))?;
        Ok(Self {
            gate: gate.to_owned(),
            entries: Vec::new(),
            tries: 1,
            has_lapsed: false,
            base: base.signed_tips(),
            diff: diff.into(),
        })
    }

    pub(super) fn finding(&self) -> Finding {
        let tests = self.entries.iter().map(|entry| entry.test.clone()).collect();
        Finding::Quarantine { check: self.gate.clone(), tests, base: self.base[0].clone() }
    }

    pub fn evidence(
        &self,
        entry: &QuarantineEntry,
        is_flaky: bool,
        cites: ReceiptId,
    ) -> QuarantineEvidence {
        QuarantineEvidence {
            check: self.gate.clone(),
            test: entry.test.clone(),
            until: entry.until,
            base: self.base.clone(),
            tries: self.tries,
            is_flaky,
            cites,
        }
    }
}
