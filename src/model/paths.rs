//! Every place that harness keeps something, from the project's root. They are named this low
//! because `evidence` and `worktree` need them too, and because receipts store them.

use super::text;

pub const CONFIG_FILE: &str = "harness.toml";

pub const STATE_DIR: &str = ".harness";

// These are committed.
pub const DONE_DIR: &str = ".harness/done";
pub const TASKS_DIR: &str = ".harness/tasks";
pub const OVERVIEW_DIR: &str = ".harness/overview";
pub const BASELINES_DIR: &str = ".harness/baselines";
pub const INSTALLED_DIR: &str = ".harness/installed";

// This folder ignores itself in git, and holds the rest.
pub const EVIDENCE_DIR: &str = ".harness/evidence";
pub const EVIDENCE_IGNORE_FILE: &str = ".harness/evidence/.gitignore";
pub const LOCK_FILE: &str = ".harness/evidence/lock";
pub const CHAINS_DIR: &str = ".harness/evidence/chains";
pub const RUNS_DIR: &str = ".harness/evidence/runs";
pub const INDEX_DIR: &str = ".harness/evidence/index";
pub const FAILURE_LOG_FILE: &str = ".harness/evidence/failure-log.md";
pub const OUTPUTS_FILE: &str = ".harness/evidence/outputs";
pub const SET_ASIDE_DIR: &str = ".harness/evidence/set-aside";
pub const WORKSPACE_KEYS_DIR: &str = ".harness/evidence/workspace";
pub const WORKFLOW_DIR: &str = ".harness/evidence/workflow";
pub const CACHE_DIR: &str = ".harness/evidence/cache";
pub const PICTURES_FILE: &str = ".harness/evidence/cache/pictures";
pub const ACCEPTED_FILE: &str = ".harness/evidence/cache/accepted";
pub const IGNORED_FILE: &str = ".harness/evidence/cache/ignored";
pub const TURNS_DIR: &str = ".harness/evidence/cache/turns";

/// Follows a relative path from a folder, without asking the disk. It gives `None` for a place above
/// the one that `folder` starts from.
pub fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Names the folder of a page's baselines, relative to the root. Each has the name of its artifact.
pub fn baseline_folder(page: &str) -> String {
    let stem = text::file_stem(page);
    // Two names must not share a folder, also where the file system ignores case.
    if stem.to_lowercase() == page {
        return format!("{BASELINES_DIR}/{stem}");
    }
    format!("{BASELINES_DIR}/{stem}-{}", &blake3::hash(page.as_bytes()).to_hex()[..8])
}
