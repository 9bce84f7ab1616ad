//! How the files differ between two moments.

use std::{cmp::Reverse, time::SystemTime};

use itertools::Itertools;

use super::{
    checkout::Worktree,
    scope::Scope,
    snapshot::{FileEntry, SCHEME, Snapshot, Tracking},
    watch::Sightings,
};
use crate::{
    model::{ContentHash, Result, text},
    sys::fs,
};

const MANIFESTS: &str = "manifests";
const MANIFESTS_KEPT: usize = 16;

/// Package managers write these more than once in a run.
const LOCKFILES: [&str; 17] = [
    "Cargo.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "bun.lockb",
    "deno.lock",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "go.sum",
    "Gemfile.lock",
    "composer.lock",
    "gradle.lockfile",
    "packages.lock.json",
];

/// A file that was changed between two snapshots.
pub struct FileChange {
    pub path: String,
    pub same_bytes: bool,
    pub tracked: bool,
}

/// Lists the files in scope that were added, removed, changed, or seen changed and put back. Lockfiles
/// and `rewrites` need only end with the same bytes.
pub fn writes(
    worktree: &Worktree,
    before: &Snapshot,
    after: &Snapshot,
    sightings: &Sightings,
    scope: &Scope,
    rewrites: &[String],
) -> Result<Vec<FileChange>> {
    let rewrites = worktree.globs(rewrites)?;
    let may_rewrite = |path: &[u8]| {
        let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
        LOCKFILES.iter().any(|lockfile| lockfile.as_bytes() == name)
            || rewrites.matches(fs::path_from_bytes(path).as_os_str())
    };
    let change = |(old, new): (Option<&FileEntry>, Option<&FileEntry>)| {
        let entry = new.or(old)?;
        let same_bytes = old.map(FileEntry::identity) == new.map(FileEntry::identity);
        let harmless = same_bytes
            && (old.is_some_and(|old| !sightings.show_a_swap(worktree, old, &entry.stat))
                || may_rewrite(&entry.path));
        (!harmless && scope.covers(&entry.path)).then(|| FileChange {
            path: worktree.repository.display(&entry.path),
            same_bytes,
            tracked: entry.tracking != Tracking::Untracked,
        })
    };
    let pairs =
        before.entries.iter().merge_join_by(&after.entries, |old, new| old.path.cmp(&new.path));
    Ok(pairs.filter_map(|pair| change(pair.left_and_right())).collect())
}

/// Remembers the snapshot's file list, so that `changed_since` can name files later.
pub fn remember(worktree: &Worktree, snapshot: &Snapshot) {
    worktree.write_cache(|folder| {
        let folder = folder.join(MANIFESTS);
        let path = folder.join(text::abbreviate(&snapshot.content, 32));
        let known = fs::open_regular(&path);
        if known.and_then(|known| known.set_modified(SystemTime::now())).is_ok() {
            return;
        }
        let mut manifest = Vec::new();
        snapshot.entries.iter().for_each(|entry| entry.write_record(&mut manifest));
        let _ = fs::write_cache(&path, &manifest);
        let all = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let newest_first = all.filter(|other| other.path() != path).sorted_by_cached_key(|other| {
            Reverse(other.metadata().and_then(|stat| stat.modified()).ok())
        });
        for old in newest_first.skip(MANIFESTS_KEPT - 1) {
            let _ = std::fs::remove_file(old.path());
        }
    });
}

/// Lists the files in scope that differ from a content, for as long as that is remembered.
pub fn changed_since(
    worktree: &Worktree,
    content: &ContentHash,
    now: &Snapshot,
    scope: &Scope,
) -> Vec<String> {
    let path = worktree.cache_folder().join(MANIFESTS).join(text::abbreviate(content, 32));
    let manifest = fs::read_limited(&path, u64::MAX).unwrap_or_default();
    let hash = blake3::Hasher::new_derive_key(SCHEME).update(&manifest).finalize();
    if format!("blake3:{hash}") != **content {
        let _ = std::fs::remove_file(path);
        return Vec::new();
    }
    let mut rest = &manifest[..];
    let records = std::iter::from_fn(|| {
        let (path, tail) = rest.split_at(memchr::memchr(0, rest)?);
        let (&[_, kind], tail) = tail.split_first_chunk()?;
        let (hash, tail) = tail.split_first_chunk::<32>()?;
        rest = tail;
        Some((path, (kind, *hash)))
    });
    records
        .merge_join_by(&now.entries, |old, new| old.0.cmp(&new.path))
        .map(|pair| pair.left_and_right())
        .filter(|(old, new)| old.map(|old| old.1) != new.map(FileEntry::identity))
        .filter_map(|(old, new)| old.map(|old| old.0).or(new.map(|new| &new.path[..])))
        .filter(|path| scope.covers(path))
        .map(|path| worktree.repository.display(path))
        .collect()
}
