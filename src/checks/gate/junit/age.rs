//! Reports that a run wrote, and that say they are from before it.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::{Timestamp, civil::DateTime, fmt::rfc2822::DateTimeParser, tz::Offset};

use crate::{
    checks::gate::{
        reports::{NEVER_SEARCHED, ReportWatch},
        shell::named_files,
    },
    sys::fs,
};

/// A time without a zone is read in the one where it comes last.
const WESTERNMOST: Offset = Offset::constant(-12);

/// The date alone proves nothing, since a suite may freeze its clock.
pub struct OldReport {
    pub path: String,
    /// This file had the same bytes before the run.
    pub original: Option<String>,
}

/// Gives the latest moment that a `timestamp` can mean.
pub fn latest_reading(stamp: &str) -> Option<Timestamp> {
    let zoned = stamp.parse().or_else(|_| DateTimeParser::new().parse_timestamp(stamp));
    zoned.or_else(|_| WESTERNMOST.to_timestamp(stamp.parse::<DateTime>()?)).ok()
}

pub fn is_before(stamp: Timestamp, since_1970: Duration) -> bool {
    stamp.as_second() < since_1970.as_secs() as i64
}

pub fn old_report(watch: &ReportWatch, report: &Path) -> OldReport {
    let original = original(watch, report).map(|path| watch.shown(&path));
    OldReport { path: watch.shown(report), original }
}

fn original(watch: &ReportWatch, report: &Path) -> Option<PathBuf> {
    let hash = |path: &Path| {
        let file = fs::open_regular(path).ok()?;
        Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
    };
    let (own, digest) = (report.metadata().ok()?, hash(report)?);
    let is_original = |path: &PathBuf| {
        let is_older = |time| watch.is_before_the_run(time);
        path.metadata().is_ok_and(|it| it.len() == own.len() && it.modified().is_ok_and(is_older))
            && path.canonicalize().is_ok_and(|real| real != report)
            && hash(path) == Some(digest)
    };
    let walk = ignore::WalkBuilder::new(watch.root)
        .standard_filters(false)
        .filter_entry(|entry| !NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name))
        .build();
    let named = named_files(&watch.gate.run, &watch.gate.folder(watch.root));
    named.into_iter().chain(walk.flatten().map(ignore::DirEntry::into_path)).find(is_original)
}
