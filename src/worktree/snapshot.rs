//! The files at one moment, and their content hash.

use std::{
    collections::{BTreeMap, HashSet},
    sync::OnceLock,
};

use itertools::Itertools;

use super::{hashing::Hashes, repository::GitHead, scope::Scope};
use crate::{
    model::{CheckContent, ContentHash},
    sys::stat::{self, FileKind, Stat},
};

/// This versions the scheme: a new one needs a new context, and expires all evidence.
pub(super) const SCHEME: &str = "harness content v1";
const EXTENSION_SCHEME: &str = "harness check content v1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tracking {
    Untracked,
    Tracked,
    /// The file is tracked, with the `skip-worktree` flag that sparse checkouts set.
    Skipped,
}

#[derive(Clone, Debug)]
pub(super) struct FileEntry {
    pub path: Vec<u8>,
    pub stat: Stat,
    pub hashes: Hashes,
    /// The file is clearly older than the scan that read it. Otherwise a write in the same clock tick could
    /// leave its stat unchanged, so it must be read again.
    pub settled: bool,
    pub tracking: Tracking,
}

impl FileEntry {
    /// Gives all that counts, beside the path.
    pub fn identity(&self) -> (u8, [u8; 32]) {
        (self.stat.kind as u8, self.hashes.content)
    }

    pub fn write_record(&self, manifest: &mut Vec<u8>) {
        manifest.extend_from_slice(&self.path);
        manifest.extend_from_slice(&[0, self.stat.kind as u8]);
        manifest.extend_from_slice(&self.hashes.content);
    }
}

#[derive(Default)]
pub struct Snapshot {
    pub content: ContentHash,
    pub head: GitHead,
    /// They are not content, but `git add -A` fails on them.
    pub has_placeholders: bool,
    /// They are sorted by path.
    pub(super) entries: Vec<FileEntry>,
    /// Listed paths that are folders: submodules and nested repositories.
    pub(super) folders: Vec<Vec<u8>>,
    /// Tracked files that are absent and flagged `skip-worktree`.
    pub(super) skipped: Vec<Vec<u8>>,
    /// Reports and bundles that harness or a neighbour wrote, which are not content.
    pub(super) outputs: Vec<FileEntry>,
    /// The paths of those that a neighbour wrote, which earlier releases took for content.
    pub(super) of_neighbours: HashSet<Vec<u8>>,
    /// Untracked files that a wildcard reaches and that look like reports, which are not content.
    pub(super) reports: BTreeMap<Vec<u8>, Stat>,
    pub(super) without_pictures: OnceLock<ContentHash>,
}

impl Snapshot {
    pub(super) fn sealed(self) -> Self {
        Self { content: content_hash(self.entries.iter()), ..self }
    }

    pub(super) fn position(&self, path: &[u8]) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path[..].cmp(path)).ok()
    }

    /// The paths start at the top.
    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|entry| &entry.path[..])
    }

    /// Lists the tracked files that a sparse checkout leaves out.
    pub fn absent_paths(&self) -> impl Iterator<Item = &[u8]> {
        self.skipped.iter().map(Vec::as_slice)
    }

    /// Gives the hash of a check's files.
    pub fn content_in(&self, scope: &Scope) -> CheckContent {
        let matched = scope.inputs.as_ref().map(|_| {
            Vec::from_iter(self.entries.iter().filter(|entry| scope.covers_broadly(&entry.path)))
        });
        let broad = matched.as_ref().map(|entries| content_hash(entries.iter().copied()));
        let broad = broad.unwrap_or_else(|| self.content.clone());
        let baselines = self.below(&scope.baselines);
        // Through a link, one page's baseline could be another's.
        let has_links = baselines.iter().any(|entry| entry.stat.kind == FileKind::Symlink);
        let own = match matched {
            _ if has_links => broad.clone(),
            Some(entries) => {
                let own = entries.into_iter().filter(|entry| scope.counts_whole(&entry.path));
                extended(&content_hash(own), &scope.binding_record())
            }
            None if baselines.is_empty() => broad.clone(),
            None => self.with_own_pictures(scope),
        };
        CheckContent { own, broad: self.with_neighbours_reports(scope).unwrap_or(broad) }
    }

    fn with_neighbours_reports(&self, scope: &Scope) -> Option<ContentHash> {
        let is_covered = |it: &&FileEntry| scope.inputs.is_none() || scope.covers_broadly(&it.path);
        let reports = self.outputs.iter().filter(|it| self.of_neighbours.contains(&it.path));
        let mut reports = reports.filter(is_covered).peekable();
        reports.peek()?;
        let entries = self.entries.iter().filter(is_covered);
        Some(content_hash(entries.merge_by(reports, |a, b| a.path <= b.path)))
    }

    /// The files that all checks without `inputs` share are hashed once, however many pages there are.
    fn with_own_pictures(&self, scope: &Scope) -> ContentHash {
        let shared = self.without_pictures.get_or_init(|| {
            content_hash(self.entries.iter().filter(|entry| !scope.is_picture(&entry.path)))
        });
        let mut own = Vec::new();
        for entry in self.below(&scope.baselines) {
            if scope.is_picture(&entry.path) && scope.covers(&entry.path) {
                entry.write_record(&mut own);
            }
        }
        if own.is_empty() { shared.clone() } else { extended(shared, &own) }
    }

    fn below(&self, prefix: &[u8]) -> &[FileEntry] {
        let rest = &self.entries[self.entries.partition_point(|entry| *entry.path < *prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(prefix))]
    }

    /// Keeps a check from writing a file and putting it back unseen, within one tick of its clock.
    pub fn outwait_clock_tick(&self) {
        let recent = self.entries.iter().filter(|entry| !entry.settled);
        stat::outwait_clock_tick(recent.map(|entry| &entry.stat));
    }
}

fn extended(hash: &ContentHash, more: &[u8]) -> ContentHash {
    let mut hasher = blake3::Hasher::new_derive_key(EXTENSION_SCHEME);
    ContentHash(format!("blake3:{}", hasher.update(hash.as_bytes()).update(more).finalize()))
}

fn content_hash<'a>(entries: impl Iterator<Item = &'a FileEntry>) -> ContentHash {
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
    ContentHash(format!("blake3:{}", hasher.update(&piece).finalize()))
}
