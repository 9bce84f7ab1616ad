//! A pass on content that did not hold still says nothing about any one content.

use itertools::Itertools;

use crate::{
    model::{Cause, Observation, Outcome, Reason, text},
    worktree::FileChange,
};

const MAX_KEPT: usize = 1000;
const MAX_NAMED: usize = 5;

pub(super) fn void(
    Observation { mut measured, .. }: Observation,
    changes: &[FileChange],
) -> Observation {
    let paths = changes.iter().take(MAX_KEPT).map(|change| change.path.clone()).collect_vec();
    let detail =
        format!("passed, but {} changed while it ran", text::join_truncated(&paths, MAX_NAMED));
    measured.details.changed = paths;
    let cause = Cause { reason: Reason::ContentChanged, detail, hint: remedy(changes) };
    Observation { outcome: Outcome::Void(cause), measured }
}

pub(super) fn remedy(changes: &[FileChange]) -> String {
    let named = |wanted: fn(&&FileChange) -> bool, spell: fn(&str) -> String| {
        let paths = changes.iter().filter(wanted).map(|change| spell(&change.path)).collect_vec();
        (!paths.is_empty()).then(|| text::join_truncated(&paths, MAX_NAMED))
    };
    let untracked = named(|change| !change.tracked, str::to_owned);
    let rewritten = named(|change| change.same_bytes, |path| serde_json::json!(path).to_string());
    let edited = named(|change| change.tracked && !change.same_bytes, str::to_owned);
    let remedies = [
        untracked.map(|paths| format!("if they are outputs, add them or their folder to .gitignore: {paths}")),
        rewritten.map(|paths| format!("they were changed and put back; if the check generates them in steps, add to it in harness.toml: rewrites = [{paths}]")),
        edited.map(|paths| format!("stop whatever edits {paths} during the run; if that is an output, `git rm --cached` it and add it to .gitignore")),
    ];
    remedies.into_iter().flatten().join("; ")
}
