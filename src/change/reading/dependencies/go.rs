//! `go.mod` against `go.sum`.

use super::manifest::Manifest;
use crate::model::DisagreementKind as Kind;

pub fn check(manifest: &mut Manifest) -> Option<()> {
    // A workspace may hold the modules or their sums elsewhere.
    let is_in_workspace = manifest.workspace.ancestors().any(|it| it.join("go.work").exists());
    if is_in_workspace || !manifest.member.is_empty() {
        return None;
    }
    let (text, lock) = (manifest.text.clone(), manifest.lock.clone());
    let (mut block, mut required, mut replaced) = ("", Vec::new(), Vec::new());
    for line in text.lines() {
        let words = line.split("//").next()?.split_whitespace();
        let words: Vec<_> =
            std::iter::once(block).chain(words).filter(|it| !it.is_empty()).collect();
        match words[..] {
            [verb, "("] => block = verb,
            [_, ")"] => block = "",
            ["require", module, version] => required.push((module.trim_matches('"'), version)),
            ["replace", module, ..] => replaced.push(module.trim_matches('"')),
            _ => {}
        }
    }
    for (module, version) in required.into_iter().filter(|(it, _)| !replaced.contains(it)) {
        let sums = lock.lines().filter_map(|line| line.strip_prefix(module)?.strip_prefix(' '));
        let locked: Vec<_> = sums.filter_map(|rest| rest.split([' ', '/']).next()).collect();
        if !locked.contains(&version) {
            let kind = if locked.is_empty() { Kind::NotLocked } else { Kind::LockedOtherwise };
            manifest.report(module, kind, version, locked.last().copied());
        }
    }
    Some(())
}
