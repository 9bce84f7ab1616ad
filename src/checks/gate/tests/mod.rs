mod corpus;
mod environment;
mod excerpts;
mod formats;
mod junit;
mod log;
mod names;
mod properties;

use super::{fuzz::read_in_pieces, tally::Tally};

fn read(output: impl AsRef<[u8]>) -> Tally {
    read_in_pieces("", [output.as_ref()])
}

/// Passed, failed, skipped and flaky.
fn figures(tally: &Tally) -> Option<[u64; 4]> {
    tally.counts().map(|it| [it.passed, it.failed, it.skipped, it.flaky])
}
