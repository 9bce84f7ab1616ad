//! Findings about a config that demands less than it did.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::{Declaration, Finding, Policy, Settings, text};

/// How a key may change without demanding less.
enum Rule {
    /// It has no bearing on what passes.
    Free,
    /// A list that may gain items.
    MayGrow,
    /// A list that may lose items.
    MayShrink,
    /// Like `MayGrow`, but unset means everything.
    Inputs,
    /// A number or a switch that may rise.
    MayRise,
    MayFall,
    /// It may be added where it was unset.
    MayAppear,
    /// A key that is not listed, so a new key is guarded from the start.
    Fixed,
}

fn rule_for(key: &str) -> Rule {
    match key {
        "name" | "timeout" | "precondition" => Rule::Free,
        "run" | "expect_text" | "expect_selector" | "viewports" | "steps" | "junit" | "needs" => {
            Rule::MayGrow
        }
        "allow" | "mask" | "rewrites" | "ignore" => Rule::MayShrink,
        "inputs" => Rule::Inputs,
        "min_tests" | "stable_passes" | "baseline" | "full_page" => Rule::MayRise,
        "allow_retries" | "baseline_tolerance" => Rule::MayFall,
        "expect_json" => Rule::MayAppear,
        _ => Rule::Fixed,
    }
}

pub fn loosened(before: &Policy, now: &Policy) -> Vec<Finding> {
    let top = |policy: &Policy| {
        Settings::from_iter([
            ("ignore".into(), policy.ignore.clone().into()),
            ("rewrites".into(), policy.rewrites.clone().into()),
        ])
    };
    let mut findings = compare("harness.toml", None, &top(before), &top(now));
    findings.extend(removed(before, now));
    for old in &before.checks {
        let subject = format!("{} \"{}\"", old.kind, old.name);
        if let Some(new) = successor(old, now) {
            findings.extend(compare(
                &subject,
                Some(&old.name),
                &with_passes(old),
                &with_passes(new),
            ));
        }
    }
    for old in &before.servers {
        let name = old.get("name").and_then(Value::as_str).unwrap_or_default();
        // Where a server is gone, its checks are gone too or name another, and that is the finding.
        if let Some(new) = now.servers.iter().find(|new| new.get("name") == old.get("name")) {
            findings.extend(compare(
                &format!("server \"{name}\""),
                Some(&format!("server.{name}")),
                old,
                new,
            ));
        }
    }
    findings
}

pub fn removed(before: &Policy, now: &Policy) -> Vec<Finding> {
    let gone = before.checks.iter().filter(|old| successor(old, now).is_none());
    gone.map(|old| Finding {
        id: format!("check-removed:{}", old.name),
        message: format!("{} \"{}\" was removed", old.kind, old.name),
    })
    .collect()
}

fn successor<'a>(old: &Declaration, now: &'a Policy) -> Option<&'a Declaration> {
    now.check(&old.name).filter(|new| new.kind == old.kind)
}

fn with_passes(check: &Declaration) -> Settings {
    let mut settings = check.settings.clone();
    settings.insert("stable_passes".into(), check.stable_passes.into());
    settings
}

fn compare(subject: &str, owner: Option<&str>, before: &Settings, now: &Settings) -> Vec<Finding> {
    let keys: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    let finding = |key: &String| {
        let how = weakening(key, before.get(key), now.get(key))?;
        let id = owner.map_or(key.clone(), |owner| format!("{key}:{owner}"));
        Some(Finding { id, message: format!("{subject}: `{key}` {how}") })
    };
    keys.into_iter().filter_map(finding).collect()
}

fn weakening(key: &str, before: Option<&Value>, now: Option<&Value>) -> Option<String> {
    let changed = || format!("changed from {} to {}", show(before), show(now));
    let (lost, gained) = (missing_from(now, before), missing_from(before, now));
    match rule_for(key) {
        Rule::Free => None,
        Rule::MayGrow if lost.is_empty() => None,
        Rule::MayGrow if key == "run" => Some(changed()),
        Rule::MayGrow => Some(format!("lost {}", text::some_of(&lost, 5))),
        Rule::MayShrink => {
            (!gained.is_empty()).then(|| format!("gained {}", text::some_of(&gained, 5)))
        }
        Rule::Inputs => (now.is_some() && (before.is_none() || !lost.is_empty())).then(changed),
        Rule::MayRise => (number(now) < number(before)).then(changed),
        // Unset may mean a default above zero, so unsetting a number counts as a rise.
        Rule::MayFall => (number(now) > number(before)
            || (now.is_none() && before.is_some_and(Value::is_number)))
        .then(changed),
        Rule::MayAppear => {
            before.is_some_and(|before| !now.is_some_and(|now| includes(now, before))).then(changed)
        }
        Rule::Fixed => (before != now).then(changed),
    }
}

fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| includes(whole, part)))
        }
        _ => whole == part,
    }
}

fn items(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

fn missing_from(list: Option<&Value>, wanted: Option<&Value>) -> Vec<String> {
    items(wanted)
        .iter()
        .filter(|item| !items(list).contains(item))
        .map(|item| show(Some(item)))
        .collect()
}

fn number(value: Option<&Value>) -> f64 {
    value.map_or(0.0, |value| value.as_f64().unwrap_or(1.0))
}

fn show(value: Option<&Value>) -> String {
    let shown = match items(value) {
        [] => return "unset".to_owned(),
        [only] => only.to_string(),
        many => Value::from(many).to_string(),
    };
    text::shorten(&shown, if shown.contains("\"blake3:") { 24 } else { 100 }).into_owned()
}
