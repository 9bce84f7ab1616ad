//! Finds the next place where any runner's keyword occurs, and says whose it is.
//!
//! There are too many keywords for `aho-corasick`'s vector search, and its automaton reads several
//! times slower than a pipe delivers. This is a shift-or search that takes two bytes at a step. The
//! keywords are shared out among groups, and a step tells which groups may still match.

use std::ops::RangeInclusive;

use itertools::Itertools;

/// The first bytes of a keyword are compared as this many pairs.
const PAIRS: usize = 4;
const GROUPS: usize = 16;
/// This many bytes are looked up together, without a branch between them.
const BATCH: usize = 32;
const PAIR_VALUES: usize = 1 << 16;

/// A set of readers, with a bit for each.
pub type Readers = u64;

pub struct Hit {
    pub at: usize,
    pub readers: Readers,
}

pub struct KeywordSearch {
    /// Each pair of bytes has a bit for each place and group, set where no keyword has it there.
    mismatches: Box<[u64; PAIR_VALUES]>,
    groups: Vec<Vec<Pattern>>,
}

#[derive(Clone)]
struct Pattern {
    keyword: &'static [u8],
    /// A keyword may start at the second byte of a pair.
    offset: usize,
    readers: Readers,
    /// The compared pairs have these bits, where the mask has ones, wherever the keyword starts them.
    bits: u64,
    mask: u64,
}

impl KeywordSearch {
    /// Takes each reader's keywords. A `0` in one stands for any digit.
    pub fn new(keywords: impl Iterator<Item = &'static [&'static str]>) -> Self {
        let mut patterns: Vec<Pattern> = Vec::new();
        for (reader, keywords) in keywords.enumerate() {
            for keyword in keywords.iter().map(|keyword| keyword.as_bytes()) {
                patterns.extend([0, 1].map(|offset| Pattern::new(keyword, offset, 1 << reader)));
            }
        }
        // A short keyword matches anything at its end, which would blunt a group of long ones.
        patterns.sort_by_key(|it| {
            ((it.offset + it.keyword.len()).min(2 * PAIRS), it.offset, it.keyword)
        });
        patterns.dedup_by(|next, kept| {
            let is_same = (next.keyword, next.offset) == (kept.keyword, kept.offset);
            kept.readers |= if is_same { next.readers } else { 0 };
            is_same
        });
        let (mut groups, mut filled) = (vec![Vec::new(); GROUPS], 0);
        let room: usize = patterns.iter().map(Pattern::room).sum();
        for pattern in patterns {
            let group = filled * GROUPS / room;
            filled += pattern.room();
            groups[group].push(pattern);
        }
        Self { mismatches: mismatches(&groups), groups }
    }

    pub fn find(&self, text: &[u8]) -> Option<Hit> {
        let (batches, rest) = text.as_chunks::<BATCH>();
        let mut state = u64::MAX;
        for (index, batch) in batches.iter().enumerate() {
            let (before, mut always) = (state, u64::MAX);
            for pair in batch.as_chunks().0 {
                state = self.step(state, *pair);
                always &= state;
            }
            if candidates(always) != 0
                && let Some(hit) = self.find_in(batch, index * BATCH, before, text)
            {
                return Some(hit);
            }
        }
        // A short keyword at the very end is seen only once all its pairs have passed.
        let mut padded = [0; BATCH + 2 * PAIRS];
        padded[..rest.len()].copy_from_slice(rest);
        self.find_in(&padded[..rest.len() + 2 * PAIRS], text.len() - rest.len(), state, text)
    }

    fn step(&self, state: u64, pair: [u8; 2]) -> u64 {
        state << GROUPS | self.mismatches[usize::from(u16::from_le_bytes(pair))]
    }

    /// Takes the steps of the batch that starts at `from` again, and compares the candidates.
    #[inline(never)]
    fn find_in(&self, batch: &[u8], from: usize, mut state: u64, text: &[u8]) -> Option<Hit> {
        for (index, pair) in batch.as_chunks().0.iter().enumerate() {
            state = self.step(state, *pair);
            let groups = candidates(state);
            if groups != 0
                && let Some(hit) = self.compare(groups, from + 2 * (index + 1) - 2 * PAIRS, text)
            {
                return Some(hit);
            }
        }
        None
    }

    fn compare(&self, mut groups: u16, start: usize, text: &[u8]) -> Option<Hit> {
        let mut hit = Hit { at: usize::MAX, readers: 0 };
        let rest = text.get(start..)?;
        let pairs = rest.first_chunk().map_or_else(
            || rest.iter().rev().fold(0, |pairs, byte| pairs << 8 | u64::from(*byte)),
            |pairs| u64::from_le_bytes(*pairs),
        );
        while groups != 0 {
            for pattern in &self.groups[groups.trailing_zeros() as usize] {
                if pairs & pattern.mask == pattern.bits && pattern.starts(&rest[pattern.offset..]) {
                    let at = start + pattern.offset;
                    hit = Hit { at: hit.at.min(at), readers: hit.readers | pattern.readers };
                }
            }
            groups &= groups - 1;
        }
        (hit.readers != 0).then_some(hit)
    }
}

