//! Looks at one file: its kind, its stat and its hashes.

use std::{
    fs::File,
    io::{self, Read},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    path::Path,
};

use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use sha1::digest::DynDigest;

/// The values are hashed into the content: never change one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Kind {
    File = b'f',
    Executable = b'x',
    Symlink = b'l',
    /// A FIFO, socket or device where git tracks a file. It is never opened.
    Special = b's',
    Folder = b'd',
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stat {
    pub kind: Kind,
    pub size: u64,
    pub inode: u64,
    pub links: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// The same for the inode's last change, which no program can set.
    pub changed: i64,
}

impl From<rustix::fs::Stat> for Stat {
    // The fields' types differ between systems.
    #[allow(clippy::unnecessary_cast)]
    fn from(stat: rustix::fs::Stat) -> Self {
        let nanoseconds =
            |seconds: i64, rest: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(rest);
        Self {
            kind: match FileType::from_raw_mode(stat.st_mode) {
                FileType::RegularFile if stat.st_mode & 0o100 != 0 => Kind::Executable,
                FileType::RegularFile => Kind::File,
                FileType::Symlink => Kind::Symlink,
                FileType::Directory => Kind::Folder,
                _ => Kind::Special,
            },
            size: stat.st_size as u64,
            inode: stat.st_ino as u64,
            links: stat.st_nlink as u64,
            modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObjectFormat {
    Sha1,
    Sha256,
}

/// Git's id for some bytes as a blob, padded with zeros.
pub(super) type BlobId = [u8; 32];

impl ObjectFormat {
    fn start_blob(self, size: u64) -> Box<dyn DynDigest> {
        let mut hasher: Box<dyn DynDigest> = match self {
            Self::Sha1 => Box::new(sha1::Sha1::default()),
            Self::Sha256 => Box::new(sha2::Sha256::default()),
        };
        hasher.update(format!("blob {size}\0").as_bytes());
        hasher
    }

    pub fn blob_hex(self, bytes: &[u8]) -> String {
        let mut hasher = self.start_blob(bytes.len() as u64);
        hasher.update(bytes);
        hex::encode(hasher.finalize())
    }
}

pub(super) fn parse_blob_id(digits: &[u8]) -> Option<BlobId> {
    let mut id = [0; 32];
    hex::decode_to_slice(digits, id.get_mut(..digits.len() / 2)?).ok().map(|()| id)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hashes {
    pub content: [u8; 32],
    /// Taken in the same read, so that comparing with a commit reads no file again.
    pub blob: BlobId,
}

/// Keeps the last folder open. Paths come sorted, so the kernel mostly resolves one name per file.
pub(super) struct Inspector<'a> {
    top: &'a Path,
    folder: Option<(Vec<u8>, OwnedFd)>,
    buffer: Vec<u8>,
}

impl<'a> Inspector<'a> {
    pub fn new(top: &'a Path) -> Self {
        Self { top, folder: None, buffer: Vec::new() }
    }

    fn enter<'p>(&mut self, path: &'p [u8]) -> io::Result<(BorrowedFd<'_>, &'p [u8])> {
        let (parent, name) =
            path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1));
        let open = match self.folder.take() {
            Some(open) if open.0 == parent => open,
            _ => {
                let folder = self
                    .top
                    .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(parent));
                (
                    parent.to_vec(),
                    rustix::fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?,
                )
            }
        };
        Ok((self.folder.insert(open).1.as_fd(), name))
    }

    pub fn stat(&mut self, path: &[u8]) -> io::Result<Stat> {
        let (folder, name) = self.enter(path)?;
        Ok(rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.into())
    }

    /// The stat is from before the read, so a write during the read shows in the next scan.
    pub fn hash(&mut self, path: &[u8], stat: &Stat, format: ObjectFormat) -> io::Result<Hashes> {
        let (folder, name) = self.enter(path)?;
        let mut source: Box<dyn Read> = match stat.kind {
            Kind::File | Kind::Executable => {
                let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
                Box::new(File::from(rustix::fs::openat(folder, name, flags, Mode::empty())?))
            }
            Kind::Symlink => Box::new(io::Cursor::new(
                rustix::fs::readlinkat(folder, name, Vec::new())?.into_bytes(),
            )),
            Kind::Special | Kind::Folder => Box::new(io::empty()),
        };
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
