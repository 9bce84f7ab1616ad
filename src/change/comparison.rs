//! The present content beside one base: all that the findings and the review start from.

use std::rc::Rc;

use super::{base::Base, declared::Declarations, diff::Diff};
use crate::{
    evidence::{Ledger, VerifiedRun, receipt::Experiment},
    model::{CheckReport, CommitId, Result},
    project::{Project, SelectedCheck},
    rules::suite::Suites,
    run::failing::TestSource,
    worktree::{Difference, Objects, Snapshot},
};

pub struct Present<'a> {
    pub project: &'a Project,
    pub objects: &'a Objects<'a>,
    pub snapshot: &'a Snapshot,
    pub head: &'a CommitId,
    pub uncommitted: &'a [Difference],
    pub ledger: &'a Ledger,
    pub all: &'a [SelectedCheck<'a>],
    pub checks: &'a [CheckReport],
    /// The latest run of each check whose latest run passed, and the tests of the gates among them.
    pub passing: &'a [VerifiedRun],
    pub suites: &'a Suites,
    /// The experiments on this content, oldest first.
    pub experiments: &'a [(Experiment, VerifiedRun)],
}

impl Present<'_> {
    pub fn has_all_checks(&self) -> bool {
        self.checks.len() == self.all.len()
    }

    pub fn source(&self) -> TestSource<'_> {
        TestSource(&self.project.worktree.repository, self.snapshot)
    }
}

pub struct Comparison<'a> {
    pub present: &'a Present<'a>,
    pub base: &'a Base,
    pub diff: Rc<Diff>,
    pub declared: Declarations,
}

impl<'a> Comparison<'a> {
    /// With a commit of the task's own, it shows what happened after that commit.
    pub fn new(present: &'a Present, base: &'a Base, with: Option<&CommitId>) -> Result<Self> {
        let Present { project, objects, head, uncommitted, .. } = *present;
        let diff = Diff::since(project, objects, base.tree(objects, with)?, (head, uncommitted))?;
        Ok(Self { present, base, declared: Declarations::of(&diff, project), diff: diff.into() })
    }
}
