//! The files at one moment, their content hash, and how two moments differ.

use std::{cmp::Ordering, ffi::OsStr, os::unix::ffi::OsStrExt, time::SystemTime};

use super::{
    Head, Worktree,
    inspect::{Hashes, Stat},
    listing::Tracking,
};
use crate::{
    config::Globs,
    fs,
    model::{BASELINES_DIR, CONFIG_FILE, Result, text},
};

/// Versions the scheme: a new one needs a new context, and expires all evidence.
const SCHEME: &str = "harness content v1";
const MANIFESTS: &str = "manifests";
const MANIFESTS_KEPT: usize = 16;

/// Package managers rewrite these with the same bytes.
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

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub path: Vec<u8>,
    pub stat: Stat,
    pub hashes: Hashes,
    /// Clearly older than the scan that read it. Otherwise a write in the same clock tick could
    /// leave its stat unchanged, so it must be read again.
    pub settled: bool,
    pub tracking: Tracking,
}

impl Entry {
    /// All that counts, beside the path.
    fn identity(&self) -> (u8, [u8; 32]) {
        (self.stat.kind as u8, self.hashes.content)
    }

    fn write_record(&self, manifest: &mut Vec<u8>) {
        manifest.extend_from_slice(&self.path);
        manifest.extend_from_slice(&[0, self.stat.kind as u8]);
        manifest.extend_from_slice(&self.hashes.content);
    }
}

pub struct Snapshot {
    /// `blake3:…`, over every file.
    pub content: String,
    pub head: Head,
    /// Sorted by path.
    pub(super) entries: Vec<Entry>,
    /// Listed paths that are folders: submodules and nested repositories.
    pub(super) folders: Vec<Vec<u8>>,
    /// Tracked files that are absent and flagged `skip-worktree`.
    pub(super) skipped: Vec<Vec<u8>>,
    /// Reports and bundles that harness wrote, which are not content.
    pub(super) outputs: Vec<Entry>,
}

/// The files that one check's evidence is about.
pub struct Scope {
    /// `None` for all of them.
    inputs: Option<Globs>,
    config: Vec<u8>,
    baselines: Vec<u8>,
}

impl Scope {
    pub(super) fn covers(&self, path: &[u8]) -> bool {
        self.inputs.as_ref().is_none_or(|inputs| inputs.matches(OsStr::from_bytes(path)))
            || path == self.config
            || path.starts_with(&self.baselines)
    }
}

/// A file that was written between two snapshots.
pub struct Change {
    pub path: String,
    pub same_bytes: bool,
    pub tracked: bool,
}

impl Snapshot {
    pub(super) fn new(head: Head) -> Self {
        Self {
            content: String::new(),
            head,
            entries: Vec::new(),
            folders: Vec::new(),
            skipped: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub(super) fn sealed(self) -> Self {
        Self { content: content_hash(self.entries.iter()), ..self }
    }

    pub(super) fn position(&self, path: &[u8]) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path[..].cmp(path)).ok()
    }

    pub fn content_in(&self, scope: &Scope) -> String {
        match scope.inputs {
            None => self.content.clone(),
            Some(_) => content_hash(self.entries.iter().filter(|entry| scope.covers(&entry.path))),
        }
    }

    /// False when `inputs` match no file, which would make evidence that never expires.
    pub fn has_files_in(&self, scope: &Scope) -> bool {
        scope.inputs.as_ref().is_none_or(|inputs| {
            self.entries.iter().any(|entry| inputs.matches(OsStr::from_bytes(&entry.path)))
        })
    }
}

fn content_hash<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut hasher = blake3::Hasher::new_derive_key(SCHEME);
    // BLAKE3 is several times faster on large pieces.
    let mut piece = Vec::new();
    for entry in entries {
        entry.write_record(&mut piece);
        if piece.len() >= 1 << 16 {
            hasher.update(&piece[..1 << 16]);
            piece.drain(..1 << 16);
        }
    }
    format!("blake3:{}", hasher.update(&piece).finalize())
}

