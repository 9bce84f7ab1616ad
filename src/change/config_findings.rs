//! Compares the config with the base's, and with those that ran on commits since.

use itertools::Itertools;

use super::comparison::{Comparison, Present};
use crate::{
    config::Config,
    model::{CONFIG_FILE, ErrorCode, Finding, Policy, Result},
    rules::weakening::{added_check_findings, config_findings},
    worktree::FileVersion,
};

/// Gives what the base demanded, if it has a config. Both sides are masked by this machine's secrets.
pub(super) fn base_policy(change: &Comparison) -> Result<Option<Policy>> {
    let project = change.present.project;
    let is_changed = change.diff.files.iter().any(|file| file.shown == CONFIG_FILE);
    if !is_changed && !project.root.join(CONFIG_FILE).is_symlink() {
        return Ok(Some(project.policy.clone()));
    }
    let name =
        format!("{}:{}{CONFIG_FILE}", change.diff.tree, project.worktree.repository.root_prefix());
    let hint = "repair that file on the base branch, or name another revision";
    let unreadable =
        |cause| ErrorCode::BadBase.error("its config is not valid", hint).caused_by(cause);
    let bytes = change.present.objects.blobs(&[&name])?.pop().flatten();
    bytes.map(|bytes| policy_in(change, &bytes).map_err(unreadable)).transpose()
}

/// Gives `None` where there is no earlier config.
pub(super) fn find(change: &Comparison, of_base: Option<&Policy>) -> Result<Option<Vec<Finding>>> {
    let Present { project, objects, ledger, .. } = *change.present;
    // What a merge brings is others' work.
    let own = change.base.commits.iter().rev().filter(|it| it.parents.len() == 1);
    let mut edits =
        objects.edits(&own.map(|it| (&it.id, &it.parents[0])).collect_vec(), CONFIG_FILE)?;
    edits.retain(|it| {
        it.after.as_ref().is_some_and(|after| ledger.history().configs.contains(&after.blob))
    });
    let versions = edits.iter().flat_map(|it| [&it.before, &it.after]);
    let ids =
        versions.map(|it| it.as_ref().map_or("none", |it: &FileVersion| &it.blob)).collect_vec();
    let policies = objects.blobs(&ids)?.into_iter().map(|it| policy_in(change, &it?).ok());
    let (mut first, mut later) = (None, Vec::new());
    for (before, mut after) in
        policies.tuples().filter_map(|(before, after)| Some((before, after?)))
    {
        first.get_or_insert_with(|| after.clone());
        // A check that this commit only inherited may have been removed by others since.
        after
            .checks
            .retain(|check| before.as_ref().is_none_or(|it| it.check(&check.name).is_none()));
        later.push(after);
    }
    Ok(of_base.or(first.as_ref()).map(|reference| {
        let now = &project.policy;
        [config_findings(reference, now), added_check_findings(reference, &later, now)].concat()
    }))
}

fn policy_in(change: &Comparison, bytes: &[u8]) -> Result<Policy> {
    Ok(Config::parse(bytes)?.policy(&|text| change.present.project.redactor.setting(text)))
}
