//! What `harness audit` checks of the features and the overview.

use super::{Feature, Overview, names};
use crate::{model::Result, verify::Project};

/// Every edit to what harness alone writes or has locked, each with the way to undo it.
pub fn audit(project: &Project) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for name in names(project)? {
        let feature = Feature::read(project, &name)?;
        let hint = feature.restore_hint();
        problems.extend(feature.problems().iter().map(|problem| format!("{problem}; {hint}")));
        let (changes, hint) = (feature.contract_changes(), feature.replan_hint());
        problems.extend(changes.iter().map(|change| format!("{change}; {hint}")));
    }
    let edits = Overview::read(project)?.edits();
    problems.extend(edits.iter().map(|edit| format!("{edit}; see: harness overview check")));
    Ok(problems)
}
