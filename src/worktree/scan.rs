//! Takes a snapshot: lists the files, and reads those whose stat is not known to be unchanged.

use std::{
    io,
    time::{Duration, SystemTime},
};

use rayon::prelude::*;

use super::{
    Head, Snapshot, Worktree, cache,
    inspect::{Inspector, Kind, Stat},
    listing::{Listed, Listing, Tracking},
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
        let (head, listing, mut known) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| self.list_all());
            let head = scope.spawn(|| self.head());
            let known = self.still_valid(known());
            let head = joined(head);
            // With nothing known this thread is idle, and the comparison with HEAD comes next.
            if let Ok(Head { commit: Some(commit), .. }) = &head
                && known.entries.is_empty()
            {
                self.list_ahead(commit);
            }
            (head, joined(listing), known)
        });
        let mut snapshot = Snapshot::new(head?);
        let (mut pending, mut read) = (vec![listing?], Vec::new());
        while let Some(listing) = pending.pop() {
            let unknown = known.claim(&listing);
            for (file, found) in unknown.iter().zip(self.read_all(&unknown, started)?) {
                match found {
                    Some(entry) if entry.stat.kind == Kind::Folder => {
                        pending.push(self.list_folder(&entry.path)?.sorted());
                        snapshot.folders.push(entry.path);
                    }
                    Some(entry) => read.push(entry),
                    None if file.tracking == Tracking::Skipped => {
                        snapshot.skipped.push(file.path.to_vec())
                    }
                    None => {}
                }
            }
        }
        let cacheable = || read.iter().filter(|entry| entry.settled);
        let reread = cacheable().count();
        let reread_bytes: u64 = cacheable().map(|entry| entry.stat.size).sum();
        snapshot.entries = known.merged_with(read);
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

    fn list_all(&self) -> Result<Listing> {
        let mut listing = match &self.git {
            Some(git) => self.list_repository(git, b"")?,
            None => self.walk(self.top.clone())?,
        };
        // It counts even where it is ignored. Git's own record of it, if any, comes first and stays.
        listing.push(&self.below_top(CONFIG_FILE), Tracking::Untracked);
        Ok(listing.sorted())
    }

    /// Marks as unsettled each entry whose file may have changed.
    fn still_valid(&self, mut entries: Vec<Entry>) -> Known {
        entries.par_chunks_mut(BATCH).for_each(|batch| {
            let mut inspector = Inspector::new(&self.top);
            for entry in batch {
                entry.settled = entry.settled
                    && inspector.stat(&entry.path).is_ok_and(|stat| stat == entry.stat);
            }
        });
        Known { claimed: vec![false; entries.len()], entries }
    }

    /// `None` for a file that is not there.
    fn read_all(&self, files: &[Listed], started: i64) -> Result<Vec<Option<Entry>>> {
        let read = |inspector: &mut Inspector, file: &Listed| -> io::Result<Entry> {
            let stat = inspector.stat(file.path)?;
            let hashes = inspector.hash(file.path, &stat, self.format)?;
            let settled = stat.changed.saturating_add(2 * tick(&stat)) < started;
            Ok(Entry { path: file.path.to_vec(), stat, hashes, settled, tracking: file.tracking })
        };
        let inspect = |inspector: &mut Inspector, file: &Listed| match read(inspector, file) {
            Ok(entry) => Ok(Some(entry)),
            Err(cause) if fs::is_absent(&cause) || cause.raw_os_error() == Some(libc::ELOOP) => {
                Ok(None)
            }
            Err(cause) => Err(Error {
                hint:
                    "make it readable, or leave it out with .gitignore or `ignore` in harness.toml"
                        .into(),
                ..Error::io("read", &self.absolute(file.path), &cause)
            }),
        };
        files
            .par_iter()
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

/// The entries of an earlier scan, sorted. They become the new snapshot in place, since touching
/// fresh memory for a copy is a large part of a scan.
struct Known {
    entries: Vec<Entry>,
    claimed: Vec<bool>,
}

impl Known {
    /// Keeps the entries that still vouch for a file of this sorted listing, and returns its other files.
    fn claim<'a>(&mut self, listing: &'a Listing) -> Vec<Listed<'a>> {
        let first = listing.iter().next().map(|file| file.path).unwrap_or_default();
        let start = self.entries.partition_point(|entry| *entry.path < *first);
        let mut rest = self.entries[start..].iter_mut().zip(&mut self.claimed[start..]).peekable();
        let mut unknown = Vec::new();
        for file in listing.iter() {
            while rest.next_if(|(entry, _)| *entry.path < *file.path).is_some() {}
            match rest.next_if(|(entry, _)| entry.settled && entry.path == file.path) {
                Some((entry, claimed)) if !*claimed => {
                    (entry.tracking, *claimed) = (file.tracking, true)
                }
                Some(_) => {}
                None => unknown.push(file),
            }
        }
        unknown
    }

    fn merged_with(self, read: Vec<Entry>) -> Vec<Entry> {
        let Self { mut entries, claimed } = self;
        let mut claimed = claimed.into_iter();
        entries.retain(|_| claimed.next() == Some(true));
        if !read.is_empty() {
            entries.extend(read);
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            entries.dedup_by(|a, b| a.path == b.path);
        }
        entries
    }
}
