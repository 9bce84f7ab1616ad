//! Python's editable installs, and the hook that repoints them in every process of a gate.

use std::{
    io,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::setting::Setting;
use crate::{
    sys::{folders, fs::read_limited, temporary::TemporaryFolder},
    worktree::Origin,
};

pub const CURE: &str = "give this checkout an environment of its own, and install the project there: `uv sync`, or `pip install -e .`";
const HOOK: &str = include_str!("sitecustomize.py");
const HOOK_VARIABLE: &str = "HARNESS_PYTHON_HOOK";
const LARGEST_RECORD: u64 = 1 << 20;

/// Gives the paths that editable installs add, in each environment that the gate may use.
pub fn editable_paths(setting: &Setting) -> Vec<PathBuf> {
    let sites = prefixes(setting).into_iter().unique().flat_map(|prefix| {
        let versions = folders::entries(&prefix.join("lib"));
        versions.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"py"))
    });
    let sites =
        sites.flat_map(|it| ["site-packages", "dist-packages"].map(|name| it.path().join(name)));
    sites.flat_map(|site| folders::entries(&site)).flat_map(|entry| recorded(&entry)).collect()
}

fn prefixes(setting: &Setting) -> Vec<PathBuf> {
    let named = ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PYTHONUSERBASE"];
    let mut prefixes = Vec::from_iter(named.iter().flat_map(|name| setting.folders_in(name)));
    prefixes.extend(setting.variable("HOME").map(|home| Path::new(&home).join(".local")));
    let above = setting.cwd.ancestors();
    prefixes.extend(above.flat_map(|folder| [".venv", "venv"].map(|name| folder.join(name))));
    let spelled = setting.words().filter_map(|word| word.rsplit_once("/bin/"));
    prefixes.extend(spelled.map(|(prefix, _)| setting.cwd.join(prefix)));

    let path = setting.folders_in("PATH");
    for name in ["python", "python3", "pytest"] {
        let Some(program) = path.iter().map(|it| it.join(name)).find(|it| it.exists()) else {
            continue;
        };
        // A link to `python` makes an environment, and one to `pytest` leads into one.
        let program =
            if name == "pytest" { program.canonicalize().unwrap_or(program) } else { program };
        let Some((folder, prefix)) = program.ancestors().skip(1).next_tuple() else { continue };
        if folder.ends_with("shims") {
            let versions = ["versions", "installs/python"].map(|it| prefix.join(it));
            prefixes
                .extend(versions.iter().flat_map(|it| folders::entries(it)).map(|it| it.path()));
        } else {
            prefixes.push(if prefix == "/usr" { prefix.join("local") } else { prefix.to_owned() });
        }
    }
    prefixes
}

/// Reads the paths in a `.pth` file, or the quoted ones in a build backend's import hook.
fn recorded(entry: &std::fs::DirEntry) -> Vec<PathBuf> {
    let name = entry.file_name();
    let name = name.to_string_lossy();
    let is_hook = name.starts_with('_') && name.contains("editable") && name.ends_with(".py");
    if !is_hook && !name.ends_with(".pth") {
        return Vec::new();
    }
    let file = entry.path();
    let text = read_limited(&file, LARGEST_RECORD).unwrap_or_default();
    let paths = |line: &str| match is_hook || line.starts_with("import ") {
        true => {
            let quoted = line.split(['\'', '"']).filter(|it| it.len() > 1 && it.starts_with('/'));
            // setuptools names a single module without its suffix.
            quoted.flat_map(|it| [it.into(), format!("{it}.py").into()]).collect()
        }
        false if line.trim().is_empty() || line.starts_with('#') => Vec::new(),
        false => vec![file.with_file_name(line.trim_end())],
    };
    String::from_utf8_lossy(&text).lines().flat_map(paths).collect()
}

/// Writes the hook, and puts it first on `PYTHONPATH`.
pub fn hook(
    setting: &Setting,
    moves: &[(PathBuf, PathBuf)],
    origin: Option<&Origin>,
    env: &mut Vec<(String, String)>,
) -> io::Result<TemporaryFolder> {
    let parent = origin.map_or_else(std::env::temp_dir, |origin| origin.temporary.clone());
    let folder = TemporaryFolder::within(&parent, "python")?;
    let copy = origin.map(|origin| (&origin.top, &origin.copy));
    std::fs::write(folder.path().join("moves"), records(moves, copy))?;
    std::fs::write(folder.path().join("sitecustomize.py"), HOOK)?;
    let rest = setting.variable_after(env, "PYTHONPATH");
    let path = std::iter::once(folder.path().display().to_string()).chain(rest).join(":");
    env.push(("PYTHONPATH".into(), path));
    env.push((HOOK_VARIABLE.into(), folder.path().display().to_string()));
    Ok(folder)
}

/// The hook reads paths that end in NUL: the checkout and its copy, or two empty ones, then each move.
fn records(moves: &[(PathBuf, PathBuf)], copy: Option<(&PathBuf, &PathBuf)>) -> Vec<u8> {
    let none = PathBuf::new();
    let pairs =
        [copy.unwrap_or((&none, &none))].into_iter().chain(moves.iter().map(|(a, b)| (a, b)));
    let paths = pairs.flat_map(|(from, to)| [from, to]);
    paths.flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\0"].concat()).collect()
}

/// Keeps the hook on a `PYTHONPATH` that the command sets itself. The assignment may stand inside
/// any quotes, so a path that needs some goes through a variable.
pub fn keep_hook(command: &str, hook: &Path) -> String {
    let is_plain = |it: &&str| it.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c));
    let hook = hook.to_str().filter(is_plain).map_or(format!("${HOOK_VARIABLE}"), str::to_owned);
    command.replace("PYTHONPATH=", &format!("PYTHONPATH={hook}:"))
}

pub fn is_runner(name: &str) -> bool {
    ["pytest", "unittest"].contains(&name)
}

pub fn has_run(hook: &Path) -> bool {
    hook.join("ran").exists()
}
