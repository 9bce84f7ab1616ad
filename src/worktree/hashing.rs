//! Hashes one file, for the content and for git, in one read.

use std::{
    io::{self, Read},
    path::Path,
};

use sha1::digest::DynDigest;

use crate::{
    model::BlobId,
    sys::stat::{FolderCursor, Stat},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObjectFormat {
    Sha1,
    Sha256,
}

/// Git's id for some bytes as a blob, padded with zeros.
pub(super) type RawId = [u8; 32];

impl ObjectFormat {
    fn start_blob(self, size: u64) -> Box<dyn DynDigest> {
        let mut hasher: Box<dyn DynDigest> = match self {
            Self::Sha1 => Box::new(sha1::Sha1::default()),
            Self::Sha256 => Box::new(sha2::Sha256::default()),
        };
        hasher.update(format!("blob {size}\0").as_bytes());
        hasher
    }

    pub fn spell(self, id: &RawId) -> BlobId {
        BlobId(hex::encode(&id[..if self == Self::Sha1 { 20 } else { 32 }]))
    }

    pub fn blob_id(self, bytes: &[u8]) -> BlobId {
        let mut hasher = self.start_blob(bytes.len() as u64);
        hasher.update(bytes);
        BlobId(hex::encode(hasher.finalize()))
    }
}

pub(super) fn parse_raw_id(digits: &[u8]) -> Option<RawId> {
    let mut id = [0; 32];
    hex::decode_to_slice(digits, id.get_mut(..digits.len() / 2)?).ok().map(|()| id)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hashes {
    pub content: [u8; 32],
    /// It is taken in the same read, so that comparing with a commit reads no file again.
    pub blob: RawId,
}

pub(super) struct FileHasher<'a> {
    pub files: FolderCursor<'a>,
    buffer: Vec<u8>,
}

impl<'a> FileHasher<'a> {
    pub fn new(top: &'a Path) -> Self {
        Self { files: FolderCursor::new(top), buffer: Vec::new() }
    }

    /// The stat is from before the read, so a write during the read shows in the next scan.
    pub fn hash(&mut self, path: &[u8], stat: &Stat, format: ObjectFormat) -> io::Result<Hashes> {
        let mut source = self.files.open(path, stat.kind)?;
        self.buffer.resize(128 * 1024, 0);
        let mut content = blake3::Hasher::new();
        let mut blob = format.start_blob(stat.size);
        // Stopping at the size saves a call per file, and ends the read of a file that keeps growing.
        while content.count() < stat.size {
            match source.read(&mut self.buffer)? {
                0 => break,
                length => {
                    content.update(&self.buffer[..length]);
                    blob.update(&self.buffer[..length]);
                }
            }
        }
        let mut hashes = Hashes { content: content.finalize().into(), blob: [0; 32] };
        let digest = blob.finalize();
        hashes.blob[..digest.len()].copy_from_slice(&digest);
        Ok(hashes)
    }
}
