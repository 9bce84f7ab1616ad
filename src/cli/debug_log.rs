//! `HARNESS_LOG=debug` or `trace` tells on stderr what harness does.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use super::output::print_stderr;
use crate::redact::Redactor;

pub fn start(redactor: impl FnOnce() -> Redactor) {
    let Some(asked) = std::env::var("HARNESS_LOG").ok().filter(|asked| !asked.is_empty()) else {
        return;
    };
    // Libraries log what they send, cookies included, so only harness's own events are shown.
    let own = Targets::new().with_target("harness", asked.parse().unwrap_or(Level::DEBUG));
    let redactor = redactor();
    let layer =
        fmt::layer().with_timer(fmt::time::uptime()).with_writer(move || Masked(redactor.clone()));
    tracing_subscriber::registry().with(layer).with(own).init();
}

/// Each event comes in one write, so no secret is split.
struct Masked(Redactor);

impl Write for Masked {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        print_stderr(&[self.0.text(&String::from_utf8_lossy(event)).into()]);
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
