//! Skips the stretches of a long output that no runner would recognise.

use std::sync::LazyLock;

use memchr::{memchr, memrchr};

use super::{
    super::runners::FORMATS,
    caches,
    keywords::{Hit, KeywordSearch, Readers},
};

/// Most outputs are shorter, and never pay for building the search.
pub const LINES_READ_AT_FIRST: usize = 5_000;
/// The neighbours of a recognised line, such as the titles of suites, need no keyword.
const LINES_READ_AFTER: usize = 500;
/// A longer line counts as several.
const LONG_LINE: usize = 1024;

pub struct LineFilter {
    lines_to_read: usize,
}

impl LineFilter {
    pub const AT_START: Self = Self { lines_to_read: LINES_READ_AT_FIRST };

    /// `read` takes a line without its line feed and the readers that it may concern, and says
    /// whether one recognised it.
    pub fn select(&mut self, mut lines: &[u8], read: &mut impl FnMut(&[u8], Readers) -> bool) {
        loop {
            let mut first_hit = None;
            if self.lines_to_read == 0 {
                let Some(hit) = SEARCH.find(lines) else { return };
                let start = memrchr(b'\n', &lines[..hit.at]).map_or(0, |end| end + 1);
                (lines, first_hit) = (&lines[start..], Some(Hit { at: hit.at - start, ..hit }));
            }
            let Some(end) = memchr(b'\n', lines) else { return };
            let readers = first_hit.map_or(Readers::MAX, |hit| readers_of(&lines[..=end], hit));
            let more = if read(&lines[..end], readers) { LINES_READ_AFTER } else { 0 };
            self.lines_to_read = self.lines_to_read.saturating_sub(1 + end / LONG_LINE).max(more);
            lines = &lines[end + 1..];
        }
    }
}

/// Gives those that have a keyword in the line.
pub fn readers_in(line: &[u8]) -> Readers {
    SEARCH.find(line).map_or(0, |first| readers_of(line, first))
}

fn readers_of(mut line: &[u8], first: Hit) -> Readers {
    let (mut readers, mut next) = (0, Some(first));
    while let Some(hit) = next {
        readers |= hit.readers;
        line = &line[hit.at + 1..];
        next = SEARCH.find(line);
    }
    readers
}

static SEARCH: LazyLock<KeywordSearch> = LazyLock::new(|| KeywordSearch::new(keywords_by_reader()));

/// The runners come in their order, and then the reader of caches.
pub(super) fn keywords_by_reader() -> impl Iterator<Item = &'static [&'static str]> {
    FORMATS.iter().map(|format| format.keywords).chain([caches::KEYWORDS])
}
