//! The recent output of a server or of the browser.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{
    redact::strip_escapes,
    sys::process::{Background, Ending, Grace, Launch},
};

const KEPT_BYTES: usize = 256 * 1024;

/// It is masked only when it is read, which also catches a secret that was split over two writes.
#[derive(Clone, Default)]
pub struct RecentOutput(Arc<Mutex<Vec<u8>>>);

impl RecentOutput {
    /// Starts a process whose output is kept here.
    pub fn spawn(&self, launch: Launch, grace: Grace) -> Background {
        let sink = self.clone();
        Background::spawn(launch, grace, move |bytes| sink.push(bytes))
    }

    fn push(&self, bytes: &[u8]) {
        let mut kept = self.lock();
        kept.extend_from_slice(bytes);
        if kept.len() > 2 * KEPT_BYTES {
            let cut = kept.len() - KEPT_BYTES;
            let line_end = memchr::memchr(b'\n', &kept[cut..]);
            let next_line = line_end.map_or(kept.len(), |at| cut + at + 1);
            kept.splice(..next_line, *b"[earlier output dropped]\n");
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&strip_escapes(&self.lock())).into_owned()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn last_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

/// Completes a sentence whose subject is the process.
pub fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Exited(code) => format!("exited {code}"),
        Ending::Killed(signal) => format!("was killed by signal {signal}"),
        Ending::Stopped => "ran past the timeout".into(),
        Ending::NotStarted(cause) => format!("could not be started: {cause}"),
        Ending::Unseen => "ended unseen, since the process that watched it went away".into(),
    }
}

/// Like [`describe`], for a server or the browser, which was meant to keep running.
pub fn describe_death(ending: &Ending) -> String {
    match ending {
        Ending::Exited(code) => format!("exited with code {code}"),
        Ending::NotStarted(cause) => format!("could not be started ({cause})"),
        _ => describe(ending),
    }
}
