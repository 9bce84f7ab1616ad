//! Which experiments could tell something of a change, and which of them have run.

use std::{collections::BTreeMap, rc::Rc, time::Duration};

use itertools::Itertools;

use crate::{
    change::{
        comparison::Comparison,
        diff::{ChangedFile, Diff},
        roles::Parts,
        source_lines::changed_code,
    },
    config::Proof,
    evidence::VerifiedRun,
    model::{CheckReport, CommitId, Counts, Digest, ExperimentKind, ExperimentResult, Policy},
    rules::{claims::may_run_tests, experiment::TouchedTest, suite::Suite},
};

pub struct Plan {
    pub kind: ExperimentKind,
    pub gate: String,
    /// Whether its result could block the task.
    pub is_due: bool,
    pub recorded: Option<Recorded>,
    /// The copy takes these parts from the base, and `restored` is their digest.
    pub(super) parts: Parts,
    pub(super) restored: Digest,
    pub(super) base: Vec<CommitId>,
    /// Whether the base declares this gate's command too, and so was meant to pass it.
    pub(super) is_gate_of_base: bool,
    pub(super) diff: Rc<Diff>,
    /// How long the gate took in the checkout, and what it counted there.
    pub(super) usual: Duration,
    pub(super) counts: Option<Counts>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// These could block the task.
    Due,
    /// An inconclusive one runs again, since its cause may have been mended.
    All,
}

pub struct Recorded {
    pub result: ExperimentResult,
    pub run: VerifiedRun,
    pub suite: Suite,
}

/// `policy` is the base's.
pub fn plan(change: &Comparison, policy: Option<&Policy>, proof: Option<&Proof>) -> Vec<Plan> {
    let Comparison { present, diff, base, .. } = change;
    let mut plans = Vec::new();
    for check in present.checks.iter().filter(|check| present.suites.contains_key(&check.name)) {
        let Some(selected) = present.all.iter().find(|it| it.name == check.name) else { continue };
        let files =
            diff.files.iter().filter(|file| selected.scope.covers(&file.path)).collect_vec();
        let of_base = policy.map(|policy| policy.check(&check.name));
        for kind in [ExperimentKind::Clean, ExperimentKind::OldTests, ExperimentKind::NewTests] {
            // The base's set-up owes nothing to a gate that the base did not have.
            let is_new_gate =
                kind == ExperimentKind::OldTests && of_base.is_some_and(|it| it.is_none());
            if is_new_gate || !could_differ(kind, check, &files) {
                continue;
            }
            let parts = parts_from_base(kind, check);
            let restored = restored(parts, &files);
            let mut all = present.experiments.iter().rev();
            let latest = all.find(|(it, run)| {
                (it.kind, &it.restored, &run.run.start.check.name) == (kind, &restored, &check.name)
            });
            let recorded = latest.map(|(experiment, run)| Recorded {
                result: experiment.result,
                suite: run.suite(&present.project.root),
                run: run.clone(),
            });
            let is_due = proof.is_some_and(|proof| match kind {
                ExperimentKind::OldTests => true,
                ExperimentKind::NewTests => {
                    proof.requires("new-test") && changed_code(diff).next().is_some()
                }
                ExperimentKind::Clean | ExperimentKind::Base => false,
            });
            plans.push(Plan {
                gate: check.name.clone(),
                base: base.signed_tips(),
                is_gate_of_base: of_base.flatten().is_some_and(|it| it.subject() == check.subject),
                diff: diff.clone(),
                counts: check.latest.tests,
                usual: Duration::from_millis(check.latest.duration_ms.unwrap_or(0)),
                kind,
                is_due,
                recorded,
                restored,
                parts,
            });
        }
    }
    plans
}

fn could_differ(kind: ExperimentKind, gate: &CheckReport, files: &[&ChangedFile]) -> bool {
    let any = |is_wanted: fn(&ChangedFile) -> bool| files.iter().any(|file| is_wanted(file));
    match kind {
        ExperimentKind::OldTests => {
            any(|it| it.parts.setup)
                || may_run_tests(gate) && any(|it| it.parts.tests && it.before.is_some())
        }
        ExperimentKind::NewTests => {
            may_run_tests(gate)
                && any(|it| it.parts.source)
                && any(|it| it.parts.tests && it.after.is_some())
        }
        ExperimentKind::Clean | ExperimentKind::Base => may_run_tests(gate),
    }
}

fn parts_from_base(kind: ExperimentKind, gate: &CheckReport) -> Parts {
    match kind {
        // A linter has nothing to say of the change by objecting to the base's tests.
        ExperimentKind::OldTests if !may_run_tests(gate) => Parts::SETUP,
        ExperimentKind::OldTests => Parts { setup: true, ..Parts::TESTS },
        ExperimentKind::NewTests => Parts::SOURCE,
        ExperimentKind::Clean => Parts::NONE,
        ExperimentKind::Base => Parts::ALL,
    }
}

/// With the content, this fixes every byte of the copy, whichever commit is called the base.
pub(super) fn restored(parts: Parts, files: &[&ChangedFile]) -> Digest {
    let taken = files.iter().filter(|file| file.parts.overlaps(parts)).map(|file| {
        let before = file.before.as_ref().map(|it| format!("{} {}", it.kind as u8, it.blob));
        [&file.path[..], b"\0", before.unwrap_or_default().as_bytes(), b"\0"].concat()
    });
    Digest::of(&taken.concat())
}

impl Plan {
    pub fn is_lacking(&self, wanted: Wanted) -> bool {
        match (&self.recorded, wanted) {
            (None, _) => self.is_due || wanted == Wanted::All,
            (Some(recorded), Wanted::All) => recorded.result == ExperimentResult::Inconclusive,
            (Some(_), Wanted::Due) => false,
        }
    }

    pub fn identity(&self) -> (ExperimentKind, String, Digest) {
        (self.kind, self.gate.clone(), self.restored.clone())
    }

    /// Whether this gate may run a test that the change touched. An edit outside any declared
    /// test, as in a helper or a fixture, may concern every gate.
    pub fn concerns(
        &self,
        touched: &BTreeMap<String, Vec<TouchedTest>>,
        change: &Comparison,
    ) -> bool {
        let declared = change.declared.added.iter().chain(&change.declared.changed).collect_vec();
        let is_opaque = |file: &ChangedFile| {
            file.after.is_some() && declared.iter().all(|it| it.path != file.name)
        };
        touched.get(&self.gate).is_some_and(|tests| !tests.is_empty())
            || touched.values().all(Vec::is_empty)
            || change.diff.tests().any(is_opaque)
    }
}
