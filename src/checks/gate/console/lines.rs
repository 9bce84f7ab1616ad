//! Cuts output into whole lines without colour, in bounded memory.

use memchr::{memchr, memrchr};

use crate::redact::strip_escapes;

/// A longer line keeps its two ends.
const LONGEST: usize = 64 * 1024;
const HALF: usize = LONGEST / 2;

#[derive(Default)]
pub struct Lines {
    unfinished: Vec<u8>,
}

impl Lines {
    /// Hands on blocks of whole lines, each with its line feed.
    pub fn push(&mut self, output: &[u8], take: &mut impl FnMut(&[u8])) {
        // No line inside such a piece is too long, so only a carried line needs shortening.
        for piece in output.chunks(LONGEST) {
            let Some(first) = memchr(b'\n', piece) else {
                self.carry(piece);
                continue;
            };
            let last = memrchr(b'\n', piece).unwrap_or(first);
            self.carry(&piece[..first]);
            self.end_line(take);
            take(&strip_escapes(&piece[first + 1..=last]));
            self.carry(&piece[last + 1..]);
        }
    }

    pub fn finish(&mut self, take: &mut impl FnMut(&[u8])) {
        if !self.unfinished.is_empty() {
            self.end_line(take);
        }
    }

    fn carry(&mut self, part: &[u8]) {
        if self.unfinished.len() >= HALF && part.len() >= HALF {
            self.unfinished.truncate(HALF);
            self.unfinished.extend_from_slice(&part[part.len() - HALF..]);
        } else {
            self.unfinished.extend_from_slice(part);
            if self.unfinished.len() > 2 * LONGEST {
                self.shorten();
            }
        }
    }

    fn shorten(&mut self) {
        let length = self.unfinished.len();
        if length > LONGEST {
            self.unfinished.drain(HALF..length - HALF);
        }
    }

    fn end_line(&mut self, take: &mut impl FnMut(&[u8])) {
        self.shorten();
        self.unfinished.push(b'\n');
        take(&strip_escapes(&self.unfinished));
        self.unfinished.clear();
    }
}

/// Gives what a terminal would show: a carriage return starts the line over.
pub fn visible(line: &str) -> &str {
    &line[memrchr(b'\r', line.as_bytes()).map_or(0, |at| at + 1)..]
}
