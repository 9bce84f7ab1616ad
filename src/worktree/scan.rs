//! Takes a snapshot: lists the files, and reads those whose stat is not known to be unchanged.

use std::{
    io,
    time::{Duration, SystemTime},
};

use rayon::prelude::*;

use super::{
    Snapshot, Worktree, cache,
    inspect::{Inspector, Kind, Stat},
    listing::{Listed, Tracking},
    snapshot::Entry,
};
use crate::{
    config, fs,
    model::{CONFIG_FILE, Error, Result},
};

/// Files per parallel task.
const BATCH: usize = 256;
/// Rereading less than this costs less than rewriting the cache.
const REREAD_BYTES: u64 = 4 << 20;

impl Worktree {
    pub fn scan(&self) -> Result<Snapshot> {
        self.scan_knowing(|| cache::load(&self.cache_folder(), self.format).unwrap_or_default())
    }

    /// Like `scan`, with an earlier snapshot in place of the cache on disk.
    pub fn rescan(&self, earlier: &Snapshot) -> Result<Snapshot> {
        self.scan_knowing(|| earlier.entries.clone())
    }

    fn scan_knowing(&self, known: impl FnOnce() -> Vec<Entry>) -> Result<Snapshot> {
        let started = self.file_clock();
        // Git walks the folders while the known files are checked.
        let (head, listed, known) = std::thread::scope(|scope| {
            let listed = scope.spawn(|| self.list_all());
            let head = scope.spawn(|| self.head());
            let known = self.still_valid(known());
            (joined(head), joined(listed), known)
        });
        let mut snapshot = Snapshot::new(head?);
        let mut pending = listed?;
        let (mut reread, mut reread_bytes) = (0, 0);
        while !pending.is_empty() {
            let unknown = take_known(pending, &known, &mut snapshot.entries);
            pending = Vec::new();
            for (file, found) in self.read_all(unknown, started)? {
                match found {
                    Some(entry) if entry.stat.kind == Kind::Folder => {
                        pending.extend(self.list_folder(&entry.path)?);
                        snapshot.folders.push(entry.path);
                    }
                    Some(entry) => {
                        if entry.settled {
                            reread += 1;
                            reread_bytes += entry.stat.size;
                        }
                        snapshot.entries.push(entry);
                    }
                    None if file.tracking == Tracking::Skipped => snapshot.skipped.push(file.path),
                    None => {}
                }
            }
        }
        snapshot.entries.sort_by(|a, b| a.path.cmp(&b.path));
        snapshot.entries.dedup_by(|a, b| a.path == b.path);
        if reread * 100 > snapshot.entries.len() || reread_bytes > REREAD_BYTES {
            self.keep(|folder| cache::save(folder, &snapshot.entries, self.format));
        }
        self.set_outputs_aside(&mut snapshot);
        self.follow_linked_config(&mut snapshot)?;
        Ok(snapshot.sealed())
    }

    /// Caches are written only into an evidence folder that already ignores itself.
    pub(super) fn keep(&self, write: impl FnOnce(&std::path::Path)) {
        let folder = self.cache_folder();
        if folder.with_file_name(".gitignore").exists() {
            write(&folder);
        }
    }

    fn list_all(&self) -> Result<Vec<Listed>> {
        let mut listed = match &self.git {
            Some(git) => self.list_repository(git, b"")?,
            None => self.walk(self.top.clone())?,
        };
        // It counts even where it is ignored. Git's own record of it, if any, comes first and stays.
        listed.push(Listed { path: self.below_top(CONFIG_FILE), tracking: Tracking::Untracked });
        Ok(listed)
    }

    /// Marks as unsettled each entry whose file may have changed.
    fn still_valid(&self, mut known: Vec<Entry>) -> Vec<Entry> {
        known.par_chunks_mut(BATCH).for_each(|batch| {
            let mut inspector = Inspector::new(&self.top);
            for entry in batch {
                entry.settled = entry.settled
                    && inspector.stat(&entry.path).is_ok_and(|stat| stat == entry.stat);
            }
        });
        known
    }

