//! The evidence folder, and the lock of its one writer.

use std::{fs::File, io::Write, path::Path, time::Duration};

use crate::{
    model::{
        ErrorCode, Result,
        paths::{EVIDENCE_IGNORE_FILE, LOCK_FILE},
    },
    sys::fs::{self, Lock},
};

/// Readers hold the lock for a moment too, which is no reason to announce a wait.
const QUIET_WAIT: Duration = Duration::from_millis(150);

/// Makes the evidence folder, which ignores itself in git.
pub fn create_folder(root: &Path) -> Result<()> {
    let ignore = root.join(EVIDENCE_IGNORE_FILE);
    let is_there = std::fs::read(&ignore).is_ok_and(|bytes| bytes == b"*\n");
    // The first one is written in place: nothing would ignore a temporary file that a kill left.
    let create = || {
        ignore.parent().map_or(Ok(()), fs::create_folders)?;
        File::create_new(&ignore)?.write_all(b"*\n")
    };
    if is_there || create().is_ok() { Ok(()) } else { fs::write_atomic(&ignore, b"*\n") }
}

pub struct WriteLock {
    _lock: Lock,
}

impl WriteLock {
    /// `on_wait` is called on each try once the wait is noticeable, and can end it with an error.
    pub fn acquire(
        root: &Path,
        limit: Duration,
        mut on_wait: impl FnMut() -> Result<()>,
    ) -> Result<Self> {
        create_folder(root)?;
        let on_wait = |waited| if waited > QUIET_WAIT { on_wait() } else { Ok(()) };
        let lock = Lock::acquire(&root.join(LOCK_FILE), limit.max(QUIET_WAIT), on_wait)?;
        lock.map(|lock| Self { _lock: lock }).ok_or_else(|| {
            let waited = humantime::format_duration(limit);
            let message = format!("another `harness verify` is still running in this work tree after a wait of {waited}");
            ErrorCode::Locked.error(message, "let it finish and try again; `harness status` never waits")
        })
    }

    pub(super) fn try_acquire(root: &Path) -> Result<Option<Self>> {
        Ok(Lock::try_acquire(&root.join(LOCK_FILE))?.map(|lock| Self { _lock: lock }))
    }

    pub(super) fn is_held(root: &Path) -> bool {
        Lock::is_held(&root.join(LOCK_FILE))
    }
}
