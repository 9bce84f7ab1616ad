//! `package.json` against the lockfile of npm, pnpm or Yarn, and against `node_modules`.

use std::{collections::HashMap, path::Path};

use serde_json::Value;

use super::manifest::{Manifest, entries, read};
use crate::model::DisagreementKind as Kind;

const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

/// For each package, the specifiers under which it is locked, each with its version.
type Locked = HashMap<String, Vec<(String, String)>>;

pub fn check(manifest: &mut Manifest) -> Option<()> {
    let own: Value = serde_json::from_str(&manifest.text).ok()?;
    let top: Value = serde_json::from_str(&read(&manifest.workspace.join("package.json"))?).ok()?;
    let is_yarn = manifest.lock_name == "yarn.lock";
    let locked = match manifest.lock_name {
        "pnpm-lock.yaml" => of_pnpm(manifest),
        "yarn.lock" => of_yarn(manifest),
        _ => of_npm(manifest),
    }?;
    let head = manifest.lock.split("\nimporters:").next().filter(|_| !is_yarn);
    let overrides = head.and_then(|it| it.split_once("\noverrides:")?.1.split("\n\n").next());
    let overrides = format!("{} {}", top["resolutions"], overrides.unwrap_or_default());
    // Plug'n'Play keeps no packages in `node_modules`, and tools put their caches there.
    let mut folders =
        manifest.workspace.join("node_modules").read_dir().into_iter().flatten().flatten();
    let is_installed = folders.any(|it| !it.file_name().to_string_lossy().starts_with('.'));
    for section in SECTIONS {
        for (name, wanted) in entries(&own[section]).filter(|(name, _)| !overrides.contains(*name))
        {
            let wanted = wanted.as_str()?;
            let known = locked.get(name).map_or(&[][..], Vec::as_slice);
            let is_repeated = SECTIONS.iter().filter(|it| !own[it][name].is_null()).count() > 1;
            // Yarn leaves a workspace's packages out of its lockfile, and spells some protocols anew.
            let may_be_absent = is_yarn && (wanted.contains(':') || !top["workspaces"].is_null());
            match known.iter().find(|(specifier, _)| plain(specifier) == plain(wanted)) {
                Some((_, version)) => {
                    let is_release = version.starts_with(|it: char| it.is_ascii_digit());
                    if is_installed && is_release && section != "optionalDependencies" {
                        let installed = installed_version(manifest, name);
                        manifest.check_installed(name, version, installed.as_deref());
                    }
                }
                None if is_repeated
                    || may_be_absent && (known.is_empty() || wanted.contains(':')) => {}
                None if known.is_empty() => manifest.report(name, Kind::NotLocked, wanted, None),
                // The address of a repository has many spellings.
                None if wanted.contains('/') && !wanted.starts_with("file:") => {}
                None => manifest.report(name, Kind::LockedOtherwise, wanted, Some(&known[0].0)),
            }
        }
    }
    Some(())
}

fn plain(specifier: &str) -> &str {
    let specifier = specifier.trim_start_matches("npm:").trim_start_matches("file:");
    if specifier.is_empty() {
        "*"
    } else {
        specifier.trim_start_matches("./").trim_end_matches('/')
    }
}

/// Gives the places where Node looks for a package, from the lockfile's folder.
fn places(member: &str, name: &str) -> Vec<String> {
    let place = |folder: &Path| folder.join("node_modules").join(name).display().to_string();
    Path::new(member).ancestors().map(place).collect()
}

fn installed_version(manifest: &Manifest, name: &str) -> Option<String> {
    let file = |place: &String| read(&manifest.workspace.join(place).join("package.json"));
    let text = places(&manifest.member, name).iter().find_map(file)?;
    Some(serde_json::from_str::<Value>(&text).ok()?["version"].as_str()?.to_owned())
}

fn of_npm(manifest: &Manifest) -> Option<Locked> {
    let lock: Value = serde_json::from_str(&manifest.lock).ok()?;
    let own = lock["packages"].get(&manifest.member)?;
    let package = |(name, specifier): (&String, &Value)| {
        let found = places(&manifest.member, name).iter().find_map(|it| lock["packages"].get(it));
        let version = found.and_then(|it| it["version"].as_str()).unwrap_or_default();
        Some((name.clone(), vec![(specifier.as_str()?.to_owned(), version.to_owned())]))
    };
    SECTIONS.iter().flat_map(|section| entries(&own[section])).map(package).collect()
}

fn of_pnpm(manifest: &Manifest) -> Option<Locked> {
    let lock: Value = serde_saphyr::from_str(manifest.lock.split("\npackages:").next()?).ok()?;
    let own = match (lock.get("importers"), manifest.member.as_str()) {
        (Some(importers), "") => importers.get(".")?,
        (Some(importers), member) => importers.get(member)?,
        (None, "") => lock.get("lockfileVersion").map(|_| &lock)?,
        (None, _) => return None,
    };
    let package = |(name, entry): (&String, &Value)| {
        let version = entry["version"].as_str()?.split('(').next()?;
        Some((name.clone(), vec![(entry["specifier"].as_str()?.to_owned(), version.to_owned())]))
    };
    SECTIONS.iter().flat_map(|section| entries(&own[section])).map(package).collect()
}

fn of_yarn(manifest: &Manifest) -> Option<Locked> {
    let is_member = manifest.lock.contains(&format!("@workspace:{}\"", manifest.member));
    let is_lockfile =
        ["yarn lockfile v1", "__metadata:"].iter().any(|it| manifest.lock.contains(it));
    if !is_lockfile || !manifest.member.is_empty() && !is_member {
        return None;
    }
    let (mut locked, mut heading) = (Locked::new(), "");
    for line in manifest.lock.lines() {
        if !line.starts_with(' ') {
            heading = line.trim_end_matches(':');
        } else if let Some(version) = line.strip_prefix("  version") {
            for request in heading.split(", ").map(|it| it.trim_matches('"')) {
                let Some((at, _)) = request.match_indices('@').find(|(at, _)| *at > 0) else {
                    continue;
                };
                let version = if request.contains("@workspace:") { "" } else { version };
                let entry =
                    (request[at + 1..].into(), version.trim_matches([':', ' ', '"']).into());
                locked.entry(request[..at].to_owned()).or_default().push(entry);
            }
        }
    }
    Some(locked)
}
