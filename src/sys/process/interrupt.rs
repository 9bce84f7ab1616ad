//! Remembers a signal, so that work can stop in good order.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use super::pause;
use crate::model::{Error, Result};

/// How often a waiting loop looks at its deadline and at signals.
pub(super) const TICK: Duration = Duration::from_millis(10);

/// The signal that arrived, or zero. The default value never gets one.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// Catches INT, TERM, HUP and QUIT from now on, and Ctrl-Z. The handler only sets a number: tokio's would
    /// write to a socket, which a sandbox may deny.
    pub fn listen() -> io::Result<Self> {
        let interrupt = Self::default();
        for number in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
            if number == libc::SIGHUP && is_ignored(number) {
                continue; // Started by `nohup`.
            }
            signal_hook::flag::register_usize(number, interrupt.0.clone(), number as usize)?;
        }
        pause::listen(!is_ignored(libc::SIGTSTP))?;
        Ok(interrupt)
    }

    pub fn check(&self) -> Result<()> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            number => Err(Error::signal(number as i32)),
        }
    }

    /// Completes with the error to return once a signal has arrived.
    pub async fn arrived(&self) -> Error {
        loop {
            if let Err(error) = self.check() {
                return error;
            }
            tokio::time::sleep(TICK).await;
        }
    }
}

/// Where whoever started harness ignores SIGCHLD, the system would discard each child's exit code.
pub fn keep_exit_codes() {
    // SAFETY: the default action installs no handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

fn is_ignored(number: i32) -> bool {
    // SAFETY: a zeroed `sigaction` is valid, and a null new action only reads the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &mut present) == 0
            && present.sa_sigaction == libc::SIG_IGN
    }
}
