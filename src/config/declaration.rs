//! A check's settings in the form that records store, and that later configs are compared with.

use serde::Serialize;
use serde_json::Value;

use super::{check::Check, server::Server};
use crate::model::{Declaration, Settings};

/// These may hold secrets, so a declaration keeps only their digests.
const DIGESTED: [&str; 4] = ["env", "headers", "body", "steps"];

type Mask<'a> = &'a dyn Fn(&str) -> String;

/// The top-level keys that a check inherits.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub stable_passes: u32,
    pub max_passes: Option<u32>,
}

pub fn of(check: Check, server: Option<&Server>, defaults: Defaults, mask: Mask) -> Declaration {
    let mut settings = settings(&check, mask);
    settings.retain(|key, _| key != "name" && key != "stable_passes");
    if let Some(server) = server {
        settings.insert("server".into(), server.name.clone().into());
    }
    // Steps are stored as digests, and a claim must still say what was mocked.
    if let Check::Page(page) = check
        && page.mocks().next().is_some()
    {
        settings.insert("mocks".into(), page.mocks().map(mask).collect());
    }
    if let Some(cap) = check.own_max_passes().or(defaults.max_passes) {
        settings.insert("max_passes".into(), cap.into());
    }
    let stable_passes = check.own_stable_passes().unwrap_or(defaults.stable_passes);
    Declaration { name: check.name().to_owned(), kind: check.kind(), stable_passes, settings }
}

pub fn settings(table: &impl Serialize, mask: Mask) -> Settings {
    let Ok(Value::Object(mut settings)) = serde_json::to_value(table) else {
        return Settings::new();
    };
    drop_unset(&mut settings);
    for (key, value) in &mut settings {
        if DIGESTED.contains(&key.as_str()) {
            digest_items(value);
        } else if key != "name" {
            mask_texts(value, mask);
        }
    }
    settings
}

fn drop_unset(settings: &mut Settings) {
    settings.retain(|_, value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    });
}

/// Each item gets its own digest, so that an added step can be told from a changed one.
fn digest_items(value: &mut Value) {
    let digest = |item: &mut Value| {
        if let Value::Object(entries) = item {
            drop_unset(entries);
            entries.sort_keys();
        }
        *item = format!("blake3:{}", blake3::hash(item.to_string().as_bytes())).into();
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(digest),
        Value::Object(entries) => entries.values_mut().for_each(digest),
        other => digest(other),
    }
}

fn mask_texts(value: &mut Value, mask: Mask) {
    match value {
        Value::String(text) => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_texts(item, mask)),
        Value::Object(entries) => entries.values_mut().for_each(|item| mask_texts(item, mask)),
        _ => {}
    }
}
