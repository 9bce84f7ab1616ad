//! What `harness audit` checks of the features and the overview.

use super::{contract, damage, overview::Overview, store::Feature};
use crate::{model::Result, project::Project};

/// Lists every edit to what harness alone writes or has locked, each with the way to undo it.
pub fn audit(project: &Project) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for feature in Feature::read_all(project)? {
        let feature = feature?;
        let edits = damage::all(&feature.log, &feature.state);
        let hint = damage::restore_hint(feature.name());
        problems.extend(edits.iter().map(|edit| format!("{edit}; {hint}")));
        let (changes, hint) = (contract::changes(&feature), contract::replan_hint(&feature));
        problems.extend(changes.iter().map(|change| format!("{change}; {hint}")));
    }
    let edits = Overview::read(project)?.edits();
    problems.extend(edits.iter().map(|edit| format!("{edit}; see: harness overview check")));
    Ok(problems)
}
