//! A place for the objects that a merge writes, so that nothing is written under `.git`.

use std::{ffi::OsString, path::Path};

use super::checkout::Worktree;
use crate::{
    model::{IoContext, Result},
    sys::temporary::{self, TemporaryFolder},
};

/// It holds the user's source, so it does not outlive the command.
pub(super) struct OwnObjects {
    _folder: TemporaryFolder,
    /// With these, git writes here and reads the repository's objects too.
    pub variables: Vec<(&'static str, OsString)>,
}

impl OwnObjects {
    pub fn beside(worktree: &Worktree, theirs: &Path) -> Result<Self> {
        let (parent, mut cached) = (std::env::temp_dir(), None);
        worktree.write_cache(|cache| {
            // A `status` merges too, and no `verify` need follow it.
            temporary::clear_abandoned(cache);
            let _ = std::fs::create_dir_all(cache);
            cached = TemporaryFolder::within(cache, "merge").ok();
        });
        let elsewhere = || TemporaryFolder::within(&parent, "merge").at("write to", &parent);
        let folder = cached.map_or_else(elsewhere, Ok)?;
        let path = folder.path().to_owned();
        let mut variables = vec![
            ("GIT_OBJECT_DIRECTORY", path.clone().into()),
            ("GIT_INDEX_FILE", path.join("index").into()),
            // The quotes keep a colon in the path from dividing it.
            (
                "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                serde_json::json!(theirs.to_string_lossy()).to_string().into(),
            ),
        ];
        let identity =
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
        variables.extend(identity.map(|name| (name, "harness".into())));
        Ok(Self { _folder: folder, variables })
    }
}
