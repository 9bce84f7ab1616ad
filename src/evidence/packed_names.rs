//! The names of a whole suite, small enough to be committed with every task.

use std::io::Read;

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, read};
use serde::{Deserialize, Serialize};

/// About 25,000 names fit. A larger suite is compared by its counts.
const MAX_PACKED_BYTES: usize = 192 << 10;
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// A sorted JSON list, gzipped, in base64.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PackedNames(String);

impl PackedNames {
    pub fn pack(mut names: Vec<String>) -> Option<Self> {
        names.sort();
        let (list, mut packed) = (serde_json::to_vec(&names).ok()?, Vec::new());
        read::GzEncoder::new(&list[..], Compression::default()).read_to_end(&mut packed).ok()?;
        (packed.len() <= MAX_PACKED_BYTES).then(|| Self(STANDARD.encode(packed)))
    }

    pub fn unpack(&self) -> Option<Vec<String>> {
        let (packed, mut list) = (STANDARD.decode(&self.0).ok()?, Vec::new());
        read::GzDecoder::new(&packed[..]).take(MAX_UNPACKED_BYTES).read_to_end(&mut list).ok()?;
        serde_json::from_slice(&list).ok()
    }
}
