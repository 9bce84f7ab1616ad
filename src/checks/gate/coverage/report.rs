//! One coverage report, in any of the formats.

use std::io::Read;

use super::{
    lines,
    table::{LineTable, Naming},
    xml,
};
use crate::checks::gate::reports::ReportSource;

pub struct CoverageReport {
    /// The files have the names that the report gives them.
    pub lines: LineTable,
    pub naming: Naming,
}

impl CoverageReport {
    /// Tells the format by the content. The error gives the cause and the place.
    pub fn read(bytes: impl Read) -> Result<Self, String> {
        let mut source = ReportSource::new(bytes).map_err(|cause| cause.to_string())?;
        let mut lines = LineTable::default();
        let naming = match source.first_mark().map_err(|cause| cause.to_string())? {
            None => return Err("it is empty".to_owned()),
            Some(b'<') => xml::read(&mut source, &mut lines),
            // A profile starts with `mode:`, and lcov's keys are in capitals.
            Some(b'm') => lines::read_go(&mut source, &mut lines),
            Some(_) => lines::read_lcov(&mut source, &mut lines),
        };
        let naming = naming.map_err(|cause| format!("{cause}, at {}", source.place()))?;
        if lines.is_empty() {
            return Err("it lists no line of code".to_owned());
        }
        Ok(Self { lines, naming })
    }
}
