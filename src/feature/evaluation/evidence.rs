//! The runs that a round may cite: those in this machine's ledger that were made since it opened.

use crate::{
    evidence::Loaded,
    feature::event::{Artifact, Run},
    model::{Result, Status, role},
    verify::Project,
};

pub struct Evidence {
    /// Oldest first.
    pub runs: Vec<Run>,
    /// The path of each run's receipt.
    paths: Vec<String>,
}

impl Evidence {
    /// Checks every receipt and artifact. `since` is a place in the ledger's order.
    pub fn gather(project: &Project, since: u64, content: &str) -> Result<Self> {
        let ledger = project.ledger()?;
        ledger.require_whole()?;
        let mut found = Vec::new();
        for stored in ledger.newest_first() {
            let stored = stored?;
            if stored.receipt.order <= since {
                break;
            }
            if stored.receipt.run().is_some_and(|run| run.start.tree == content) {
                found.extend(ledger.load(stored, true)?);
            }
        }
        let (paths, runs) =
            found.into_iter().rev().map(|run| (run.link.path(), cited(run))).unzip();
        Ok(Self { runs, paths })
    }

    /// By a check's name, or by a receipt's id or path, or by the path of an artifact.
    pub fn find(&self, name: &str) -> Option<&Run> {
        let is_named = |(run, path): &(&Run, &String)| {
            let mut paths = run.artifacts.iter().map(|artifact| &artifact.path).chain([*path]);
            let is_start_of_id =
                name.trim_end_matches('-').contains('-') && run.receipt.starts_with(name);
            is_start_of_id || paths.any(|path| name.ends_with(path))
        };
        let by_receipt = || self.runs.iter().zip(&self.paths).find(is_named).map(|(run, _)| run);
        self.deciding_run(name).or_else(by_receipt)
    }

    /// One failure outweighs any number of passes, and either outweighs a run that showed nothing.
    pub fn deciding_run(&self, check: &str) -> Option<&Run> {
        let runs = self.runs.iter().filter(|run| run.check == check);
        runs.max_by_key(|run| (run.status.is_failure(), run.status == Status::Pass))
    }

    /// The deciding run of each check.
    pub fn latest(&self) -> Vec<&Run> {
        let decides =
            |run: &&Run| self.deciding_run(&run.check).is_some_and(|r| r.receipt == run.receipt);
        self.runs.iter().filter(decides).collect()
    }
}

fn cited(Loaded { link, run, artifacts, .. }: Loaded) -> Run {
    let for_eyes =
        artifacts.into_iter().filter(|a| ![role::DETAILS, role::TESTS].contains(&&*a.role));
    Run {
        check: run.start.check.name,
        kind: run.start.check.kind,
        status: run.status,
        reason: run.reason,
        receipt: link.id(),
        artifacts: for_eyes.map(|file| Artifact { role: file.role, path: file.path }).collect(),
    }
}
