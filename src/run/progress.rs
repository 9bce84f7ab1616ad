//! What happens during `verify`, for whoever shows progress.

use std::{sync::Arc, time::Duration};

use crate::{
    evidence::receipt::Run,
    model::{ExperimentKind, ExperimentResult, Streak},
};

pub type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// `Waiting` is for the ledger's lock, and `Output` is masked. `Restarted` says that the checks
/// changed these files, and run again on the settled content.
pub enum Progress<'a> {
    Waiting,
    Started {
        name: &'a str,
        subject: &'a str,
    },
    Output(&'a str),
    Finished {
        run: &'a Run,
        streak: Streak,
    },
    /// A run for a probe has ended.
    Probed {
        name: &'a str,
    },
    Skipped {
        name: &'a str,
        need: &'a str,
    },
    Restarted {
        changed: &'a [String],
    },
    /// A pause has interrupted runs, which are repeated.
    Paused,
    Pruned {
        bytes: u64,
    },
    /// A run in the scratch copy starts. The gate took `usual` in the checkout.
    Trying {
        name: &'a str,
        step: Step,
        usual: Duration,
    },
    Tried {
        name: &'a str,
        kind: ExperimentKind,
        result: ExperimentResult,
        duration: Duration,
    },
}

/// What the scratch copy holds for one run.
#[derive(Clone, Copy)]
pub enum Step {
    Mixed(ExperimentKind),
    /// It holds the same as in the last mixed run.
    Again,
    Unmixed,
    WithIgnored,
    Broken,
    Base,
}
