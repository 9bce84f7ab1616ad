//! Runs a command, logging its output on one thread while the caller reads it on another.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use super::log::GateLog;
use crate::{
    model::Result,
    sys::process::{self, Ending, Interrupt, Launch, Leftovers},
};

/// The command waits when the reader is this many pieces behind.
const MOST_WAITING: usize = 16;

/// Blocks as `process::run` does, and until `read` has had all the output.
pub fn run(
    launch: &Launch,
    limit: Duration,
    interrupt: &Interrupt,
    leftovers: &mut Leftovers,
    log: &mut GateLog,
    read: &mut dyn FnMut(&[u8]),
) -> Result<Ending> {
    let (sender, pieces) = mpsc::sync_channel(MOST_WAITING);
    thread::scope(|scope| {
        let running = scope.spawn(move || {
            process::run(launch, limit, interrupt, leftovers, &mut |output| {
                let piece = Arc::<[u8]>::from(output);
                let _ = sender.send(piece.clone());
                log.push(piece);
            })
        });
        pieces.into_iter().for_each(|piece| read(&piece));
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
