//! What must hold for any bytes at all. Property tests and the fuzzer both call these.

use super::{
    console::Console, coverage::CoverageReport, junit::JunitReports, names::NameBudget,
    parsed::ParsedTests, runners::FORMATS,
};

pub(super) fn read_in_pieces<'a>(
    command: &str,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> ParsedTests {
    let mut console = Console::new(command, &NameBudget::default());
    pieces.into_iter().for_each(|piece| console.push(piece));
    console.finish()
}

/// Panics if a parser does, or if the result depends on how the output is cut.
pub fn fuzz_console(output: &[u8]) {
    let size = output.last().map_or(1, |byte| usize::from(*byte) + 1);
    assert_eq!(read_in_pieces("", [output]), read_in_pieces("", output.chunks(size)));
    for line in String::from_utf8_lossy(output).lines() {
        for format in FORMATS {
            (format.marker)(line);
        }
    }
}

/// Panics if the reader does, or if it counts more cases than the report has tags.
pub fn fuzz_junit(report: &[u8]) {
    let mut reports = JunitReports::default();
    let _ = reports.read(report);
    let counts = reports.parsed.counted.unwrap_or_default();
    let tags = memchr::memchr_iter(b'<', report).count() as u64;
    assert!(counts.executed() + counts.skipped <= tags && counts.flaky <= counts.passed);
}

/// Panics if a reader does, or if the ranges of a file are not in order and apart.
pub fn fuzz_coverage(report: &[u8]) {
    let Ok(report) = CoverageReport::read(report) else { return };
    for ranges in report.lines.into_files().into_values().flat_map(|it| [it.run, it.not_run]) {
        assert!(ranges.iter().all(|[first, last]| first <= last));
        assert!(ranges.windows(2).all(|pair| pair[0][1] + 1 < pair[1][0]));
    }
}
