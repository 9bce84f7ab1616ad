//! `pyproject.toml` against `uv.lock` or `poetry.lock`, and against `.venv`.

use std::{collections::HashMap, path::Path};

use serde_json::Value;

use super::manifest::{Manifest, elements, entries};

pub fn check(manifest: &mut Manifest) -> Option<()> {
    let own: Value = toml::from_str(&manifest.text).ok()?;
    let lock: Value = toml::from_str(&manifest.lock).ok()?;
    let packages = lock["package"].as_array()?;
    let is_own =
        |package: &Value| entries(&package["source"]).any(|(_, it)| *it == *manifest.member);
    if !manifest.member.is_empty() && !packages.iter().any(is_own) {
        return None;
    }
    let (project, poetry) = (&own["project"], &own["tool"]["poetry"]);
    // What is required always, with `true`, is also expected in the environment.
    let groups =
        entries(&project["optional-dependencies"]).chain(entries(&own["dependency-groups"]));
    let lists = groups.map(|(_, list)| (list, false)).chain([(&project["dependencies"], true)]);
    let mut wanted: Vec<(&str, &str, bool)> = Vec::new();
    for (list, always) in lists {
        let found = elements(list).filter_map(|it| requirement(it.as_str()?));
        wanted.extend(found.map(|(name, range)| (name, range, always)));
    }
    let groups = entries(&poetry["group"]).map(|(_, group)| (&group["dependencies"], false));
    let tables = groups.chain([(&poetry["dependencies"], true)]);
    for (table, always) in tables.filter(|_| manifest.lock_name == "poetry.lock") {
        wanted
            .extend(entries(table).filter_map(|(name, it)| Some((&**name, it.as_str()?, always))));
    }
    let overrides = elements(&lock["manifest"]["overrides"]).map(|it| &it["name"]);
    let exempt = overrides.chain(elements(&lock["manifest"]["excludes"])).chain([&project["name"]]);
    let exempt: Vec<_> = exempt.filter_map(Value::as_str).chain(["python"]).map(normal).collect();
    let installed =
        installed(&manifest.workspace.join(".venv")).filter(|_| manifest.member.is_empty());
    for (name, range, always) in wanted.into_iter().filter(|it| !exempt.contains(&normal(it.0))) {
        let key = normal(name);
        let named =
            packages.iter().filter(|it| it["name"].as_str().is_some_and(|it| normal(it) == key));
        let locked: Vec<_> = named.map(|it| it["version"].as_str().unwrap_or_default()).collect();
        if manifest.check_locked(name, range, &locked, "==")
            && let (Some(installed), [version]) = (&installed, &locked[..])
            && !version.is_empty()
            && (always || installed.contains_key(&key))
        {
            manifest.check_installed(name, version, installed.get(&key).map(String::as_str));
        }
    }
    Some(())
}

/// Gives a requirement's name and range. One with a marker may not apply, and is left out.
fn requirement(text: &str) -> Option<(&str, &str)> {
    let text = Some(text.trim()).filter(|it| !it.contains(';'))?;
    let end = text.find(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    let range = rest.rsplit(']').next()?.trim_matches([' ', '(', ')']);
    Some((name, if range.is_empty() { "*" } else { range }))
}

fn normal(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

fn installed(environment: &Path) -> Option<HashMap<String, String>> {
    let names = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let mut sites = names(&environment.join("lib")).map(|it| it.path().join("site-packages"));
    let site = sites.find(|it| it.is_dir())?;
    let package = |entry: std::fs::DirEntry| {
        let file = entry.file_name().into_string().ok()?;
        let (name, version) = file.strip_suffix(".dist-info")?.rsplit_once('-')?;
        Some((normal(name), version.to_owned()))
    };
    Some(names(&site).filter_map(package).collect())
}
