//! Skips the stretches of a long output that no runner would recognise.

use std::sync::LazyLock;

use memchr::{memchr, memrchr};

use super::{super::runners::KINDS, caches, markers::Markers};

/// Most outputs are shorter, and never pay for building the search.
pub const LINES_READ_AT_FIRST: usize = 5_000;
/// The neighbours of a recognised line, such as the titles of suites, need no marker.
const LINES_READ_AFTER: usize = 500;
/// A longer line counts as several.
const LONG_LINE: usize = 1024;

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
                let Some(at) = MARKERS.find(lines) else {
                    return;
                };
                lines = &lines[memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1)..];
            }
            let Some(end) = memchr(b'\n', lines) else { return };
            let more = if read(&lines[..end]) { LINES_READ_AFTER } else { 0 };
            self.lines_to_read = self.lines_to_read.saturating_sub(1 + end / LONG_LINE).max(more);
            lines = &lines[end + 1..];
        }
    }
}

static MARKERS: LazyLock<Markers> = LazyLock::new(|| Markers::new(all_markers()));

pub(super) fn all_markers() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.markers).chain(caches::MARKERS).copied()
}
