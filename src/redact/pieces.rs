//! What is left of a known secret that a program shortened, wrapped or cut.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::shapes::{self, Span};

/// A shorter piece is never masked.
const SHORTEST: usize = 8;
/// From this length on, a piece may also be from the middle.
const TELLING: usize = 12;
/// From this length on, two thirds of a phrase are too much of it.
const LONG_PHRASE: usize = 20;
/// A piece with fewer different characters may be a rule, or padding.
const FEWEST_DIFFERENT: usize = 5;

/// The text is sampled so often that each piece holds one whole sample.
const SAMPLE: usize = 5;
const STRIDE: usize = SHORTEST - SAMPLE + 1;
/// These bound the memory, and the work for each sample.
const MOST_SAMPLES: usize = 1 << 17;
const MOST_PLACES: usize = 4;
const FILTER_BITS: u32 = 18;

#[derive(Default)]
pub(super) struct Pieces {
    parts: Vec<Box<[u8]>>,
    /// Gives each part that holds a sample, and where.
    places: HashMap<[u8; SAMPLE], Vec<(usize, usize)>>,
    /// Has a bit set for each key of `places`, and turns nearly all text away at less cost.
    filter: Vec<u64>,
}

impl Pieces {
    /// Where there are too many, the first ones are kept.
    pub fn of<'a>(parts: impl Iterator<Item = &'a str>) -> Self {
        let (mut pieces, mut room) = (Self::default(), MOST_SAMPLES);
        for part in parts.filter(|part| part.len() > SHORTEST).map(str::as_bytes) {
            let part = &part[..part.len().min(shapes::LONGEST)];
            let Some(left) = room.checked_sub(part.len()) else { continue };
            room = left;
            pieces.add(part);
        }
        pieces
    }

    fn add(&mut self, part: &[u8]) {
        self.filter.resize((1 << FILTER_BITS) / 64, 0);
        for (at, sample) in part.array_windows().enumerate() {
            let (word, bit) = filter_place(sample);
            self.filter[word] |= bit;
            let places = self.places.entry(*sample).or_default();
            // Another spelling of one secret often goes on alike, and would crowd out the rest.
            let is_known = |&(other, from): &(usize, usize)| {
                at > 0 && self.parts.get(other).is_some_and(|it| it[from..] == part[at..])
            };
            if places.len() < MOST_PLACES && !places.iter().any(is_known) {
                places.push((self.parts.len(), at));
            }
        }
        self.parts.push(part.into());
    }

    pub fn find(&self, text: &[u8]) -> Vec<Span> {
        let (mut spans, mut at, mut searched) = (Vec::new(), 0, 0_usize);
        while !self.parts.is_empty()
            && let Some(sample) = text.get(at..).and_then(<[u8]>::first_chunk)
        {
            let (word, bit) = filter_place(sample);
            let mut next = at + STRIDE;
            if self.filter[word] & bit != 0
                && let Some(places) = self.places.get(sample)
            {
                // No stretch is compared again and again, which keeps the time linear.
                let floor = searched.saturating_sub(LONG_PHRASE);
                for &(part, from) in places {
                    let piece = Piece::around(&text[floor..], at - floor, &self.parts[part], from);
                    let span = floor + piece.span.start..floor + piece.span.end;
                    next = next.max(span.end + 1 - SAMPLE);
                    if piece.gives_away(&text[..span.start], &text[span.end..]) {
                        spans.push(whole_characters(text, span));
                    }
                }
                searched = next;
            }
            at = next;
        }
        spans
    }
}

fn filter_place(&[a, b, c, d, e]: &[u8; SAMPLE]) -> (usize, u64) {
    let number = u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]);
    let hash = number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - FILTER_BITS);
    (hash as usize / 64, 1 << (hash % 64))
}

/// Two characters may start or end with the same bytes.
fn whole_characters(text: &[u8], Span { mut start, mut end }: Span) -> Span {
    let is_inside = |at: usize| text.get(at).is_some_and(|byte| byte >> 6 == 2);
    start += (start..start + 3).take_while(|at| is_inside(*at)).count();
    end -= (0..3).take_while(|back| is_inside(end - back)).count();
    start..end
}

/// A stretch that a text and a part of a secret have in common.
struct Piece<'a> {
    span: Span,
    part: &'a [u8],
    in_part: Span,
}

impl<'a> Piece<'a> {
    fn around(text: &[u8], at: usize, part: &'a [u8], from: usize) -> Self {
        let is_same = |(one, other): &(&u8, &u8)| one == other;
        let back = text[..at].iter().rev().zip(part[..from].iter().rev()).take_while(is_same);
        let on = text[at..].iter().zip(&part[from..]).take_while(is_same);
        let (back, on) = (back.count(), on.count());
        Self { span: at - back..at + on, part, in_part: from - back..from + on }
    }

    /// Ordinary text shares words with a secret such as `local-database-password`.
    fn gives_away(&self, before: &[u8], after: &[u8]) -> bool {
        let piece = &self.part[self.in_part.clone()];
        if piece.len() < SHORTEST || !is_varied(piece) {
            return false;
        }
        let (is_start, is_end) = (self.in_part.start == 0, self.in_part.end == self.part.len());
        let is_long = piece.len() >= TELLING;
        let is_words =
            || piece.split(|byte| !byte.is_ascii_alphanumeric()).all(shapes::is_plain_words);
        (is_start || is_long) && starts_with_cut(after)
            || (is_end || is_long) && ends_with_cut(before)
            || (is_start || is_end || is_long) && (shapes::is_mixed(piece) || !is_words())
            || piece.len() >= LONG_PHRASE && 3 * piece.len() >= 2 * self.part.len()
    }
}

fn is_varied(piece: &[u8]) -> bool {
    let mut seen = [false; 256];
    let mut new = piece.iter().filter(|it| !std::mem::replace(&mut seen[usize::from(**it)], true));
    new.nth(FEWEST_DIFFERENT - 1).is_some()
}

/// Python's `unittest` writes `[12 chars]` in place of what it leaves out.
fn starts_with_cut(text: &[u8]) -> bool {
    matches!(text, [b'[', b'1'..=b'9' | b'.', ..])
        || ["..", "…"].iter().any(|mark| text.starts_with_str(mark))
}

fn ends_with_cut(text: &[u8]) -> bool {
    ["..", "…", "chars]", "..]"].iter().any(|mark| text.ends_with_str(mark))
}
