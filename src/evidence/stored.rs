//! The stored twins of values that replies show too, so that a change to a reply can't reach the disk.

use serde::{Deserialize, Serialize};

use crate::model::{Counts, FindingId, Waiver};

macro_rules! stored_twin {
    ($stored:ident of $live:ident { $($field:ident: $type:ty),+ }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $stored { $(pub $field: $type),+ }

        impl From<$live> for $stored {
            fn from(live: $live) -> Self { Self { $($field: live.$field),+ } }
        }

        impl From<$stored> for $live {
            fn from(stored: $stored) -> Self { Self { $($field: stored.$field),+ } }
        }
    };
}

stored_twin!(StoredCounts of Counts { passed: u64, failed: u64, skipped: u64, flaky: u64 });
stored_twin!(StoredWaiver of Waiver { id: FindingId, message: String, reason: String });

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredFinding {
    pub id: FindingId,
    pub message: String,
}
