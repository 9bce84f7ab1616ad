//! Skips the stretches of a long output that no runner would recognise.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::{memchr, memrchr};

use super::{super::runners::KINDS, caches};

/// Most outputs are shorter, and never pay for building the search.
pub const LINES_READ_AT_FIRST: usize = 5_000;
/// The neighbours of a recognised line, such as the titles of suites, need no marker.
const LINES_READ_AFTER: usize = 500;

pub struct Sieve {
    lines_to_read: usize,
}

impl Default for Sieve {
    fn default() -> Self {
        Self { lines_to_read: LINES_READ_AT_FIRST }
    }
}

impl Sieve {
    /// `read` takes a line without its line feed, and says whether it recognised it.
    pub fn sift(&mut self, mut lines: &[u8], read: &mut impl FnMut(&[u8]) -> bool) {
        loop {
            if self.lines_to_read == 0 {
                let Some(at) = MARKERS.as_ref().map_or(Some(0), |all| all.find(lines)) else {
                    return;
                };
                lines = &lines[memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1)..];
            }
            let Some(end) = memchr(b'\n', lines) else { return };
            let more = if read(&lines[..end]) { LINES_READ_AFTER } else { 0 };
            self.lines_to_read = self.lines_to_read.saturating_sub(1).max(more);
            lines = &lines[end + 1..];
        }
    }
}

static MARKERS: LazyLock<Option<Markers>> = LazyLock::new(Markers::new);

struct Markers {
    patterns: Vec<&'static str>,
    search: AhoCorasick,
}

impl Markers {
    fn new() -> Option<Self> {
        let of_runners = KINDS.iter().flat_map(|kind| kind.markers);
        let mut patterns: Vec<&str> = of_runners.chain(caches::MARKERS).copied().collect();
        patterns.sort_unstable();
        patterns.dedup();
        let texts = patterns.iter().map(|pattern| pattern.trim_matches('0'));
        let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts);
        Some(Self { search: search.ok()?, patterns })
    }

    fn find(&self, lines: &[u8]) -> Option<usize> {
        let is_digit = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
        let fits = |found: &aho_corasick::Match| {
            let pattern = self.patterns[found.pattern()];
            (!pattern.starts_with('0') || is_digit(lines[..found.start()].last()))
                && (!pattern.ends_with('0') || is_digit(lines.get(found.end())))
        };
        self.search.find_iter(lines).find(fits).map(|found| found.start())
    }
}
