//! Counts tests in the JUnit reports that a run wrote.

mod age;
mod case;
mod reader;

use std::path::Path;

pub use age::OldReport;
pub use case::FailedCase;
pub use reader::JunitReports;

use super::reports::ReportWatch;
use crate::{config::Gate, model::Result, sys::process::Interrupt};

const NOT_WRITTEN: &str = "make the command write its JUnit report there, or correct `junit`";
const UNREADABLE: &str = "make the runner write whole JUnit XML there; a file that breaks off often \
                          means that the runner crashed";

/// Gives `None` when the gate declares no report.
pub fn watch<'a>(gate: &'a Gate, root: &'a Path) -> Option<ReportWatch<'a>> {
    ReportWatch::begin(gate, &gate.junit, "**/*.xml", root)
}

/// Where the console showed a runner at work, an old date in a report is a frozen clock.
pub fn read(
    watch: &ReportWatch,
    saw_a_runner: bool,
    interrupt: &Interrupt,
) -> Result<JunitReports> {
    let mut reports = JunitReports::default();
    let (written, lacking) = watch.written();
    if let Some(cause) = lacking {
        reports.note_problem(cause, NOT_WRITTEN);
    }
    for path in written {
        interrupt.check()?;
        if let Err(cause) = watch.open(&path).and_then(|file| reports.read(file)) {
            let cause = format!("its report {} can't be read: {cause}", watch.shown(&path));
            reports.note_problem(cause, UNREADABLE);
        }
        let is_old = reports.stamp.is_some_and(|stamp| age::is_before(stamp, watch.earliest()));
        if is_old && !saw_a_runner && reports.old.is_none() {
            reports.old = Some(age::old_report(watch, &path));
        }
    }
    Ok(reports)
}