impl Pattern {
    fn new(keyword: &'static [u8], offset: usize, readers: Readers) -> Self {
        let (mut bits, mut mask) = ([0; 2 * PAIRS], [0; 2 * PAIRS]);
        for (place, byte) in (offset..2 * PAIRS).zip(keyword) {
            // The digits differ only in their lower half.
            (bits[place], mask[place]) = (*byte, if *byte == b'0' { 0xf0 } else { 0xff });
        }
        let [bits, mask] = [bits, mask].map(u64::from_le_bytes);
        Self { keyword, offset, readers, bits, mask }
    }

    /// A group takes a mixture of its keywords for a match, so fewer short ones fit in one.
    fn room(&self) -> usize {
        2 + (2 * PAIRS).saturating_sub(self.offset + self.keyword.len())
    }

    fn starts(&self, text: &[u8]) -> bool {
        let fits = |(own, byte): (&u8, &u8)| own == byte || (*own == b'0' && byte.is_ascii_digit());
        text.len() >= self.keyword.len() && self.keyword.iter().zip(text).all(fits)
    }

    /// Gives the bytes that may stand at this place of the compared pairs.
    fn bytes_at(&self, place: usize) -> RangeInclusive<u8> {
        match place.checked_sub(self.offset).and_then(|index| self.keyword.get(index)) {
            Some(b'0') => b'0'..=b'9',
            Some(byte) => *byte..=*byte,
            None => 0..=u8::MAX,
        }
    }
}

/// Gives the groups whose last pair has just matched.
fn candidates(state: u64) -> u16 {
    !(state >> (GROUPS * (PAIRS - 1))) as u16
}

fn mismatches(groups: &[Vec<Pattern>]) -> Box<[u64; PAIR_VALUES]> {
    let mut table: Box<[u64; PAIR_VALUES]> =
        vec![u64::MAX; PAIR_VALUES].try_into().expect("the lengths agree");
    let mut matches_anything = 0;
    for (group, patterns) in groups.iter().enumerate() {
        for (pattern, place) in patterns.iter().cartesian_product(0..PAIRS) {
            let bit = 1 << (place * GROUPS + group);
            if 2 * place >= pattern.offset + pattern.keyword.len() {
                matches_anything |= bit;
                continue;
            }
            let (firsts, seconds) = (pattern.bytes_at(2 * place), pattern.bytes_at(2 * place + 1));
            for (first, second) in firsts.cartesian_product(seconds) {
                table[usize::from(u16::from_le_bytes([first, second]))] &= !bit;
            }
        }
    }
    table.iter_mut().for_each(|entry| *entry &= !matches_anything);
    table
}

#[cfg(test)]
mod tests {
    use super::{super::line_filter::keywords_by_reader, *};

    #[test]
    fn every_keyword_is_found_at_every_position() {
        let search = KeywordSearch::new(keywords_by_reader());
        for (reader, keywords) in keywords_by_reader().enumerate() {
            for (keyword, before) in keywords.iter().cartesian_product(0..70) {
                for after in [0, 1, 40] {
                    let text =
                        ["x".repeat(before), keyword.replace('0', "7"), "x".repeat(after)].concat();
                    let hit = search.find(text.as_bytes()).unwrap();
                    assert_eq!((hit.at, hit.readers >> reader & 1), (before, 1), "{text}");
                }
            }
        }
        assert_eq!(search.find(b"no digit: a passed, then 7 passed").unwrap().at, 25);
        assert!(search.find(b"").is_none());
    }
}
