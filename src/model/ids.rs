//! Hashes and ids. Each is text in JSON and on disk, and a type of its own so that none can stand in
//! for another.

use std::{fmt, ops::Deref};

macro_rules! text_ids {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $name(pub String);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(&self.0)
            }
        }
    )+};
}

text_ids! {
    /// A hash of the files as they are in a work tree, written `blake3:…`.
    ContentHash,
    /// A hash of the files as a commit holds them, which is the same in every clone.
    TreeDigest,
    /// The BLAKE3 of some bytes, in hex.
    Digest,
    /// Git's full id of a commit.
    CommitId,
    /// Git's id of a file's bytes.
    BlobId,
    /// The first 16 hex digits of the SHA-256 of a public key.
    KeyId,
    /// A receipt's number in its chain, a dash, and the start of its digest.
    ReceiptId,
    /// What `--waive` calls a finding.
    FindingId,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReceiptRef {
    pub id: ReceiptId,
    pub path: String,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_string())
    }
}

/// The two hashes under which a check's runs on some files may be recorded.
pub struct CheckContent {
    pub own: ContentHash,
    /// This also covers all of the config, every baseline and the reports of other projects. The first release knew no other.
    pub broad: ContentHash,
}
