//! Judges the evidence for one snapshot.

use std::collections::{BTreeMap, BTreeSet};

use super::{Project, Question, baseline::Base, target::Target, weakened};
use crate::{
    evidence::{self, Ledger, Loaded, Standing},
    model::{Assessment, CheckReport, Result, RunReport, Status, text},
    verdict,
    worktree::Snapshot,
};

/// An assessment, with what it was made from.
pub struct Judged {
    pub assessment: Assessment,
    pub snapshot: Snapshot,
    pub ledger: Ledger,
    /// By check: its newest runs on this content, oldest first.
    pub runs: BTreeMap<String, Vec<Loaded>>,
    /// The ids of the findings that hold against `--base`.
    pub against_base: Vec<String>,
}

/// The verdict on the present content. It runs nothing, never waits and makes no key.
pub fn status(project: &Project, question: &Question) -> Result<Judged> {
    let targets = project.targets(question)?;
    let base = Base::read(project, question)?;
    // Only for the caches, so a checkout that can't be written to is no error.
    let _ = evidence::create_folder(&project.root);
    let (snapshot, ledger) = std::thread::scope(|scope| {
        let ledger = scope.spawn(|| project.ledger());
        (project.scan(), ledger.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    Case { project, targets: &targets, base, ran_on: BTreeMap::new(), notes: Vec::new() }
        .judge(snapshot?, ledger?)
}

pub(super) struct Case<'a> {
    pub project: &'a Project,
    pub targets: &'a [Target<'a>],
    pub base: Option<Base>,
    /// Checks that have just not passed, with the content that they ran on. They are judged on that,
    /// asked about or not: a failure stays one even where it changed a file.
    pub ran_on: BTreeMap<&'a str, String>,
    pub notes: Vec<String>,
}

impl Case<'_> {
    pub fn judge(self, snapshot: Snapshot, ledger: Ledger) -> Result<Judged> {
        let asked = self.targets.iter().filter(|target| target.is_asked);
        let is_partial = self.targets.iter().any(|target| !target.is_asked);
        let assessment = Assessment {
            scope: is_partial.then(|| asked.map(|target| target.name().to_owned()).collect()),
            dirty: self.project.worktree.is_dirty(&snapshot)?,
            notes: self.notes.clone(),
            ..Assessment::of(snapshot.content.clone(), snapshot.head.commit.clone())
        };
        let mut judged = Judged {
            assessment,
            snapshot,
            ledger,
            runs: BTreeMap::new(),
            against_base: Vec::new(),
        };
        let mut changed = BTreeSet::new();
        // Checks mostly share their last tree, and comparing it is slow where there are many files.
        let mut compared = BTreeSet::new();
        for target in self
            .targets
            .iter()
            .filter(|target| target.is_asked || self.ran_on.contains_key(target.name()))
        {
            let content = self
                .ran_on
                .get(target.name())
                .cloned()
                .unwrap_or_else(|| judged.snapshot.content_in(&target.scope));
            let standing = judged.ledger.standing(target.name(), &content)?;
            let required = standing.required(target.stable_passes);
            let runs = judged.ledger.runs(&standing, required)?;
            let report = report(target, &standing, required, &runs);
            match (report.latest.status, &standing.last_tree, runs.last()) {
                (Status::Stale, Some(tree), _)
                    if compared.insert((tree.clone(), target.check.inputs())) =>
                {
                    changed.extend(self.project.worktree.changed_since(
                        tree,
                        &judged.snapshot,
                        &target.scope,
                    ));
                }
                (Status::Void, _, Some(run)) => changed.extend(run.details.changed.iter().cloned()),
                _ => {}
            }
            judged.add(self.project, report, runs);
        }
        judged.assessment.changed = changed.into_iter().collect();
        weakened::weigh(self.project, self.base.as_ref(), &mut judged)?;
        judged.note_keys();
        judged.assessment.problems = judged.ledger.problems.clone();
        verdict::conclude(&mut judged.assessment);
        Ok(judged)
    }
}

impl Judged {
    fn add(&mut self, project: &Project, report: CheckReport, runs: Vec<Loaded>) {
        let place = project.worktree.place();
        // Two projects in one repository share their content, and may share a check's name.
        if let Some(foreign) = runs.iter().find(|loaded| loaded.run.start.root != place) {
            self.ledger.problems.push(format!(
                "{} was made for the project in ./{}",
                foreign.link.path(),
                foreign.run.start.root
            ));
        }
        for signer in runs.iter().map(|loaded| self.ledger.signer_of(&loaded.link)) {
            if !self.assessment.signers.contains(&signer) {
                self.assessment.signers.push(signer);
            }
        }
        let counted = runs
            .iter()
            .rev()
            .filter(|loaded| loaded.run.status == Status::Pass)
            .take(report.required.min(report.streak) as usize);
        if let Some(address) = counted
            .filter_map(|loaded| loaded.run.external.as_ref())
            .next()
            .filter(|_| report.latest.external.is_none())
        {
            self.assessment.notes.push(format!(
                "a pass in the streak of {} came from the external server {address}",
                report.name
            ));
        }
        self.runs.insert(report.name.clone(), runs);
        self.assessment.checks.push(report);
    }

    fn note_keys(&mut self) {
        let Assessment { signers, notes, checks, .. } = &mut self.assessment;
        for signer in signers {
            match signer.source.as_str() {
                "workspace" => notes.push(format!(
                    "signed with the workspace key {}, as the home folder can't be written",
                    signer.key_id
                )),
                "trusted" => {
                    notes.push(format!("counts receipts of the trusted key {}", signer.key_id))
                }
                _ => {}
            }
        }
        if !self.ledger.strangers.is_empty()
            && checks.iter().any(|check| check.latest.status == Status::Missing)
        {
            notes.push(format!(
                "receipts of key {} count only after: harness key trust PEM",
                text::some_of(&self.ledger.strangers, 3)
            ));
        }
    }

    /// The latest run of a check, if it passed.
    pub fn passing_run(&self, check: &str) -> Option<&Loaded> {
        self.runs.get(check)?.last().filter(|loaded| loaded.run.status == Status::Pass)
    }
}

fn report(target: &Target, standing: &Standing, required: u32, runs: &[Loaded]) -> CheckReport {
    let mut runs: Vec<RunReport> = runs.iter().map(Loaded::report).collect();
    runs.extend(standing.abandoned.iter().map(|start| RunReport {
        started: Some(start.started.clone()),
        ..RunReport::absent(Status::Interrupted)
    }));
    let absent = if standing.last_tree.is_some() { Status::Stale } else { Status::Missing };
    CheckReport {
        streak: standing.tally.streak,
        required,
        failures: standing.tally.failures,
        carries_penalty: standing.penalty() > standing.tally.failures,
        excused: standing.tally.excused.clone(),
        ..target.report(runs, absent)
    }
}
