//! The environment of a gate in a scratch copy: its paths lead into the copy, and it installs nothing.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::setting::{SEARCH_PATHS, Setting};
use crate::{
    sys::{folders, temporary::TemporaryFolder},
    worktree::Origin,
};

/// These keep tools from writing into the dependencies, which the copy only borrows.
const SWITCHES: [(&str, &str); 3] = [
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("UV_NO_SYNC", "1"),
    ("pnpm_config_verify_deps_before_run", "false"),
];
const INSTALLERS: [&str; 8] = ["uv", "poetry", "pdm", "pipenv", "npm", "pnpm", "yarn", "bun"];
const STAND_IN: &str = include_str!("installer.sh");

pub fn variables(setting: &Setting, origin: &Origin) -> Vec<(String, String)> {
    let moves = [(origin.top.clone(), origin.copy.clone())];
    let inherited = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    // A path that the copy lacks is a tool's home or cache, which CI often keeps in the checkout.
    let inherited = inherited.filter(|(name, value)| {
        !setting.gate.env.contains_key(name)
            && origin.moved(Path::new(value)).is_none_or(|moved| moved.exists())
    });
    let declared = setting.gate.env.iter().map(|(name, value)| (name.clone(), value.clone()));
    let moved = inherited.chain(declared).filter_map(|(name, value)| {
        let new = respell(&value, &moves);
        (new != value && !SEARCH_PATHS.contains(&&*name) && name != "GOFLAGS")
            .then_some((name, new))
    });
    moved.chain(SWITCHES.map(|(name, value)| (name.into(), value.into()))).collect()
}

/// Replaces each path where the text has it whole, or as the start of a longer one.
pub fn respell(text: &str, moves: &[(PathBuf, PathBuf)]) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let (mut new, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let found = moves.iter().find_map(|(from, to)| {
            let after = rest.strip_prefix(from.to_str()?)?;
            (!new.ends_with(is_in_name) && !after.starts_with(is_in_name)).then_some((to, after))
        });
        match found {
            Some((to, after)) => {
                new.push_str(&to.to_string_lossy());
                rest = after;
            }
            None => {
                new.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    new
}

/// Puts a script before each package manager on `PATH`. It skips an install, and passes all else on.
pub fn disarm_installers(
    setting: &Setting,
    origin: &Origin,
    env: &mut Vec<(String, String)>,
) -> io::Result<TemporaryFolder> {
    let folder = TemporaryFolder::within(&origin.temporary, "bin")?;
    let path = setting.variable_after(env, "PATH").unwrap_or_default();
    let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
    for name in INSTALLERS {
        let Ok(real) = which::which_in(name, Some(&path), &origin.copy) else { continue };
        let (real, copy) = (quoted(&real), quoted(&origin.copy));
        let mut script = folders::create_file(&folder.path().join(name), true)?;
        script.write_all(format!("#!/bin/sh\nreal={real}\ncopy={copy}\n{STAND_IN}").as_bytes())?;
    }
    env.push(("PATH".into(), [&folder.path().to_string_lossy(), &*path].iter().join(":")));
    Ok(folder)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_paths_are_respelled() {
        let moves = [("/app".into(), "/copy/app".into())];
        for (text, expected) in [
            ("/app", "/copy/app"),
            ("cd /app/web && X='/app' y", "cd /copy/app/web && X='/copy/app' y"),
            ("/app/a:/app/b", "/copy/app/a:/copy/app/b"),
            ("file:///app/é", "file:///copy/app/é"),
            ("/apple /app.old src/app ./app /srv/app", "/apple /app.old src/app ./app /srv/app"),
        ] {
            assert_eq!(super::respell(text, &moves), expected);
        }
    }
}
