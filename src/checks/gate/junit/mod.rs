//! Counts tests in the JUnit reports that a run wrote.

mod case;
mod files;
mod reader;
mod source;

use std::path::Path;

pub use case::Failure;
pub use files::Watch;

use super::{names::Budget, tally::Tally};
use crate::fs;

const LARGEST_FILE: u64 = 1 << 30;

#[derive(Default)]
pub struct Reports {
    pub tally: Tally,
    /// The first few, for the excerpt.
    pub failures: Vec<Failure>,
    /// The first report that is missing or can't be read.
    pub fault: Option<Fault>,
    budget: Budget,
}

pub struct Fault {
    pub detail: String,
    pub hint: &'static str,
}

impl Reports {
    fn add_file(&mut self, path: &Path, shown: &Path) {
        let mut read = || {
            let file = fs::open_regular(path).map_err(|cause| cause.to_string())?;
            match file.metadata().map_or(0, |metadata| metadata.len()) {
                ..=LARGEST_FILE => self.read(file),
                _ => Err("it is larger than the limit of 1 GiB".to_owned()),
            }
        };
        if let Err(cause) = read() {
            self.note_fault(
                format!("its report {} can't be read: {cause}", shown.display()),
                "make the runner write whole JUnit XML there; a file that breaks off often means \
                 that the runner crashed",
            );
        }
    }

    fn note_fault(&mut self, detail: String, hint: &'static str) {
        self.fault.get_or_insert(Fault { detail, hint });
        self.tally.uncounted = Some(hint);
    }
}
