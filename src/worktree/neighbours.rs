//! The other projects in a repository, and its other worktrees.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{git::records, repository::Repository};
use crate::{
    model::{CONFIG_FILE, CommitId, paths::CHAINS_DIR},
    sys::fs::path_from_bytes,
};

/// Lists the folders with a config. Looking among untracked files walks the whole checkout, so
/// that is done only where git tracks none.
pub fn project_roots(repository: &Repository) -> Vec<PathBuf> {
    let pattern = format!(":(glob)**/{CONFIG_FILE}");
    let list = |which| {
        let arguments = ["ls-files", "-z", "--exclude-standard", which, "--", &pattern];
        repository.git.as_ref()?.run(&arguments).ok().filter(|output| !output.is_empty())
    };
    let output = list("--cached").or_else(|| list("--others")).unwrap_or_default();
    let configs = records(&output).map(|path| repository.absolute(path));
    configs.filter(|it| it.is_file()).filter_map(|it| it.parent().map(Path::to_path_buf)).collect()
}

/// A config inside another project that was never run is a sample, as in a test's fixtures.
pub fn is_sample(root: &Path, all: &[PathBuf]) -> bool {
    let is_nested = all.iter().any(|other| other != root && root.starts_with(other));
    is_nested && !root.join(CHAINS_DIR).exists()
}

/// Gives each worktree's top with its HEAD, this one's too.
pub fn worktrees(repository: &Repository) -> BTreeMap<PathBuf, CommitId> {
    let arguments = ["worktree", "list", "--porcelain"];
    let output = repository.git.as_ref().and_then(|git| git.run(&arguments).ok());
    let lines = Vec::from_iter(output.iter().flat_map(|output| output.split(|&it| it == b'\n')));
    let entry = |pair: &[&[u8]]| {
        let top = path_from_bytes(pair[0].strip_prefix(b"worktree ")?).canonicalize().ok()?;
        Some((top, CommitId(String::from_utf8_lossy(pair[1].strip_prefix(b"HEAD ")?).into())))
    };
    lines.windows(2).filter_map(entry).collect()
}

/// Gives the commit on which this worktree was made, for as long as git's log of HEAD has it.
pub fn first_head(repository: &Repository) -> Option<CommitId> {
    let log =
        repository.git.as_ref()?.ask(&["rev-list", "--walk-reflogs", "HEAD", "--"]).ok()??;
    log.lines().next_back().map(|id| CommitId(id.to_owned()))
}
