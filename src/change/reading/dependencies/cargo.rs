//! `Cargo.toml` against `Cargo.lock`.

use serde_json::Value;

use super::manifest::{Manifest, elements, entries};

pub fn check(manifest: &mut Manifest) -> Option<()> {
    let own: Value = toml::from_str(&manifest.text).ok()?;
    let lock: Value = toml::from_str(&manifest.lock).ok()?;
    let named = |name: &str| -> Vec<&Value> {
        elements(&lock["package"]).filter(|it| it["name"] == name).collect()
    };
    let mut namesakes = named(own["package"]["name"].as_str().unwrap_or_default()).into_iter();
    let is_member = namesakes.any(|it| it["source"].is_null());
    let scopes = entries(&own["target"]).map(|(_, scope)| scope).chain([&own]);
    let sections = ["dependencies", "dev-dependencies", "build-dependencies"];
    let tables = scopes.flat_map(|scope| sections.map(|name| (&scope[name], true)));
    let shared = (&own["workspace"]["dependencies"], false);
    for (table, is_used) in tables.filter(|_| is_member).chain([shared]) {
        for (key, entry) in entries(table).filter(|(_, entry)| entry["workspace"] != true) {
            let name = entry["package"].as_str().unwrap_or(key);
            let wanted = entry.as_str().or(entry["version"].as_str()).unwrap_or("*");
            let locked: Vec<_> =
                named(name).iter().filter_map(|it| it["version"].as_str()).collect();
            if is_used || !locked.is_empty() {
                manifest.check_locked(name, wanted, &locked, "^");
            }
        }
    }
    Some(())
}
