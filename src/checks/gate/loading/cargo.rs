//! Cargo names its output by paths within the workspace, so checkouts that share a target folder
//! run each other's binaries.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::setting::Setting;
use crate::{
    sys::{folders, fs::read_limited},
    worktree::Origin,
};

const FOLDER_VARIABLES: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];
const WRAPPER_VARIABLES: [&str; 2] =
    ["RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_RUSTC_WORKSPACE_WRAPPER"];
const LARGEST_CONFIG: u64 = 1 << 20;

/// Gives a folder that cargo may build in, and that is not this checkout's own.
pub fn shared_target(setting: &Setting) -> Option<PathBuf> {
    let top = &setting.checkout.top;
    let inside = || setting.cwd.ancestors().take_while(|folder| folder.starts_with(top));
    let is_rust = inside().any(|folder| folder.join("Cargo.toml").exists())
        || setting.words().any(|word| word == "cargo");
    if !is_rust {
        return None;
    }
    let mut targets = Vec::from_iter(FOLDER_VARIABLES.iter().flat_map(|it| setting.folders_in(it)));
    targets.extend(in_arguments(setting));
    targets.extend(inside().map(|folder| folder.join("target")));
    for (base, build) in build_settings(setting) {
        let named = ["target-dir", "build-dir"].map(|key| build.get(key)?.as_str());
        targets.extend(named.into_iter().flatten().map(|folder| base.join(folder)));
    }
    // Only a shell knows where a variable or a tilde leads.
    targets.into_iter().find(|target| {
        let real = target.ancestors().find_map(|folder| folder.canonicalize().ok());
        target.to_string_lossy().contains(['$', '~']) || real.is_some_and(|it| !it.starts_with(top))
    })
}

fn in_arguments(setting: &Setting) -> Option<PathBuf> {
    let mut words = setting.words().flat_map(|word| word.split('='));
    words.find(|word| *word == "--target-dir")?;
    Some(setting.cwd.join(words.next()?))
}

/// Gives each `[build]` table that cargo reads, with the folder from which its paths start.
fn build_settings(setting: &Setting) -> Vec<(PathBuf, toml::Value)> {
    let default_home = || Some(Path::new(&setting.variable("HOME")?).join(".cargo"));
    let home = setting.variable("CARGO_HOME").map(PathBuf::from).or_else(default_home);
    let folders = setting.cwd.ancestors().map(|folder| folder.join(".cargo")).chain(home);
    let build = |file: PathBuf| {
        let mut config: toml::Table =
            toml::from_slice(&read_limited(&file, LARGEST_CONFIG).ok()?).ok()?;
        Some((file.ancestors().nth(2)?.to_owned(), config.remove("build")?))
    };
    folders.flat_map(|it| [it.join("config.toml"), it.join("config")]).filter_map(build).collect()
}

/// Cargo hashes the path of a workspace's wrapper into the names of that workspace's output, and
/// of no dependency's. So a wrapper that does nothing, in `folder`, keeps a checkout's crates apart.
pub fn keep_apart(setting: &Setting, folder: &Path) -> io::Result<Option<(String, String)>> {
    let configured = |(base, build): (PathBuf, toml::Value)| {
        let wrapper = build.get("rustc-workspace-wrapper")?.as_str()?;
        Some(if wrapper.contains('/') { base.join(wrapper) } else { wrapper.into() })
    };
    let theirs =
        WRAPPER_VARIABLES.iter().find_map(|name| setting.variable(name)).map(PathBuf::from);
    let theirs = theirs.or_else(|| build_settings(setting).into_iter().find_map(configured));
    let wrapper = theirs.unwrap_or_else(|| "/usr/bin/env".into());
    // Without the user's own wrapper, cargo fails and says why.
    let Ok(program) = which::which_in(&wrapper, setting.variable("PATH"), &setting.cwd) else {
        return Ok(None);
    };
    let link = folder.join(program.file_name().unwrap_or_default());
    if link != program && link.read_link().is_ok_and(|target| target != program) {
        folders::remove(&link)?;
    }
    std::fs::create_dir_all(folder)?;
    // An earlier gate may have made the same link, or one that runs beside this one.
    folders::link(&program, &link)
        .or_else(|error| if link.exists() { Ok(()) } else { Err(error) })?;
    Ok(Some((WRAPPER_VARIABLES[0].into(), link.display().to_string())))
}

pub fn in_copy(setting: &Setting, origin: &Origin) -> io::Result<Vec<(String, String)>> {
    let target = origin.cargo_target().display().to_string();
    let mut env = FOLDER_VARIABLES.map(|name| (name.to_owned(), target.clone())).to_vec();
    // A command or its script can name a shared folder all the same.
    env.extend(keep_apart(setting, &origin.temporary)?);
    Ok(env)
}
