//! Finds terminal escape sequences. None reaches past the end of its line.

use std::borrow::Cow;

use super::shapes::Span;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;
const BLOCK: usize = u64::BITS as usize;
const SHORT: usize = 48;

/// Gives the text without colours, cursor moves and hyperlinks.
pub fn strip_escapes(text: &[u8]) -> Cow<'_, [u8]> {
    strip(text, |_, _| {}).map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Text without its escape sequences, and the way back to the original's offsets.
pub(super) struct Plain {
    pub text: Vec<u8>,
    /// Where each stretch starts in `text`, and in the original.
    stretches: Vec<(usize, usize)>,
}

impl Plain {
    /// Gives `None` when there is nothing to strip.
    pub fn of(original: &[u8]) -> Option<Self> {
        let mut stretches = Vec::new();
        let text = strip(original, |plain, original| stretches.push((plain, original)))?;
        Some(Self { text, stretches })
    }

    pub fn original(&self, span: Span) -> Span {
        let offset = |at: usize| {
            let before = &self.stretches[..self.stretches.partition_point(|start| start.0 <= at)];
            before.last().map_or(at, |(plain, original)| original + at - plain)
        };
        offset(span.start)..offset(span.end - 1) + 1
    }
}

fn strip(text: &[u8], mut resumes_at: impl FnMut(usize, usize)) -> Option<Vec<u8>> {
    let first = memchr::memchr(ESCAPE, text)?;
    let mut plain = vec![0; text.len() + SHORT];
    let (mut copied, mut length) = (0, 0);
    // A coloured log has a sequence every few bytes, too often for a call of `memchr` each.
    for start in (first..text.len()).step_by(BLOCK) {
        let mut escapes = escapes_in(&text[start..]);
        while escapes != 0 {
            let at = start + escapes.trailing_zeros() as usize;
            escapes &= escapes - 1;
            copy_at_least(at - copied, &text[copied..], &mut plain[length..]);
            length += at - copied;
            copied = at + sequence_length(&text[at..]);
            resumes_at(length, copied);
        }
    }
    plain.truncate(length);
    plain.extend_from_slice(&text[copied..]);
    Some(plain)
}

/// Gives a bit for each escape in the first block.
fn escapes_in(text: &[u8]) -> u64 {
    let Some(block) = text.first_chunk::<BLOCK>() else {
        return text.iter().rev().fold(0, |found, byte| found << 1 | u64::from(*byte == ESCAPE));
    };
    let mut found = 0;
    for word in block.as_chunks().0.iter().rev() {
        found = found << 8 | escapes_in_word(u64::from_le_bytes(*word));
    }
    found
}

/// Compares eight bytes at once by arithmetic, since a build for size makes no vectors of a loop.
#[inline(always)]
fn escapes_in_word(word: u64) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let differences = word ^ u64::from_le_bytes([ESCAPE; 8]);
    // The sum carries into the top bit of each byte whose other bits are not all zero.
    let top_bits = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
    // The product gathers these eight bits in the highest byte.
    (top_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// Copying a fixed length is quicker than a short copy of unknown length.
#[inline(always)]
fn copy_at_least(length: usize, from: &[u8], to: &mut [u8]) {
    let mut done = 0;
    if let (Some(from), Some(to)) = (from.first_chunk::<SHORT>(), to.first_chunk_mut()) {
        (*to, done) = (*from, SHORT);
    }
    if done < length {
        to[done..length].copy_from_slice(&from[done..length]);
    }
}

/// No sequence holds a second escape.
#[inline(always)]
fn sequence_length(text: &[u8]) -> usize {
    match text {
        [_, b'[', b'0'..=b'9', b'm', ..] => 4,
        [_, b'[', b'0'..=b'9', b'0'..=b'9', b'm', ..] => 5,
        _ => any_sequence_length(text),
    }
}

fn any_sequence_length(text: &[u8]) -> usize {
    let up_to_final_byte = |from: usize, last_inner: u8| {
        let inner = text[from..].iter().take_while(|byte| (0x20..=last_inner).contains(*byte));
        let end = from + inner.count();
        end + usize::from(text.get(end).is_some_and(u8::is_ascii_graphic))
    };
    match text.get(1) {
        Some(b'[') => up_to_final_byte(2, 0x3f),
        Some(b']') => match memchr::memchr3(BELL, ESCAPE, b'\n', &text[2..]) {
            Some(length) if text[2 + length] == BELL => length + 3,
            Some(length) if text[2 + length] == ESCAPE => length + 2,
            _ => 2,
        },
        _ => up_to_final_byte(1, 0x2f),
    }
}
