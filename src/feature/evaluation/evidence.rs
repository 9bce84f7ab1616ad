//! The runs that a round may cite: those in this machine's ledger that were made since it opened.

use itertools::Itertools;

use crate::{
    config::Viewport,
    evidence::{ArtifactCheck, VerifiedRun, receipt::ReceiptEntry},
    feature::event::{CitedArtifact, CitedRun},
    model::{CheckKind, ContentHash, Declaration, ReceiptId, Result, Status},
    project::Project,
};

/// The oldest run comes first.
pub struct RoundEvidence(Vec<RoundRun>);

struct RoundRun {
    cited: CitedRun,
    receipt_path: String,
    declaration: Declaration,
}

impl RoundEvidence {
    /// Checks every receipt and artifact. `since` is a place in the ledger's order.
    pub fn gather(project: &Project, since: u64, content: &ContentHash) -> Result<Self> {
        let ledger = project.state.ledger()?;
        ledger.ensure_undamaged()?;
        let mut found = Vec::new();
        for stored in ledger.newest_first() {
            let stored = stored?;
            if stored.receipt.order <= since {
                break;
            }
            let probe = match &stored.receipt.entry {
                ReceiptEntry::Run(run) if run.start.tree == *content => None,
                ReceiptEntry::Probe { probe, run } if run.start.tree == *content => {
                    Some(probe.clone())
                }
                _ => continue,
            };
            let run = ledger.verify_run(stored, ArtifactCheck::Hash)?;
            found.extend(run.map(|run| round_run(run, probe)));
        }
        found.reverse();
        Ok(Self(found))
    }

    pub fn runs(&self) -> impl Iterator<Item = &CitedRun> {
        self.0.iter().map(|run| &run.cited)
    }

    pub fn probes(&self) -> impl Iterator<Item = &CitedRun> {
        self.runs().filter(|run| run.probe.is_some())
    }

    /// Finds a run by its check's name, its receipt's id or path, or the path of an artifact.
    pub fn find(&self, name: &str) -> Option<&CitedRun> {
        let may_be_id = name.trim_end_matches('-').contains('-');
        let is_named = |RoundRun { cited, receipt_path, .. }: &&RoundRun| {
            let mut paths = cited.artifacts.iter().map(|file| &file.path).chain([receipt_path]);
            (may_be_id && cited.receipt.starts_with(name)) || paths.any(|path| name.ends_with(path))
        };
        self.deciding_run(name).or_else(|| self.0.iter().find(is_named).map(|run| &run.cited))
    }

    /// One failure outweighs any number of passes, and either outweighs a run that showed nothing.
    /// A probe decides no check.
    pub fn deciding_run(&self, check: &str) -> Option<&CitedRun> {
        let runs = self.runs().filter(|run| run.is_of(check));
        runs.max_by_key(|run| (run.status.is_failure(), run.status == Status::Pass))
    }

    pub fn deciding_runs(&self) -> impl Iterator<Item = &CitedRun> {
        let deciding = |run: &CitedRun| self.deciding_run(&run.check).map(|run| &run.receipt);
        self.runs().filter(move |run| deciding(run) == Some(&run.receipt))
    }

    /// Finds a failure of the same check or the same probe, so that repeating it gains nothing.
    pub fn failure_like(&self, run: &CitedRun) -> Option<&CitedRun> {
        let declaration = self.declaration_of(run)?;
        let alike = self.0.iter().filter(|other| other.declaration == *declaration);
        alike.map(|other| &other.cited).rfind(|other| other.status.is_failure())
    }

    pub fn is_page_at(&self, run: &CitedRun, viewport: &Viewport) -> bool {
        let sizes = self.declaration_of(run).map(|it| it.texts("viewports")).unwrap_or_default();
        let is_default = sizes.is_empty() && viewport.size() == Viewport::desktop().size();
        run.kind == CheckKind::Page && (is_default || sizes.contains(&viewport.size().as_str()))
    }

    fn declaration_of(&self, run: &CitedRun) -> Option<&Declaration> {
        self.0.iter().find(|it| it.cited.receipt == run.receipt).map(|it| &it.declaration)
    }
}

pub fn receipts<'a>(runs: impl IntoIterator<Item = &'a CitedRun>) -> Vec<ReceiptId> {
    runs.into_iter().map(|run| run.receipt.clone()).sorted().dedup().collect()
}

fn round_run(
    VerifiedRun { link, run, details, artifacts }: VerifiedRun,
    probe: Option<String>,
) -> RoundRun {
    let files = artifacts.into_iter().filter(|file| !file.role.is_internal());
    let cited = CitedRun {
        check: run.start.check.name.clone(),
        kind: run.start.check.kind,
        status: run.status,
        reason: run.reason,
        receipt: link.id(),
        artifacts: files.map(|it| CitedArtifact { role: it.role, path: it.path }).collect(),
        probe,
        warnings: details.warnings,
    };
    RoundRun { cited, receipt_path: link.path(), declaration: run.start.check }
}
