//! The stat cache: each file's hashes, valid for as long as its stat stays the same.
//! It is checksummed, and one that fails the check is simply not used.

use std::path::Path;

use super::{
    inspect::{Hashes, Kind, ObjectFormat, Stat},
    listing::Tracking,
    snapshot::Entry,
};
use crate::fs;

const FILE: &str = "stat";
const MAX_BYTES: u64 = 8 << 30;
/// A kind, five numbers and two hashes follow each path and its NUL.
const FIXED_BYTES: usize = 1 + 5 * 8 + 2 * 32;

fn checksum(body: &[u8], format: ObjectFormat) -> blake3::Hash {
    let context = match format {
        ObjectFormat::Sha1 => "harness stat cache v1 sha1",
        ObjectFormat::Sha256 => "harness stat cache v1 sha256",
    };
    blake3::Hasher::new_derive_key(context).update(body).finalize()
}

pub(super) fn save(folder: &Path, entries: &[Entry], format: ObjectFormat) {
    let mut bytes = Vec::with_capacity(entries.len() * (FIXED_BYTES + 48));
    for Entry { path, stat, hashes, .. } in entries.iter().filter(|entry| entry.settled) {
        bytes.extend_from_slice(path);
        bytes.extend_from_slice(&[0, stat.kind as u8]);
        for number in [stat.size, stat.inode, stat.links, stat.modified as u64, stat.changed as u64]
        {
            bytes.extend_from_slice(&number.to_le_bytes());
        }
        bytes.extend_from_slice(&hashes.content);
        bytes.extend_from_slice(&hashes.blob);
    }
    let sum = checksum(&bytes, format);
    bytes.extend_from_slice(sum.as_bytes());
    // Without it the next scan is slower, and no less right.
    let _ = fs::write_cache(&folder.join(FILE), &bytes);
}

pub(super) fn load(folder: &Path, format: ObjectFormat) -> Option<Vec<Entry>> {
    let bytes = fs::read_limited(&folder.join(FILE), MAX_BYTES).ok()?;
    let (mut body, sum) = bytes.split_last_chunk::<32>()?;
    if checksum(body, format) != *sum {
        return None;
    }
    let mut entries = Vec::with_capacity(body.len() / (FIXED_BYTES + 16));
    while !body.is_empty() {
        let (path, rest) = body.split_at(memchr::memchr(0, body)?);
        let (fixed, rest) = rest[1..].split_first_chunk::<FIXED_BYTES>()?;
        entries.push(decode(path, fixed)?);
        body = rest;
    }
    Some(entries)
}

fn decode(path: &[u8], fixed: &[u8; FIXED_BYTES]) -> Option<Entry> {
    let kind = [Kind::File, Kind::Executable, Kind::Symlink, Kind::Special]
        .into_iter()
        .find(|kind| *kind as u8 == fixed[0])?;
    let (numbers, hashes) = fixed[1..].split_at(5 * 8);
    let number = |position: usize| u64::from_le_bytes(numbers.as_chunks().0[position]);
    Some(Entry {
        path: path.to_vec(),
        stat: Stat {
            kind,
            size: number(0),
            inode: number(1),
            links: number(2),
            modified: number(3) as i64,
            changed: number(4) as i64,
        },
        hashes: Hashes { content: *hashes.first_chunk()?, blob: *hashes.last_chunk()? },
        settled: true,
        tracking: Tracking::Tracked,
    })
}
