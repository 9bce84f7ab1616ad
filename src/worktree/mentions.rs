//! Looks for words in the content's files.

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::{Snapshot, Worktree, inspect::Kind};
use crate::fs;

/// Larger files are data, not tests.
const MAX_FILE_BYTES: u64 = 1024 * 1024;

impl Worktree {
    /// For each phrase, whether some file holds it as whole words.
    pub fn mentions(&self, snapshot: &Snapshot, phrases: &[&str]) -> Vec<bool> {
        let mut found = vec![false; phrases.len()];
        let Some(finder) = AhoCorasick::new(phrases).ok().filter(|_| !phrases.is_empty()) else {
            return found;
        };
        let is_word = |byte: Option<&u8>| {
            byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        };
        let files = snapshot.entries.par_iter().filter(|entry| entry.stat.kind != Kind::Symlink);
        let hits = files.flat_map_iter(|entry| {
            let bytes =
                fs::read_limited(&self.absolute(&entry.path), MAX_FILE_BYTES).unwrap_or_default();
            let whole = |hit: &aho_corasick::Match| {
                !is_word(bytes[..hit.start()].last()) && !is_word(bytes.get(hit.end()))
            };
            finder
                .find_overlapping_iter(&bytes)
                .filter(whole)
                .map(|hit| hit.pattern().as_usize())
                .collect::<std::collections::BTreeSet<_>>()
        });
        for phrase in hits.collect::<Vec<_>>() {
            found[phrase] = true;
        }
        found
    }
}
