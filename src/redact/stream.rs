//! Masks output that arrives in pieces, which may split a secret.

use bstr::ByteSlice;

use super::{
    redactor::{Redactor, write_masked},
    shapes,
};

/// This is room for a name such as `?token=`, or a key's first line, before a cut in a line.
const LEAD: usize = 128;

/// Holds back an unfinished line, and lines that may be the start of a secret.
pub struct MaskingStream {
    redactor: Redactor,
    held: Vec<u8>,
    /// This much of what is held has been given out, and is kept for what it says of the rest.
    given: usize,
    reach: usize,
    forms_of_lines: Vec<String>,
}

impl MaskingStream {
    pub fn new(redactor: Redactor) -> Self {
        let forms = redactor.forms();
        let reach = forms.iter().map(String::len).fold(shapes::LONGEST, usize::max);
        let forms_of_lines = forms.iter().filter(|form| form.contains('\n')).cloned().collect();
        Self { redactor, held: Vec::new(), given: 0, reach, forms_of_lines }
    }

    /// The masked output that is ready: whole lines, or a part of a very long one.
    pub fn push(&mut self, piece: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(piece);
        let reach = self.reach();
        let mut ready = if piece.contains(&b'\n') { self.settled_lines() } else { 0 };
        if self.held.len() - ready > 4 * reach {
            ready = self.held.len() - reach;
            // Not in the middle of a character.
            ready -= self.held[..=ready].iter().rev().take(3).take_while(|b| **b >> 6 == 2).count();
        }
        self.release(ready)
    }

    /// The rest, once the output has ended.
    pub fn finish(&mut self) -> Vec<u8> {
        self.release(self.held.len())
    }

    /// The most bytes that one secret can take up.
    pub fn reach(&self) -> usize {
        self.reach
    }

    fn settled_lines(&self) -> usize {
        let line_start = |at: usize| self.held[..at].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let lines = &self.held[..line_start(self.held.len())];
        let begun = self.forms_of_lines.iter().flat_map(|form| {
            let starts = form.match_indices('\n').map(|(end, _)| &form.as_bytes()[..=end]);
            starts.filter(|start| lines.ends_with(start)).map(|start| lines.len() - start.len())
        });
        begun.chain(shapes::open_key(lines)).min().map_or(lines.len(), line_start)
    }

    fn release(&mut self, mut length: usize) -> Vec<u8> {
        let mut masked = Vec::with_capacity(length);
        if length > self.given {
            let mut spans = self.redactor.spans(&self.held);
            spans.retain(|span| span.start < length && span.end > self.given);
            length = spans.last().map_or(length, |last| last.end.max(length));
            for span in &mut spans {
                *span = span.start.saturating_sub(self.given)..span.end - self.given;
            }
            write_masked(&self.held[self.given..length], &spans, &mut masked);
            self.given = if self.held[length - 1] == b'\n' { 0 } else { LEAD.min(length) };
            self.held.drain(..length - self.given);
        }
        masked
    }
}
