//! A hash of the differences between two trees.

use std::ops::BitXor;

use serde::{Deserialize, Serialize};

use super::ids::BlobId;

/// It adds up: the steps from one tree to another give the same as one stride. So a run on
/// uncommitted files can be matched with the commit that later held them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(into = "String", try_from = "String")]
pub struct Delta(u128);

impl Delta {
    /// Gives that of adding this file, which is also that of removing it.
    pub fn of_file(path: &[u8], blob: &BlobId) -> Self {
        let hash = blake3::Hasher::new().update(blob.as_bytes()).update(path).finalize();
        Self(u128::from_le_bytes(hash.as_bytes().as_chunks().0[0]))
    }
}

impl BitXor for Delta {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl From<Delta> for String {
    fn from(Delta(bits): Delta) -> Self {
        format!("{bits:x}")
    }
}

impl TryFrom<String> for Delta {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&digits, 16).map(Self)
    }
}
