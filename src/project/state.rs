//! What harness keeps under `.harness`, with the keys that sign it. It needs neither git nor a config.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    evidence::{KeyOptions, Keyring, Ledger, Recorder, WriteLock},
    model::{ErrorCode, Result},
    sys::process::{GATE_ROOT_VARIABLE, Interrupt},
};

/// How long a writer waits for another, unless it is told otherwise.
pub const LOCK_WAIT: Duration = Duration::from_secs(600);

pub struct StateFolder {
    pub root: PathBuf,
    pub keyring: Keyring,
}

impl StateFolder {
    pub fn new(root: &Path, keys: KeyOptions) -> Self {
        Self { root: root.to_path_buf(), keyring: Keyring::new(keys, Some(root)) }
    }

    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::open(&self.root, &self.keyring)
    }

    /// `on_wait` is called once, if the wait becomes noticeable.
    pub fn lock(
        &self,
        limit: Duration,
        interrupt: &Interrupt,
        on_wait: impl FnOnce(),
    ) -> Result<WriteLock> {
        let mut on_wait = Some(on_wait);
        WriteLock::acquire(&self.root, limit, || {
            if std::env::var_os(GATE_ROOT_VARIABLE).is_some_and(|root| root == self.root) {
                let message =
                    "this runs inside a gate, and would wait for the harness that started it";
                let hint =
                    "take harness out of the gate's command, and of the scripts that it calls";
                return Err(ErrorCode::Locked.error(message, hint));
            }
            on_wait.take().into_iter().for_each(|announce| announce());
            interrupt.check()
        })
    }

    /// Opens the ledger for a short write, after waiting for a `verify` that is running.
    pub fn recorder(&self, on_wait: impl FnOnce()) -> Result<Recorder> {
        let lock = self.lock(LOCK_WAIT, &Interrupt::default(), on_wait)?;
        let recorder = Recorder::open(&self.root, &self.keyring, lock)?;
        recorder.ledger.ensure_undamaged().map(|()| recorder)
    }
}
