//! Words the cause and the remedy for files that changed while a check ran.

use crate::{
    model::{Observation, Status, reason, text},
    worktree::Change,
};

const MAX_KEPT: usize = 1000;
const MAX_NAMED: usize = 5;

/// A pass on content that did not hold still says nothing about any one content.
pub(super) fn void(observation: &mut Observation, changes: &[Change]) {
    let paths: Vec<String> =
        changes.iter().take(MAX_KEPT).map(|change| change.path.clone()).collect();
    let detail = format!("passed, but {} changed while it ran", text::some_of(&paths, MAX_NAMED));
    observation.reject(Status::Void, reason::CONTENT_CHANGED, detail, remedy(changes));
    observation.details.changed = paths;
}

pub(super) fn remedy(changes: &[Change]) -> String {
    let named = |wanted: fn(&Change) -> bool, spell: fn(&str) -> String| {
        let paths: Vec<String> = changes
            .iter()
            .filter(|change| wanted(change))
            .map(|change| spell(&change.path))
            .collect();
        (!paths.is_empty()).then(|| text::some_of(&paths, MAX_NAMED))
    };
    let quoted = |path: &str| serde_json::Value::from(path).to_string();
    let remedies = [
        named(|change| !change.tracked, str::to_owned).map(|paths| format!("if they are outputs, add them or their folder to .gitignore: {paths}")),
        named(|change| change.same_bytes, quoted).map(|paths| format!("if the check regenerates them byte for byte, add to it in harness.toml: rewrites = [{paths}]")),
        named(|change| change.tracked && !change.same_bytes, str::to_owned)
            .map(|paths| format!("stop whatever edits {paths} during the run; if that is an output, `git rm --cached` it and add it to .gitignore")),
    ];
    remedies.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
