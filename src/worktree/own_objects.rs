//! A place for the objects that a merge writes, so that nothing is written under `.git`.

use std::{ffi::OsString, path::Path};

use tempfile::TempDir;

use super::checkout::Worktree;
use crate::{
    model::{IoContext, Result},
    sys::fs,
};

const MERGES: &str = "merges";

/// It holds the user's source, so it does not outlive the command.
pub(super) struct OwnObjects {
    _folder: TempDir,
    /// With these, git writes here and reads the repository's objects too.
    pub variables: Vec<(&'static str, OsString)>,
}

impl OwnObjects {
    pub fn beside(worktree: &Worktree, theirs: &Path) -> Result<Self> {
        let mut parent = std::env::temp_dir();
        worktree.write_cache(|cache| {
            if fs::clear_abandoned(&cache.join(MERGES)).is_ok() {
                parent = cache.join(MERGES);
            }
        });
        let folder = TempDir::with_prefix_in("harness-merge-", &parent).at("write to", &parent)?;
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
