//! Finds the declared reports, and tells those that a run wrote from those that lay there.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use crate::{
    config::{Gate, Globs},
    sys::{
        fs,
        stat::{FileKind, Stat, outwait_clock_tick},
    },
};

/// How far the clock of a container or a file server may lag behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(60);
const LARGEST_FILE: u64 = 1 << 30;
pub const NEVER_SEARCHED: [&str; 3] = [".git", ".harness", "node_modules"];

type ReportFiles = BTreeMap<PathBuf, Stat>;

/// The reports as they were before the run. They are never deleted: they are the user's files.
pub struct ReportWatch<'a> {
    pub gate: &'a Gate,
    pub root: &'a Path,
    globs: &'a [String],
    /// A glob that names a folder stands for these files in it.
    in_a_folder: &'a str,
    before: ReportFiles,
    began: Instant,
}

impl<'a> ReportWatch<'a> {
    /// Gives `None` when there is no glob.
    pub fn begin(
        gate: &'a Gate,
        globs: &'a [String],
        in_a_folder: &'a str,
        root: &'a Path,
    ) -> Option<Self> {
        globs.first()?;
        let (before, began) = (ReportFiles::new(), Instant::now());
        let mut watch = Self { gate, root, globs, in_a_folder, before, began };
        watch.before = globs.iter().flat_map(|glob| watch.list(glob)).collect();
        // File times advance in steps, so a file written again at once could look untouched.
        outwait_clock_tick(watch.before.values());
        Some(watch)
    }

    /// Gives the files that the run wrote, and a cause if some glob matches none of them.
    pub fn written(&self) -> (BTreeSet<PathBuf>, Option<String>) {
        let (mut written, mut lacking) = (BTreeSet::new(), None);
        let earliest = self.earliest().as_nanos() as i64;
        for glob in self.globs {
            let found = self.list(glob);
            let is_new = |(path, stat): &(&PathBuf, &Stat)| {
                let is_rewritten = self.before.get(*path).map(version) != Some(version(stat));
                is_rewritten && stat.modified >= earliest
            };
            let mut new = found.iter().filter(is_new).map(|(path, _)| path.clone()).peekable();
            if new.peek().is_none() {
                let old = found.keys().next().map(|it| self.shown(it) + " is from an earlier run");
                let seen = old.as_deref().unwrap_or("no file matches");
                lacking.get_or_insert(format!("this run wrote no report at \"{glob}\" ({seen})"));
            }
            written.extend(new);
        }
        (written, lacking)
    }

    /// Tells the reports' states apart, so that two calls show whether one was written in between.
    pub fn versions(&self) -> BTreeSet<(PathBuf, (i64, u64, u64))> {
        let found = self.globs.iter().flat_map(|glob| self.list(glob));
        found.map(|(path, stat)| (path, version(&stat))).collect()
    }

    /// Gives the earliest time since 1970 that a clock could have shown during the run.
    pub fn earliest(&self) -> Duration {
        // This counts back from now, since the clock may have been set back during the run.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        now.saturating_sub(self.began.elapsed() + CLOCK_SKEW)
    }

    pub fn is_before_the_run(&self, time: SystemTime) -> bool {
        // A file's time lags the clock by up to a tick.
        time.elapsed().is_ok_and(|age| age > self.began.elapsed() + Duration::from_millis(10))
    }

    pub fn open(&self, path: &Path) -> Result<File, String> {
        let file = fs::open_regular(path).map_err(|cause| cause.to_string())?;
        match file.metadata().map_or(0, |metadata| metadata.len()) {
            ..=LARGEST_FILE => Ok(file),
            _ => Err("it is larger than the limit of 1 GiB".to_owned()),
        }
    }

    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }

    /// Lists files by their real path, so that each counts once however it is reached.
    fn list(&self, glob: &str) -> ReportFiles {
        let with_stat = |path: PathBuf| {
            let stat = Stat::of(&path).ok().filter(|stat| stat.kind != FileKind::Folder)?;
            Some((path.canonicalize().ok()?, stat))
        };
        let places = self.gate.places_of(glob);
        let paths = places.flat_map(|glob| matches(self.root, glob.trim(), self.in_a_folder));
        paths.filter_map(with_stat).collect()
    }
}

/// The inode's time of change is left out, since `chmod` moves it without writing anything.
fn version(stat: &Stat) -> (i64, u64, u64) {
    (stat.modified, stat.size, stat.inode)
}

fn matches(root: &Path, glob: &str, in_a_folder: &str) -> Vec<PathBuf> {
    let literal = root.join(glob);
    let (folder, pattern) = match glob.find(['*', '?', '[', '{']) {
        _ if literal.is_dir() => (literal, in_a_folder),
        Some(wildcard) if !literal.exists() => {
            let end = glob[..wildcard].rfind('/').map_or(0, |at| at + 1);
            (root.join(&glob[..end]), &glob[end..])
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
