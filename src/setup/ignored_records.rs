//! Finds ignore rules that would keep done records and features out of every other clone.

use std::path::Path;

use crate::{
    evidence::envelope::SUFFIX,
    model::{DONE_DIR, TASKS_DIR},
    worktree::Git,
};

/// Gives the cause and the next step.
pub fn find(root: &Path) -> Option<(String, String)> {
    let git = Git { folder: root.into() };
    let samples = [format!("{DONE_DIR}/T{SUFFIX}"), format!("{TASKS_DIR}/f/events/1{SUFFIX}")];
    let ignored =
        git.ask(&["check-ignore", "--no-index", "--", &samples[0], &samples[1]]).ok()??;
    let sample = ignored.lines().next()?;
    Some((
        "git ignores harness's records, so no other clone will have them".to_owned(),
        format!("narrow the rule that this names: git check-ignore -v {sample}"),
    ))
}
