//! Findings about a config that demands less than it did.

use std::collections::BTreeSet;

use serde_json::Value;

use super::key_rules::weakening;
use crate::{
    model::{Day, Declaration, Finding, KeyOwner, Policy, Settings},
    rules::pass_rule::PassRule,
};

/// These only shape a comparison with a baseline, so they may arrive with it.
const OF_BASELINE: [&str; 2] = ["mask", "baseline_tolerance"];

pub fn config_findings(before: &Policy, now: &Policy) -> Vec<Finding> {
    let top = |policy: &Policy| {
        Settings::from_iter([
            ("ignore".into(), policy.ignore.clone().into()),
            ("rewrites".into(), policy.rewrites.clone().into()),
            ("env_file".into(), policy.env_file.clone().into()),
            ("proof".into(), u8::from(policy.proof.is_some()).into()),
        ])
    };
    let mut findings = compare(KeyOwner::Top, &top(before), &top(now));
    if let (Some(old), Some(new)) = (&before.proof, &now.proof) {
        findings.extend(compare(KeyOwner::Proof, old, new));
    }
    findings.extend(before.checks.iter().flat_map(|old| of_check(old, now)));
    for old in &before.servers {
        let name = old.get("name").and_then(Value::as_str).unwrap_or_default();
        // Where a server is gone, its checks are gone too or name another, and that is the finding.
        if let Some(new) = now.servers.iter().find(|new| new.get("name") == old.get("name")) {
            findings.extend(compare(KeyOwner::Server(name.to_owned()), old, new));
        }
    }
    findings
}

/// Holds each check that was added after the reference to the first of `later` that has it. The
/// reference's own checks are left out, so that going back to it is never a finding.
pub fn added_check_findings(reference: &Policy, later: &[Policy], now: &Policy) -> Vec<Finding> {
    let mut seen: BTreeSet<&str> =
        reference.checks.iter().map(|check| check.name.as_str()).collect();
    let is_renamed = |old: &Declaration| {
        now.check(&old.name).is_none()
            && now.checks.iter().any(|new| with_passes(new) == with_passes(old))
    };
    let added =
        later.iter().flat_map(|policy| &policy.checks).filter(|check| seen.insert(&check.name));
    added.filter(|old| !is_renamed(old)).flat_map(|old| of_check(old, now)).collect()
}

fn of_check(old: &Declaration, now: &Policy) -> Vec<Finding> {
    let (kind, check) = (old.kind, old.name.clone());
    match now.check(&check).filter(|new| new.kind == kind) {
        Some(new) => {
            let mut settings = [old, new].map(with_passes);
            // The default cap only follows `stable_passes`, which has a finding of its own.
            if settings.iter().any(|it| it.contains_key("max_passes")) {
                for (settings, check) in settings.iter_mut().zip([old, new]) {
                    settings
                        .insert("max_passes".into(), PassRule::of(check, Day::ZERO).cap().into());
                }
            }
            compare(KeyOwner::Check(kind, check), &settings[0], &settings[1])
        }
        None => vec![Finding::CheckRemoved { kind, check }],
    }
}

fn with_passes(check: &Declaration) -> Settings {
    let mut settings = check.settings.clone();
    settings.insert("stable_passes".into(), check.stable_passes.into());
    settings
}

fn compare(owner: KeyOwner, before: &Settings, now: &Settings) -> Vec<Finding> {
    let gains_baseline = now.contains_key("baseline") && !before.contains_key("baseline");
    let keys: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    let finding = |key: &String| {
        let change = weakening(key, before.get(key), now.get(key))?;
        Some(Finding::KeyWeakened { owner: owner.clone(), key: key.clone(), change })
    };
    keys.into_iter()
        .filter(|key| !(gains_baseline && OF_BASELINE.contains(&key.as_str())))
        .filter_map(finding)
        .collect()
}
