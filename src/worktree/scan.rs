//! Takes a snapshot: lists the files, and reads those whose stat is not known to be unchanged.

use std::io;

use rayon::prelude::*;

use super::{
    checkout::Worktree,
    commit,
    hashing::FileHasher,
    listing::{self, Listed, Listing},
    neighbour_reports,
    outputs::Outputs,
    repository::{GitHead, Repository},
    snapshot::{FileEntry, Snapshot, Tracking},
    stat_cache,
};
use crate::{
    config,
    model::{CONFIG_FILE, Error, Result},
    sys::{
        joined,
        stat::{self, FileKind, FolderCursor, Stat},
    },
};

/// This many files make one parallel task.
const BATCH: usize = 256;
/// Rereading less than this costs less than rewriting the cache.
const REREAD_BYTES: u64 = 4 << 20;

pub fn scan(worktree: &Worktree) -> Result<Snapshot> {
    let cached = || stat_cache::load(&worktree.cache_folder(), worktree.repository.format);
    scan_knowing(worktree, || cached().unwrap_or_default())
}

/// Scans with an earlier snapshot in place of the cache on disk.
pub fn rescan(worktree: &Worktree, earlier: &Snapshot) -> Result<Snapshot> {
    scan_knowing(worktree, || earlier.entries.clone())
}

fn scan_knowing(worktree: &Worktree, known: impl FnOnce() -> Vec<FileEntry>) -> Result<Snapshot> {
    let repository = &worktree.repository;
    let started = stat::file_clock(&worktree.cache_folder());
    // Git walks the folders while the known files are checked.
    let (head, listing, mut known) = std::thread::scope(|scope| {
        let listing = scope.spawn(|| listing::list_all(worktree));
        let head = scope.spawn(|| repository.head());
        let known = still_valid(repository, known());
        let head = joined(head);
        // With nothing known this thread is idle, and the comparison with HEAD comes next.
        if let Ok(GitHead { commit: Some(commit), .. }) = &head
            && known.entries.is_empty()
        {
            commit::list_ahead(worktree, commit);
        }
        (head, joined(listing), known)
    });
    let mut snapshot = Snapshot { head: head?, ..Snapshot::default() };
    let (mut pending, mut read) = (vec![listing?], Vec::new());
    while let Some(listing) = pending.pop() {
        let with_stat =
            |path: &Vec<u8>| Some((path.clone(), Stat::of(&repository.absolute(path)).ok()?));
        snapshot.reports.extend(listing.reports.iter().filter_map(with_stat));
        let unknown = known.claim(&listing);
        for (file, found) in unknown.iter().zip(read_all(repository, &unknown, started)?) {
            match found {
                Some(entry) if entry.stat.kind == FileKind::Folder => {
                    pending.push(listing::list_folder(worktree, &entry.path)?.sorted());
                    snapshot.folders.push(entry.path);
                }
                Some(entry) if is_placeholder(repository, &entry) => {
                    snapshot.has_placeholders = true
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
        worktree
            .write_cache(|folder| stat_cache::save(folder, &snapshot.entries, repository.format));
    }
    set_reports_aside(worktree, &mut snapshot);
    follow_linked_config(repository, &mut snapshot)?;
    tracing::debug!(files = snapshot.entries.len(), reread, "scanned");
    Ok(snapshot.sealed())
}

fn set_reports_aside(Worktree { repository, named, .. }: &Worktree, snapshot: &mut Snapshot) {
    let own = Outputs::of(&repository.root);
    let others = neighbour_reports::among(repository, named, &snapshot.entries);
    if !own.is_empty() || !others.is_empty() {
        let is_report = |it: &mut FileEntry| own.includes(it) || others.contains(&it.path);
        snapshot.outputs = snapshot.entries.extract_if(.., is_report).collect();
        let theirs = snapshot.outputs.iter().filter(|it| !own.includes(it));
        snapshot.of_neighbours = theirs.map(|it| it.path.clone()).collect();
    }
}

/// A sandbox mounts /dev/null over absent settings files, so that no command can create them. While
/// it runs, the mount points show outside as empty files that nobody may write.
fn is_placeholder(repository: &Repository, entry: &FileEntry) -> bool {
    let is_hidden = || entry.path.split(|&byte| byte == b'/').any(|name| name.starts_with(b"."));
    // One that has just vanished was the mount point of a command that has ended.
    let is_read_only = || {
        let stat = repository.absolute(&entry.path).metadata();
        stat.map_or(true, |stat| stat.permissions().readonly())
    };
    entry.tracking == Tracking::Untracked
        && match entry.stat.kind {
            FileKind::Special => true,
            FileKind::File => entry.stat.size == 0 && is_hidden() && is_read_only(),
            _ => false,
        }
}

/// Marks as unsettled each entry whose file may have changed.
fn still_valid(repository: &Repository, mut entries: Vec<FileEntry>) -> KnownFiles {
    entries.par_chunks_mut(BATCH).for_each(|batch| {
        let mut files = FolderCursor::new(&repository.top);
        for entry in batch {
            entry.settled =
                entry.settled && files.stat(&entry.path).is_ok_and(|stat| stat == entry.stat);
        }
    });
    KnownFiles { claimed: vec![false; entries.len()], entries }
}

/// Gives `None` for a file that is not there.
fn read_all(
    repository: &Repository,
    files: &[Listed],
    started: i64,
) -> Result<Vec<Option<FileEntry>>> {
    let read = |hasher: &mut FileHasher, file: &Listed| -> io::Result<FileEntry> {
        let stat = hasher.files.stat(file.path)?;
        let hashes = hasher.hash(file.path, &stat, repository.format)?;
        let settled = stat.changed.saturating_add(2 * stat.tick()) < started;
        Ok(FileEntry { path: file.path.to_vec(), stat, hashes, settled, tracking: file.tracking })
    };
    let hint = "make it readable, or leave it out with .gitignore or `ignore` in harness.toml";
    let inspect = |hasher: &mut FileHasher, file: &Listed| match read(hasher, file) {
        Ok(entry) => Ok(Some(entry)),
        Err(cause) if stat::has_vanished(&cause) => Ok(None),
        Err(cause) => {
            Err(Error::io("read", &repository.absolute(file.path), cause).with_hint(hint))
        }
    };
    let batches = files.par_iter().with_max_len(BATCH);
    batches.map_init(|| FileHasher::new(&repository.top), inspect).collect()
}

/// A symlink counts by its target text, but the config must count by what it says too.
fn follow_linked_config(repository: &Repository, snapshot: &mut Snapshot) -> Result<()> {
    if let Some(position) = snapshot.position(&repository.below_top(CONFIG_FILE))
        && let entry = &mut snapshot.entries[position]
        && entry.stat.kind == FileKind::Symlink
    {
        let linked = [&entry.hashes.content[..], &config::read(&repository.root)?].concat();
        entry.hashes.content = blake3::hash(&linked).into();
        entry.settled = false;
    }
    Ok(())
}

/// The entries of an earlier scan, sorted. They become the new snapshot in place, since touching
/// fresh memory for a copy is a large part of a scan.
struct KnownFiles {
    entries: Vec<FileEntry>,
    claimed: Vec<bool>,
}

impl KnownFiles {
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

    fn merged_with(self, read: Vec<FileEntry>) -> Vec<FileEntry> {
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