impl Worktree {
    pub fn scope(&self, inputs: &[String]) -> Result<Scope> {
        let inputs = (!inputs.is_empty()).then(|| self.globs(inputs)).transpose()?;
        Ok(Scope {
            inputs,
            config: self.below_top(CONFIG_FILE),
            baselines: self.below_top(BASELINES_DIR),
        })
    }

    /// The files in scope that were added, removed, changed, or written and put back. Lockfiles and
    /// `rewrites` may be written with the same bytes.
    pub fn writes(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        scope: &Scope,
        rewrites: &[String],
    ) -> Result<Vec<Change>> {
        let rewrites = self.globs(rewrites)?;
        let may_rewrite = |path: &[u8]| {
            let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
            LOCKFILES.iter().any(|lockfile| lockfile.as_bytes() == name)
                || rewrites.matches(OsStr::from_bytes(path))
        };
        let change = |(old, new): (Option<&Entry>, Option<&Entry>)| {
            let entry = new.or(old)?;
            let same_bytes = old.map(Entry::identity) == new.map(Entry::identity);
            let harmless = same_bytes
                && (old.is_some_and(|old| !was_written(&old.stat, &entry.stat))
                    || may_rewrite(&entry.path));
            (!harmless && scope.covers(&entry.path)).then(|| Change {
                path: self.display(&entry.path),
                same_bytes,
                tracked: entry.tracking != Tracking::Untracked,
            })
        };
        Ok(paired(&before.entries, &after.entries, |old, new| old.path.cmp(&new.path))
            .filter_map(change)
            .collect())
    }

    /// Remembers the snapshot's file list, so that `changed_since` can name files later.
    pub fn remember(&self, snapshot: &Snapshot) {
        self.keep(|folder| {
            let folder = folder.join(MANIFESTS);
            let path = folder.join(text::abbreviate(&snapshot.content, 32));
            if fs::open_regular(&path)
                .and_then(|known| known.set_modified(SystemTime::now()))
                .is_ok()
            {
                return;
            }
            let mut manifest = Vec::new();
            snapshot.entries.iter().for_each(|entry| entry.write_record(&mut manifest));
            let _ = fs::write_cache(&path, &manifest);
            let mut others: Vec<_> = std::fs::read_dir(&folder)
                .into_iter()
                .flatten()
                .flatten()
                .filter(|other| other.path() != path)
                .collect();
            others.sort_by_cached_key(|other| {
                std::cmp::Reverse(other.metadata().and_then(|stat| stat.modified()).ok())
            });
            for old in others.iter().skip(MANIFESTS_KEPT - 1) {
                let _ = std::fs::remove_file(old.path());
            }
        });
    }

    /// The files in scope that differ from a remembered content. Empty once that is forgotten.
    pub fn changed_since(&self, content: &str, now: &Snapshot, scope: &Scope) -> Vec<String> {
        let path = self.cache_folder().join(MANIFESTS).join(text::abbreviate(content, 32));
        let manifest = fs::read_limited(&path, u64::MAX).unwrap_or_default();
        if format!("blake3:{}", blake3::Hasher::new_derive_key(SCHEME).update(&manifest).finalize())
            != content
        {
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
        let records: Vec<_> = records.collect();
        paired(&records, &now.entries, |old, new| old.0.cmp(&new.path))
            .filter(|(old, new)| old.map(|old| old.1) != new.map(Entry::identity))
            .filter_map(|(old, new)| old.map(|old| old.0).or(new.map(|new| &new.path[..])))
            .filter(|path| scope.covers(path))
            .map(|path| self.display(path))
            .collect()
    }
}

/// A new hard link also moves the ctime, and package managers make those.
fn was_written(before: &Stat, after: &Stat) -> bool {
    before != after
        && !(before.links != after.links
            && before.modified == after.modified
            && before.inode == after.inode)
}

/// Walks two sorted lists together, pairing the items that compare equal.
pub(super) fn paired<'a, A, B>(
    left: &'a [A],
    right: &'a [B],
    compare: impl Fn(&A, &B) -> Ordering,
) -> impl Iterator<Item = (Option<&'a A>, Option<&'a B>)> {
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    std::iter::from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (None, None) => return None,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(a), Some(b)) => compare(a, b),
        };
        Some((left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge())))
    })
}
