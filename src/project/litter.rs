//! Clears away the folders that a killed harness left.

use std::path::Path;

use crate::{model::paths::CACHE_DIR, sys::temporary, worktree::Scratch};

/// Each such folder has a lock that ends with its process, so those in use are safe.
pub fn clear_litter(root: &Path) {
    temporary::clear_abandoned(&std::env::temp_dir());
    temporary::clear_abandoned(&root.join(CACHE_DIR));
    Scratch::clear_abandoned();
}
