//! Checks all of history, and sets a broken ledger aside.

use std::{collections::BTreeSet, path::Path};

use serde::Serialize;

use super::{
    Keyring, Ledger, WriteLock,
    chain::{self, Chain, Tip},
    done, failure_log,
    index::Index,
    receipt::{CHAINS, Entry, Prune},
    recorder::LOCK_FILE,
    tolerate,
};
use crate::{
    fs,
    model::{EVIDENCE_DIR, IoContext, Result},
};

const SET_ASIDE: &str = "set-aside";
const PROBLEMS_FILE: &str = "problems.txt";
const MAX_PROBLEMS_KEPT: usize = 20;

#[derive(Default, Serialize)]
pub struct Audit {
    pub receipts: u64,
    pub artifacts: u64,
    pub done_records: u64,
    /// Keys whose receipts are whole and do not count here.
    pub untrusted_keys: Vec<String>,
    /// Damage in the evidence folder, which a reset leaves behind.
    #[serde(skip)]
    pub of_ledger: Vec<String>,
    /// Damage in files that are meant to be committed, which git can restore.
    #[serde(skip)]
    pub of_records: Vec<String>,
}

pub fn run(root: &Path, keyring: &Keyring) -> Result<Audit> {
    let signer = keyring.existing()?;
    let ledger = Ledger::read(root, keyring, signer.as_ref(), false)?;
    let mut audit = Audit { untrusted_keys: ledger.strangers, ..Audit::default() };
    let (mut signed, mut optional, mut chains) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for key in chain::keys(root)? {
        if let Some(mut chain) = tolerate(Chain::open(root, &key), &mut audit.of_ledger)? {
            tolerate(chain.adopt(), &mut audit.of_ledger)?;
            audit.check_chain(root, &chain, &mut signed, &mut optional)?;
            chains.push(chain);
        }
    }
    if audit.of_ledger.is_empty() {
        audit.of_ledger = ledger.problems;
    } else {
        // Without its index, `status` reads every receipt and sees the same damage.
        Index::load(root, signer.as_ref()).discard();
    }
    // A verify that is running may have added failures since its chain was read.
    if audit.of_ledger.is_empty()
        && let Some(problem) = failure_log::check(root, failure_log::PATH, &signed, &optional)?
        && !WriteLock::is_held(root)
        && !chains.iter().any(Chain::has_next)
    {
        audit.of_ledger.push(problem);
    }
    for path in done::list(root)? {
        audit.done_records += 1;
        tolerate(done::read(root, &path), &mut audit.of_records)?;
    }
    Ok(audit)
}

impl Audit {
    fn check_chain(
        &mut self,
        root: &Path,
        chain: &Chain,
        signed: &mut BTreeSet<String>,
        optional: &mut BTreeSet<String>,
    ) -> Result<()> {
        let mut prune = Prune::default();
        // A later prune may account for these.
        let mut absent = Vec::new();
        for stored in chain.after(Tip::default()) {
            self.receipts += 1;
            let Some(stored) = tolerate(stored, &mut self.of_ledger)? else { continue };
            let sequence = stored.link.sequence;
            match stored.receipt.entry {
                Entry::Run(run) => {
                    optional.extend(run.failure_entry.clone().filter(|_| sequence > chain.headed));
                    signed.extend(run.failure_entry);
                    for artifact in run.artifacts {
                        let checked = artifact.check(root, true);
                        if checked.is_err()
                            && artifact.is_prunable()
                            && root.join(&artifact.path).symlink_metadata().is_err()
                        {
                            absent.push((sequence, artifact.path));
                        } else {
                            self.artifacts += 1;
                            tolerate(checked, &mut self.of_ledger)?;
                        }
                    }
                }
                Entry::Prune(latest) => prune = latest,
                Entry::Excuse(_) | Entry::Reset(_) => {}
            }
        }
        // A writer may have gone on meanwhile, and a prune is on the record before it removes anything.
        let mut later = chain.clone();
        let _ = later.adopt();
        for stored in later.after(chain.tip.clone()).flatten() {
            if let Entry::Prune(latest) = stored.receipt.entry {
                prune = latest;
            }
        }
        let deleted = absent.into_iter().filter(|(sequence, _)| !prune.covers(*sequence));
        self.of_ledger.extend(deleted.map(|(_, path)| format!("{path} was deleted")));
        let strays = chain.strays()?;
        if !chain.has_next() {
            self.of_ledger
                .extend(strays.iter().map(|path| format!("{path} is cut off from its chain")));
        }
        Ok(())
    }
}

/// Moves the ledger into a new folder, and returns that folder. The next recorder says so in the
/// new ledger. The chains go last, so a reset that is killed leaves damage and is simply repeated.
pub fn set_aside(root: &Path, problems: &[String], _lock: &WriteLock) -> Result<String> {
    let evidence = root.join(EVIDENCE_DIR);
    let earlier = fs::list(&evidence.join(SET_ASIDE))?;
    let folder = format!(
        "{EVIDENCE_DIR}/{SET_ASIDE}/{:04}-{}",
        earlier.len() + 1,
        jiff::Timestamp::now().strftime("%Y-%m-%d")
    );
    let target = root.join(&folder);
    fs::write_atomic(&target.join(PROBLEMS_FILE), problems.join("\n").as_bytes())?;
    let mut names = fs::list(&evidence)?;
    names.retain(|name| {
        ![".gitignore", LOCK_FILE, SET_ASIDE, "workspace", "cache"].contains(&name.as_str())
    });
    names.sort_by_key(|name| name == CHAINS);
    for name in names {
        std::fs::rename(evidence.join(&name), target.join(&name))
            .at("move", &evidence.join(&name))?;
    }
    fs::sync_folder(&evidence).at("sync", &evidence)?;
    Ok(folder)
}

pub(super) fn last_set_aside(root: &Path) -> Result<Option<String>> {
    let folder = format!("{EVIDENCE_DIR}/{SET_ASIDE}");
    Ok(fs::list(&root.join(&folder))?.pop().map(|name| format!("{folder}/{name}")))
}

pub(super) fn problems_of(root: &Path, set_aside: &str) -> Vec<String> {
    let problems =
        std::fs::read_to_string(root.join(set_aside).join(PROBLEMS_FILE)).unwrap_or_default();
    problems.lines().take(MAX_PROBLEMS_KEPT).map(str::to_owned).collect()
}
