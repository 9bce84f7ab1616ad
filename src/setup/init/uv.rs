//! What uv must be told to run a project's tests.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::folder::Folder;
use crate::model::text;

/// The `uv_project` of a preset.
#[derive(Serialize)]
pub struct UvFacts {
    /// For `uv run` and `uv sync`. Each starts with a space.
    flags: String,
    /// The workspace's members that have tests, quoted for the shell.
    tested_members: Vec<String>,
}

pub fn facts(folder: &Folder) -> UvFacts {
    let pyproject = folder.toml("pyproject.toml");
    let workspace = &pyproject["tool"]["uv"]["workspace"];
    let manifests = |key: &str| -> Vec<_> {
        let manifest = |glob: &str| format!("{}/pyproject.toml", glob.trim_end_matches('/'));
        strings(&workspace[key]).flat_map(|glob| folder.matching(&manifest(glob))).collect()
    };
    let (members, excluded) = (manifests("members"), manifests("exclude"));
    let members = members.iter().filter(|member| !excluded.contains(member));
    let members = members.filter_map(|file| file.parent().and_then(Path::to_str));
    let has_tests =
        |member: &&str| !folder.matching(&format!("{member}/**/{{test_*,*_test}}.py")).is_empty();
    let all = if workspace.is_object() { " --all-packages" } else { "" };
    UvFacts {
        flags: all.to_owned() + &flag_for_pytest(&pyproject).unwrap_or_default(),
        tested_members: members.filter(has_tests).map(|it| text::command_line(&[it])).collect(),
    }
}

/// uv installs no extra, and only the default groups.
fn flag_for_pytest(pyproject: &Value) -> Option<String> {
    let groups = &pyproject["dependency-groups"];
    let has_pytest = |list: &Value| strings(list).any(|package| package.starts_with("pytest"));
    let defaults = &pyproject["tool"]["uv"]["default-groups"];
    let is_default = |name: &str| match defaults {
        Value::Array(_) => strings(defaults).any(|default| default == name),
        _ => name == "dev" || defaults == "all",
    };
    let is_included = |name: &str| {
        let lists = groups.as_object().into_iter().flatten().filter(|(it, _)| is_default(it));
        lists
            .filter_map(|(_, list)| list.as_array())
            .flatten()
            .any(|it| it["include-group"] == name)
    };
    let extras = &pyproject["project"]["optional-dependencies"];
    let mut holders = Vec::new();
    for (flag, lists) in [("--group", groups), ("--extra", extras)] {
        let lists = lists.as_object().into_iter().flatten().filter(|(_, list)| has_pytest(list));
        holders.extend(lists.map(|(name, _)| (flag, name.as_str())));
    }
    if holders
        .iter()
        .any(|(flag, name)| *flag == "--group" && (is_default(name) || is_included(name)))
    {
        return None;
    }
    let (flag, name) = holders.into_iter().min_by_key(|(_, name)| !name.starts_with("test"))?;
    Some(format!(" {flag} {}", text::command_line(&[name])))
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