    /// `None` for a file that is not there.
    fn read_all(&self, files: Vec<Listed>, started: i64) -> Result<Vec<(Listed, Option<Entry>)>> {
        let read = |inspector: &mut Inspector, file: &Listed| -> io::Result<Entry> {
            let stat = inspector.stat(&file.path)?;
            let hashes = inspector.hash(&file.path, &stat, self.format)?;
            let settled = stat.changed.saturating_add(2 * tick(&stat)) < started;
            Ok(Entry { path: file.path.clone(), stat, hashes, settled, tracking: file.tracking })
        };
        let inspect = |inspector: &mut Inspector, file: Listed| match read(inspector, &file) {
            Ok(entry) => Ok((file, Some(entry))),
            Err(cause) if fs::is_absent(&cause) || cause.raw_os_error() == Some(libc::ELOOP) => {
                Ok((file, None))
            }
            Err(cause) => Err(Error {
                hint:
                    "make it readable, or leave it out with .gitignore or `ignore` in harness.toml"
                        .into(),
                ..Error::io("read", &self.absolute(&file.path), &cause)
            }),
        };
        files
            .into_par_iter()
            .with_max_len(BATCH)
            .map_init(|| Inspector::new(&self.top), inspect)
            .collect()
    }

    /// A symlink counts by its target text, but the config must count by what it says too.
    fn follow_linked_config(&self, snapshot: &mut Snapshot) -> Result<()> {
        if let Some(position) = snapshot.position(&self.below_top(CONFIG_FILE))
            && let entry = &mut snapshot.entries[position]
            && entry.stat.kind == Kind::Symlink
        {
            let mut hasher = blake3::Hasher::new();
            entry.hashes.content = hasher
                .update(&entry.hashes.content)
                .update(&config::read(&self.root)?)
                .finalize()
                .into();
            entry.settled = false;
        }
        Ok(())
    }

    /// Now, by the file system's clock where that can be read: a network drive's may lag behind ours.
    fn file_clock(&self) -> i64 {
        let probe = tempfile::tempfile_in(self.cache_folder())
            .ok()
            .and_then(|file| rustix::fs::fstat(file).ok());
        probe.map_or(i64::MAX, |stat| Stat::from(stat).changed).min(now())
    }
}

impl Snapshot {
    /// Waits until a write to any file would move its ctime, so that a check can't write a file and
    /// put it back unseen. Only a file written in the last clock tick makes this wait at all.
    pub fn outwait_clock_tick(&self) {
        let now = now();
        let recent =
            self.entries.iter().filter(|entry| !entry.settled && entry.stat.changed <= now);
        let remaining =
            recent.map(|entry| entry.stat.changed + tick(&entry.stat) - now).max().unwrap_or(0);
        std::thread::sleep(Duration::from_nanos(remaining.max(0) as u64));
    }
}

/// How long a file's time may stand still, in nanoseconds. Whole seconds betray a coarse file system.
fn tick(stat: &Stat) -> i64 {
    if stat.changed % 1_000_000_000 == 0 { 2_000_000_000 } else { 11_000_000 }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_nanos() as i64)
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Moves the listed files that `known` still vouches for into `entries`, and returns the others.
fn take_known(mut listed: Vec<Listed>, known: &[Entry], entries: &mut Vec<Entry>) -> Vec<Listed> {
    listed.sort_by(|a, b| a.path.cmp(&b.path));
    listed.dedup_by(|a, b| a.path == b.path);
    entries.reserve(listed.len());
    let mut next =
        listed.first().map_or(0, |first| known.partition_point(|entry| entry.path < first.path));
    let mut unknown = Vec::new();
    for file in listed {
        while known.get(next).is_some_and(|entry| entry.path < file.path) {
            next += 1;
        }
        match known.get(next) {
            Some(entry) if entry.settled && entry.path == file.path => {
                entries.push(Entry { path: file.path, tracking: file.tracking, ..*entry });
                next += 1;
            }
            _ => unknown.push(file),
        }
    }
    unknown
}
