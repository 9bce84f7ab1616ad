//! Finds a `tsc` that checks no file. Without `--build` it does not follow a tsconfig's references,
//! and where those are all that the tsconfig has, it exits 0 in silence.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::{config::Config, model::text, sys::fs};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// Scripts may call each other in a circle, and so may tsconfigs.
const MAX_DEPTH: usize = 4;

/// Gives the cause and the next step, for each gate that has one.
pub fn find(root: &Path, config: &Config) -> Vec<(String, &'static str)> {
    let idle = config.gates.iter().filter_map(|gate| {
        let folder = gate.folder(root);
        let file = gate.run.iter().find_map(|line| idle_project(&folder, line, MAX_DEPTH))?;
        let (name, file) = (text::one_line(&gate.name), text::one_line(&file));
        let cause = format!("tsc checks no file in gate \"{name}\": {file} has only references");
        Some((cause, "use `tsc --build`, or name each referenced project with -p"))
    });
    idle.collect()
}

/// A line in which another `tsc` has files to check is taken to be meant as it is.
fn idle_project(folder: &Path, line: &str, depth: usize) -> Option<String> {
    let projects = projects(folder, line, depth);
    let is_idle =
        |it: &Option<String>| it.as_ref().is_some_and(|it| has_no_files(&folder.join(it)));
    projects.first().filter(|_| projects.iter().all(is_idle))?.clone()
}

/// Gives the tsconfig of each `tsc` that a line starts, or `None` for one that finds files otherwise.
fn projects(folder: &Path, line: &str, depth: usize) -> Vec<Option<String>> {
    let commands = line.split(['&', ';', '|', '\n', '(', ')']).filter_map(shlex::split);
    // After a `cd`, the files are others.
    let commands = commands.take_while(|words| words.first().is_none_or(|word| word != "cd"));
    let manifest = json(&folder.join("package.json"));
    let of_command = |words: Vec<String>| {
        let script = match &words.iter().map(String::as_str).collect_vec()[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run", name]
            | ["npm" | "pnpm" | "yarn" | "bun", name] => manifest["scripts"][name].as_str(),
            _ => None,
        };
        match script {
            Some(script) if depth > 0 => projects(folder, script, depth - 1),
            _ => project(folder, &words).into_iter().collect(),
        }
    };
    commands.flat_map(of_command).collect()
}

fn project(folder: &Path, words: &[String]) -> Option<Option<String>> {
    let is_tsc =
        |word: &String| matches!(word.rsplit('/').next(), Some("tsc" | "vue-tsc" | "tsgo"));
    let arguments = &words[words.iter().position(is_tsc)? + 1..];
    let finds_files = |word: &String| {
        ["-b", "--build"].contains(&word.as_str())
            || word.ends_with(".ts")
            || word.ends_with(".tsx")
    };
    let named = arguments.iter().skip_while(|word| *word != "-p" && *word != "--project").nth(1);
    let file = match named {
        Some(path) if folder.join(path).is_dir() => format!("{path}/tsconfig.json"),
        Some(path) => path.clone(),
        None => "tsconfig.json".to_owned(),
    };
    Some((!arguments.iter().any(finds_files)).then_some(file))
}

fn has_no_files(tsconfig: &Path) -> bool {
    let (files, include) = ["files", "include"].map(|key| listed(tsconfig, key, MAX_DEPTH)).into();
    let has_references = json(tsconfig)["references"].as_array().is_some_and(|it| !it.is_empty());
    // With neither list, every file is included.
    has_references && files.max(include) == Some(0)
}

/// Counts the entries of a list, which may be inherited.
fn listed(tsconfig: &Path, key: &str, depth: usize) -> Option<usize> {
    let config = json(tsconfig);
    config[key].as_array().map(Vec::len).or_else(|| {
        let parent = config["extends"].as_str()?.trim_end_matches(".json");
        listed(&tsconfig.with_file_name(format!("{parent}.json")), key, depth.checked_sub(1)?)
    })
}

fn json(file: &Path) -> Value {
    let bytes = fs::read_limited(file, MAX_FILE_BYTES).unwrap_or_default();
    let text = text::decode(&bytes).unwrap_or_default();
    let root = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default()).ok();
    root.and_then(|root| root.to_serde_value()).unwrap_or_default()
}
