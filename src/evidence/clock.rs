//! The times in records.

use crate::model::Day;

pub fn today() -> Day {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

/// Gives the time as RFC 3339 in UTC, to the millisecond.
pub fn timestamp() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// Counts microseconds since 1970, but always past `previous`, so a clock that jumps back reorders
/// nothing.
pub fn order_after(previous: u64) -> u64 {
    (jiff::Timestamp::now().as_microsecond().max(0) as u64).max(previous.saturating_add(1))
}
