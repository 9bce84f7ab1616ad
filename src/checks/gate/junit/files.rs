//! Finds the declared reports, and tells those that a run wrote from those that lay there.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use super::Reports;
use crate::{
    config::{Gate, Globs},
    model::Result,
    process::Interrupt,
};

/// How far the clock of a container or a file server may lag behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(60);
const NEVER_SEARCHED: [&str; 3] = [".git", ".harness", "node_modules"];

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: SystemTime,
    size: u64,
    inode: u64,
}

type Listing = BTreeMap<PathBuf, Stamp>;

/// The reports as they were before the run. They are never deleted: they are the user's files.
pub struct Watch<'a> {
    gate: &'a Gate,
    root: &'a Path,
    before: Listing,
    began: Instant,
}

impl<'a> Watch<'a> {
    /// `None` when the gate declares no report.
    pub fn begin(gate: &'a Gate, root: &'a Path) -> Option<Self> {
        gate.junit.first()?;
        let before: Listing = gate.report_globs().iter().flat_map(|it| list(root, it)).collect();
        std::thread::sleep(before.values().map(Stamp::until_distinct).max().unwrap_or_default());
        Some(Self { gate, root, before, began: Instant::now() })
    }

    /// Each glob must match a file that the run wrote. Older files beside it are passed over.
    pub fn read(self, interrupt: &Interrupt) -> Result<Reports> {
        let mut reports = Reports::default();
        let mut written = BTreeSet::new();
        // Counted back from now, since the clock may have been set back during the run.
        let earliest = SystemTime::now() - self.began.elapsed() - CLOCK_SKEW;
        for glob in self.gate.junit.iter() {
            let found: Listing =
                self.gate.places_of(glob).flat_map(|glob| list(self.root, &glob)).collect();
            let is_new = |(path, stamp): &(&PathBuf, &Stamp)| {
                self.before.get(*path) != Some(stamp) && stamp.modified >= earliest
            };
            let mut new = found.iter().filter(is_new).map(|(path, _)| path.clone()).peekable();
            if new.peek().is_none() {
                let seen = found.keys().next().map_or("no file matches".to_owned(), |old| {
                    format!("{} is from an earlier run", self.shown(old).display())
                });
                reports.note_fault(
                    format!("this run wrote no report at \"{glob}\" ({seen})"),
                    "make the command write its JUnit report there, or correct `junit`",
                );
            }
            written.extend(new);
        }
        for path in written {
            interrupt.check()?;
            reports.add_file(&path, self.shown(&path));
        }
        Ok(reports)
    }

    fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }
}

impl Stamp {
    /// File times advance in steps, so a file written again at once could look untouched.
    fn until_distinct(&self) -> Duration {
        let since_epoch = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let step = Duration::from_millis(if since_epoch.subsec_nanos() == 0 { 2000 } else { 20 });
        self.modified.elapsed().map_or(Duration::ZERO, |age| step.saturating_sub(age))
    }
}

/// By real path, so that a file counts once however it is reached.
fn list(root: &Path, glob: &str) -> Listing {
    let stamped = |path: PathBuf| {
        let metadata = path.metadata().ok().filter(|metadata| !metadata.is_dir())?;
        let (modified, size, inode) = (metadata.modified().ok()?, metadata.len(), metadata.ino());
        Some((path.canonicalize().ok()?, Stamp { modified, size, inode }))
    };
    matches(root, glob.trim()).into_iter().filter_map(stamped).collect()
}

fn matches(root: &Path, glob: &str) -> Vec<PathBuf> {
    let literal = root.join(glob);
    let (folder, pattern) = match glob.find(['*', '?', '[', '{']) {
        _ if literal.is_dir() => (literal, "**/*.xml"),
        Some(wildcard) if !literal.exists() => {
            let (folder, pattern) =
                glob.split_at(glob[..wildcard].rfind('/').map_or(0, |at| at + 1));
            (root.join(folder), pattern)
        }
        _ => return vec![literal],
    };
    let Ok(globs) = Globs::of_files("", &[pattern.to_owned()]) else { return Vec::new() };
    let walk = ignore::WalkBuilder::new(&folder)
        .standard_filters(false)
        .max_depth((!pattern.contains("**")).then(|| pattern.split('/').count()))
        .filter_entry(|entry| !NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name))
        .build();
    let fits =
        |path: &PathBuf| path.strip_prefix(&folder).is_ok_and(|it| globs.matches(it.as_os_str()));
    walk.flatten().map(ignore::DirEntry::into_path).filter(fits).collect()
}
