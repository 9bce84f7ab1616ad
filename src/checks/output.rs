//! The recent output of a server or of the browser.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::process::{Background, Ending, Launch};

const KEPT_BYTES: usize = 256 * 1024;

/// Not masked yet. Masking whole lines later also catches a secret that was split over two writes.
#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    pub fn of(launch: Launch) -> (Background, Self) {
        let output = Self::default();
        let sink = output.clone();
        (Background::spawn(launch, move |bytes| sink.push(bytes)), output)
    }

    pub fn push(&self, bytes: &[u8]) {
        let mut kept = self.lock();
        kept.extend_from_slice(bytes);
        if kept.len() > 2 * KEPT_BYTES {
            let cut = kept.len() - KEPT_BYTES;
            let next_line =
                memchr::memchr(b'\n', &kept[cut..]).map_or(kept.len(), |at| cut + at + 1);
            kept.splice(..next_line, *b"[earlier output dropped]\n");
        }
    }

    pub fn text(&self) -> String {
        console::strip_ansi_codes(&String::from_utf8_lossy(&self.lock())).into_owned()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn last_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

pub fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Exited(code) => format!("exited with code {code}"),
        Ending::Killed(signal) => format!("was killed by signal {signal}"),
        Ending::Stopped => "was stopped".into(),
        Ending::NotStarted(cause) => format!("could not be started ({cause})"),
    }
}
