//! Which commits the checks ran on, and which tests are failing. It is condensed, so that its size
//! does not follow the number of runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::receipt::{Link, Run};
use crate::model::{BlobId, CommitId, Delta, Details, Status};

const MAX_HEADS: usize = 48;
const MAX_CONFIGS: usize = 64;
/// What gets committed is one of the last things that ran.
const MAX_UNCOMMITTED: usize = 2;
const MAX_FAILING: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// They are in the order of first use.
    pub heads: Vec<HeadRuns>,
    /// Git's ids of the configs that ran.
    pub configs: Vec<BlobId>,
    /// Each check has the tests whose last known result is a failure.
    pub failing: BTreeMap<String, FailingTests>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HeadRuns {
    pub commit: CommitId,
    /// A bisect, or a look at an old tag, runs on no branch.
    pub is_on_branch: bool,
    /// These are the latest runs with tests, oldest first.
    pub runs: Vec<SuiteRun>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SuiteRun {
    pub check: String,
    pub uncommitted: Delta,
    pub receipt: Link,
}

pub type FailingTests = BTreeMap<String, FailingTest>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FailingTest {
    /// The place of its receipt in the ledger.
    pub order: u64,
    pub head: Option<CommitId>,
    /// Whether its name could be found in the source.
    pub in_source: bool,
    /// The tests that passed beside it under such a name that they could be taken for it.
    pub namesakes: Vec<String>,
}

impl History {
    pub(super) fn record(&mut self, link: &Link, order: u64, run: &Run, details: &Details) {
        let (start, names) = (&run.start, &details.names);
        self.configs.retain(|id| !start.config_blobs.contains(id));
        self.configs.extend_from_slice(&start.config_blobs);
        self.configs.drain(..self.configs.len().saturating_sub(MAX_CONFIGS));

        let failing = self.failing.entry(start.check.name.clone()).or_default();
        names.recovered.iter().for_each(|name| _ = failing.remove(name));
        for name in names.failed.iter().take(MAX_FAILING) {
            let (head, in_source) = (start.head.clone(), names.failed_in_source.contains(name));
            let namesakes = names.passed_namesakes.get(name).cloned().unwrap_or_default();
            failing.insert(name.clone(), FailingTest { order, head, in_source, namesakes });
        }
        if failing.len() > MAX_FAILING {
            failing.retain(|_, failing| failing.order == order);
        }

        let Some(commit) = &start.head else { return };
        let head = self.head(commit);
        head.is_on_branch |= start.branch.is_some();
        let has_tests = run.tests.is_some() || !names.failed.is_empty();
        let uncommitted = if start.dirty { start.uncommitted } else { Some(Delta::default()) };
        if let Some(uncommitted) = uncommitted
            && has_tests
            && matches!(run.status, Status::Pass | Status::Fail)
        {
            head.add(SuiteRun {
                check: start.check.name.clone(),
                uncommitted,
                receipt: link.clone(),
            });
        }
    }

    fn head(&mut self, commit: &CommitId) -> &mut HeadRuns {
        let known = self.heads.iter().position(|head| head.commit == *commit);
        let position = known.unwrap_or_else(|| {
            if self.heads.len() == MAX_HEADS {
                // The oldest may be the base, and the newest are the likeliest to matter.
                self.heads.remove(MAX_HEADS / 8);
            }
            self.heads.push(HeadRuns { commit: commit.clone(), is_on_branch: false, runs: vec![] });
            self.heads.len() - 1
        });
        &mut self.heads[position]
    }
}

impl HeadRuns {
    fn add(&mut self, run: SuiteRun) {
        self.runs.retain(|it| (&it.check, it.uncommitted) != (&run.check, run.uncommitted));
        let is_rival = |it: &SuiteRun| it.check == run.check && it.uncommitted != Delta::default();
        if is_rival(&run)
            && self.runs.iter().filter(|it| is_rival(it)).count() == MAX_UNCOMMITTED
            && let Some(oldest) = self.runs.iter().position(is_rival)
        {
            self.runs.remove(oldest);
        }
        self.runs.push(run);
    }
}
