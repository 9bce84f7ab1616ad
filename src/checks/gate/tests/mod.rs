mod corpus;
mod coverage;
mod environment;
mod excerpts;
mod formats;
mod judge;
mod junit;
mod log;
mod names;
mod properties;
mod sources;

use super::{fuzz::read_in_pieces, parsed::ParsedTests};

fn read(output: impl AsRef<[u8]>) -> ParsedTests {
    read_in_pieces("", [output.as_ref()])
}

/// Passed, failed, skipped and flaky.
fn figures(parsed: &ParsedTests) -> Option<[u64; 4]> {
    parsed.counts().map(|it| [it.passed, it.failed, it.skipped, it.flaky])
}
