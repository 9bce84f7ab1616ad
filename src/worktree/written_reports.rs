//! Tells the reports that runs wrote from inputs that only look like reports. Both stay out of the
//! content, since a report from a run by hand must not expire evidence.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;

use super::{checkout::Worktree, git::records, snapshot::Snapshot};
use crate::{config::Config, sys::fs};

/// It lists the paths that runs wrote, and the checks that were watched.
const MEMO: &str = "written-reports";
/// Past this, the reports that are gone are forgotten.
const MAX_RECORDS: usize = 100_000;

/// Notes what changed between the scans around a passing run of this check.
pub fn note_written_reports(worktree: &Worktree, check: &str, before: &Snapshot, after: &Snapshot) {
    if after.reports.is_empty() {
        return;
    }
    let (known, watched) = (read(worktree), record_of(check));
    let mut all = BTreeSet::from_iter(records(&known));
    if all.len() > MAX_RECORDS {
        all.retain(|it| it.starts_with(b"/") || after.reports.contains_key(*it));
    }
    let written =
        after.reports.iter().filter(|(path, stat)| before.reports.get(*path) != Some(stat));
    all.extend(written.map(|(path, _)| &path[..]).chain([&watched[..]]));
    let memo = bstr::join(b"\0", all);
    if memo != known {
        worktree.write_cache(|folder| fs::write_sealed(&folder.join(MEMO), &memo));
    }
}

/// Gives none until every gate that declares reports has been watched, as any of them could be the writer.
pub fn unwritten_reports(
    worktree: &Worktree,
    config: &Config,
    snapshot: &Snapshot,
) -> Vec<Vec<u8>> {
    if snapshot.reports.is_empty() {
        return Vec::new();
    }
    let known = read(worktree);
    let known: HashSet<&[u8]> = known.split_str("\0").collect();
    let mut writers = config.gates.iter().filter(|gate| !gate.report_globs().is_empty());
    let are_watched = writers.all(|gate| known.contains(&record_of(&gate.name)[..]));
    snapshot
        .reports
        .keys()
        .filter(|path| are_watched && !known.contains(&path[..]))
        .cloned()
        .collect()
}

fn read(worktree: &Worktree) -> Vec<u8> {
    fs::read_sealed(&worktree.cache_folder().join(MEMO)).unwrap_or_default()
}

/// No path starts with a slash.
fn record_of(check: &str) -> Vec<u8> {
    format!("/{check}").into_bytes()
}
