//! How a gate's commands start: their shell, their folder and their variables.

use std::path::{Path, PathBuf};

use super::loading::Redirection;
use crate::{
    checks::{addresses::Addresses, context::Context, failure::Failure},
    config::Gate,
    model::Reason,
    sys::{
        fs,
        process::{self, Launch},
    },
};

type Inherited<'a> = &'a dyn Fn(&str) -> Option<String>;

const SWITCHES: [&str; 3] = ["CI", "NX_SKIP_NX_CACHE", "TURBO_FORCE"];
const LARGEST_GO_SETTINGS: u64 = 1 << 20;

/// Gives a launch for each precondition and then each command, or says why none can run.
pub fn prepare(
    gate: &Gate,
    root: &Path,
    redirection: &Redirection,
) -> Result<Vec<Launch>, Failure> {
    let cwd = gate.cwd.as_ref().map_or(root.to_owned(), |cwd| root.join(cwd));
    let mut env = variables(gate, &|name| std::env::var(name).ok());
    env.extend(redirection.env.iter().cloned());
    env.push((process::GATE_ROOT_VARIABLE.into(), root.to_string_lossy().into()));
    let mut launches = Vec::new();
    for command in gate.precondition.iter().chain(gate.run.iter()) {
        let argv = process::shell_argv(&gate.shell, &redirection.command(command))
            .map_err(|error| Failure::error(Reason::NoShell, error.message, error.hint))?;
        launches.push(Launch { argv, cwd: cwd.clone(), env: env.clone(), channel: None });
    }
    if !cwd.is_dir() {
        let detail = format!("its cwd \"{}\" is not a folder", gate.cwd.as_deref().unwrap_or("."));
        let hint =
            "create that folder, or correct `cwd`, which starts at the folder of harness.toml";
        return Err(Failure::error(Reason::NoCwd, detail, hint));
    }
    Ok(launches)
}

/// Gives the gate with the variables of `env_file` and of its servers in its `env`, so that whatever
/// reads a gate's variables sees them. Like an inherited one, a file's variable turns no switch off.
pub fn with_variables(gate: &Gate, context: &Context, addresses: &Addresses) -> Gate {
    let mut of_files = (*context.file_variables).clone();
    of_files.retain(|name, _| !SWITCHES.contains(&name.as_str()));
    let mut gate = gate.clone();
    gate.env.0 = addresses.merge(of_files, &gate.env);
    gate
}

/// Sets `CI`, and the switches that turn test caches off. Later entries win.
pub fn variables(gate: &Gate, inherited: Inherited) -> Vec<(String, String)> {
    let value = |name: &str| gate.env.get(name).cloned().or_else(|| inherited(name));
    let value = |name: &str| value(name).filter(|value| !value.is_empty());
    let mut env = SWITCHES.map(|name| (name, "true".to_owned())).to_vec();
    env.extend(gate.env.iter().map(|(name, value)| (name.as_str(), value.clone())));
    let go_flags = value("GOFLAGS").or_else(|| saved_go_flags(&value));
    env.push(("GOFLAGS", with_flag(go_flags, "-count=", "1")));
    env.push(("GRADLE_OPTS", with_flag(value("GRADLE_OPTS"), "-Dorg.gradle.caching=", "false")));
    env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn with_flag(flags: Option<String>, flag: &str, value: &str) -> String {
    match flags {
        Some(flags) if flags.contains(flag) => flags,
        Some(flags) => format!("{flags} {flag}{value}"),
        None => format!("{flag}{value}"),
    }
}

/// Reads what `go env -w` stored, which the variable would otherwise hide.
fn saved_go_flags(value: Inherited) -> Option<String> {
    let by_default = || Some(fs::user_config_folder(value)?.join("go/env"));
    let path = value("GOENV").map(PathBuf::from).or_else(by_default)?;
    let settings = String::from_utf8(fs::read_limited(&path, LARGEST_GO_SETTINGS).ok()?).ok()?;
    settings.lines().find_map(|line| line.strip_prefix("GOFLAGS=")).map(str::to_owned)
}
