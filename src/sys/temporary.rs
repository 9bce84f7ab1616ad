//! Folders that must not outlive harness. Each is locked while in use, and the system frees the lock
//! however harness ends, so the next one can tell what a kill left behind.

use std::{
    fs::File,
    io,
    os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use super::folders;

const PREFIX: &str = "harness-";
/// It keeps a folder that the user named, or that an earlier release uses, from being taken for one.
const SUFFIX: &str = ".held";

/// Only this user can enter it. Dropping it removes it.
pub struct TemporaryFolder {
    path: PathBuf,
    _lock: File,
}

impl TemporaryFolder {
    pub fn new(purpose: &str) -> io::Result<Self> {
        Self::within(&std::env::temp_dir(), purpose)
    }

    pub fn within(parent: &Path, purpose: &str) -> io::Result<Self> {
        let prefix = format!("{PREFIX}{purpose}-");
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).suffix(SUFFIX).permissions(PermissionsExt::from_mode(0o700));
        // Until it is locked, another harness may clear it away.
        loop {
            let path = builder.tempdir_in(parent)?.keep();
            let lock = match open(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                lock => lock?,
            };
            // Where folders can't be locked, none is cleared either.
            let _ = lock.lock();
            if path.exists() {
                return Ok(Self { path, _lock: lock });
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let _ = folders::remove(&self.path);
    }
}

/// Removes this user's temporary folders in `parent` whose harness is gone.
pub fn clear_abandoned(parent: &Path) {
    let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    for entry in folders::entries(parent).filter(|it| it.file_name().to_str().is_some_and(is_ours))
    {
        if let Ok(folder) = open(&entry.path())
            && folder.metadata().is_ok_and(|it| it.uid() == rustix::process::geteuid().as_raw())
            && folder.try_lock().is_ok()
        {
            let _ = folders::remove(&entry.path());
        }
    }
}

fn open(folder: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_DIRECTORY | libc::O_NOFOLLOW).open(folder)
}
