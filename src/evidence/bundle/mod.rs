//! The evidence for one commit as one file, which any machine can judge with a public key.
//!
//! A content hash depends on the checkout (line ends, filters), so the reader can't compute it
//! again. The signed manifest says which committed files that content was.

mod archive;
mod manifest;
mod merge;
mod open;
mod pack;

pub use manifest::{CheckSubject, Origin};
pub use merge::merge;
pub use open::{Bundle, has_manifest, open};
pub use pack::{Packing, pack};

/// Reads any bytes as a bundle, trusting whoever signed it, and judges what it holds.
#[cfg(any(test, fuzzing))]
pub fn fuzz_bundle(bytes: &[u8]) {
    if let Ok(bundle) = open(bytes, &|_| true) {
        for line in &bundle.lines {
            line.runs().take(1).for_each(|one| drop(merge(vec![line, line], &one.run.pass_rule())));
        }
    }
}

#[cfg(test)]
mod tests;
