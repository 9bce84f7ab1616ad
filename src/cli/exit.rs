//! Every exit code.

use crate::model::{ErrorKind, Status, Verdict};

/// The verdict is `stable`, or the command did its job.
pub const OK: u8 = 0;
/// The evidence says no: any other verdict but `error`, or a refused transition.
pub const REFUSED: u8 = 1;
/// Wrong usage or config.
pub const USAGE: u8 = 2;
/// harness could not run or record.
pub const ERROR: u8 = 3;
/// Added to the number of the signal that ended harness.
const SIGNAL_BASE: u8 = 128;

pub fn of_error(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Refused => REFUSED,
        ErrorKind::Usage => USAGE,
        ErrorKind::Runtime => ERROR,
        ErrorKind::Signal(number) => SIGNAL_BASE.saturating_add(number as u8),
    }
}

pub fn of_verdict(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Stable => OK,
        Verdict::Error => ERROR,
        _ => REFUSED,
    }
}

pub fn of_status(status: Status) -> u8 {
    match status {
        Status::Pass => OK,
        Status::Error => ERROR,
        _ => REFUSED,
    }
}
