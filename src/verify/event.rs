//! What happens during `verify`, for whoever shows progress.

use std::sync::Arc;

use crate::evidence::receipt::Run;

pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;

pub enum Event<'a> {
    /// Another process holds the ledger's lock.
    Waiting,
    Started {
        name: &'a str,
        subject: &'a str,
    },
    /// A check's masked output, under `--verbose`.
    Output(&'a str),
    Finished {
        run: &'a Run,
        streak: u32,
        required: u32,
    },
    Skipped {
        name: &'a str,
        need: &'a str,
    },
    /// The checks changed these files, and run again on the settled content.
    Restarted {
        changed: &'a [String],
    },
    Pruned {
        bytes: u64,
    },
}
