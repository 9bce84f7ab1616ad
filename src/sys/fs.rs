//! Atomic writes, bounded reads and locks.

use std::{
    ffi::OsStr,
    fs::{self, File, OpenOptions, Permissions, TryLockError},
    io::{self, Read, Write},
    os::unix::{
        ffi::OsStrExt,
        fs::{OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tempfile::NamedTempFile;

use crate::model::{IoContext, Result};

/// Starts the name of a file that is still being written. A crash may leave one behind.
pub const TEMP_PREFIX: &str = ".harness-tmp-";

/// Replaces the file in one step, and returns once that would survive a power cut.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    tracing::trace!(path = %path.display(), bytes = bytes.len(), "writing");
    write_beside(path, path, bytes).at("write", path)
}

/// Does the same for a folder that gets committed: what a crash leaves unfinished lies in `scratch`,
/// unless that is on another file system.
pub fn write_atomic_through(scratch: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    create_folders(folder_of(path))
        .and_then(|()| write_beside(&scratch.join(TEMP_PREFIX), path, bytes))
        .or_else(|_| write_atomic(path, bytes))
}

fn write_beside(neighbour: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temp = stage(neighbour, bytes, 0o666)?;
    if let Ok(existing) = fs::metadata(path) {
        temp.as_file().set_permissions(existing.permissions())?;
    }
    sync(temp.as_file())?;
    temp.persist(path)?;
    sync_folder(folder_of(path))
}

/// Replaces the file in one step without syncing, for data that can be rebuilt.
pub fn write_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes, 0o666)?.persist(path)?;
    Ok(())
}

/// Writes a cache with its checksum. Without it the next command is slower, and no less right.
pub fn write_sealed(path: &Path, bytes: &[u8]) {
    let _ = write_cache(path, &[bytes, blake3::hash(bytes).as_bytes()].concat());
}

/// Gives what `write_sealed` wrote, if all of it is still there.
pub fn read_sealed(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = read_limited(path, u64::MAX).ok()?;
    let sum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
    (blake3::hash(&bytes) == sum[..]).then_some(bytes)
}

/// Creates a file that only its owner can read. Fails with `AlreadyExists` and never overwrites.
pub fn create_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temp = stage(path, bytes, 0o600)?;
    sync(temp.as_file())?;
    temp.persist_noclobber(path)?;
    sync_folder(folder_of(path))
}

/// Whether it is a file, not a link, that only its owner may read.
pub fn is_private(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|stat| stat.is_file() && stat.permissions().mode() & 0o077 == 0)
}

/// Makes a temporary file beside `path`, to be persisted there.
pub fn stage(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    create_folders(folder)?;
    let mut temp = tempfile::Builder::new()
        .prefix(TEMP_PREFIX)
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)?;
    temp.as_file_mut().write_all(bytes)?;
    Ok(temp)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates a folder and its parents, durably.
pub fn create_folders(folder: &Path) -> io::Result<()> {
    let absent = folder
        .ancestors()
        .take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
        .count();
    if absent > 0 {
        fs::create_dir_all(folder)?;
    }
    folder.ancestors().take(absent).try_for_each(|new| sync_folder(folder_of(new)))
}

/// Makes a file durable. On macOS `sync_all` also flushes the drive, which an SMB share refuses.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if error.raw_os_error() == Some(libc::ENOTSUP) => Ok(rustix::fs::fsync(file)?),
        result => result,
    }
}

/// Makes the names in a folder durable.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    match sync(&File::open(folder)?) {
        // Some network and shared file systems can't sync a folder.
        Err(error)
            if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Opens a regular file. A FIFO or a device is an error instead of a hang.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    let irregular = || io::Error::new(io::ErrorKind::InvalidInput, "not a regular file");
    if file.metadata()?.is_file() { Ok(file) } else { Err(irregular()) }
}

/// Reads a regular file, failing with `FileTooLarge` before it reads one past `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        let message = format!("it has {size} bytes, and the limit is {limit}");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Lists the names in a folder, sorted, without unfinished writes. A folder that is absent has none.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        entries => entries.at("list", folder)?,
    };
    let mut names = Vec::new();
    for entry in entries {
        let name = entry.at("list", folder)?.file_name().into_string();
        names.extend(name.ok().filter(|name| !name.starts_with(TEMP_PREFIX)));
    }
    names.sort();
    Ok(names)
}

/// Whether writing to it must append in place, as with a device, a pipe or an inherited descriptor.
pub fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path.starts_with("/dev/stderr")
        || path.metadata().is_ok_and(|stat| !stat.is_file())
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Finds where other programs keep a user's settings, by these environment variables.
pub fn user_config_folder(variable: &dyn Fn(&str) -> Option<String>) -> Option<PathBuf> {
    let home = |below: &str| Some(PathBuf::from(variable("HOME")?).join(below));
    match cfg!(target_os = "macos") {
        true => home("Library/Application Support"),
        false => variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| home(".config")),
    }
}

/// Git gives paths as bytes, which need not be text.
pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// An exclusive lock that the system releases when its process ends, however it ends.
pub struct Lock {
    file: File,
}

impl Lock {
    /// Gives `None` when another process holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>> {
        let file = OpenOptions::new().create(true).append(true).open(path).at("create", path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).at("lock", path),
        }
    }

    /// Gives `None` if another process still holds it after `limit`. `on_wait` is called between
    /// tries with the time so far, and can end the wait with an error.
    pub fn acquire(
        path: &Path,
        limit: Duration,
        mut on_wait: impl FnMut(Duration) -> Result<()>,
    ) -> Result<Option<Self>> {
        let started = Instant::now();
        loop {
            let lock = Self::try_acquire(path)?;
            if lock.is_some() || started.elapsed() > limit {
                return Ok(lock);
            }
            on_wait(started.elapsed())?;
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn is_held(path: &Path) -> bool {
        open_regular(path).is_ok_and(|file| {
            let probe = Self { file };
            matches!(probe.file.try_lock_shared(), Err(TryLockError::WouldBlock))
        })
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that another thread is starting has a copy of the file, and
    /// would keep the lock until its program begins.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropped_lock_is_free_while_a_copy_of_its_file_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let lock = Lock::try_acquire(&path).unwrap().unwrap();
        let _inherited = lock.file.try_clone().unwrap();
        assert!(Lock::is_held(&path));
        drop(lock);
        assert!(!Lock::is_held(&path));
        assert!(Lock::try_acquire(&path).unwrap().is_some());
    }
}
