//! The jobs of GitHub Actions, GitLab CI and Travis CI.

use std::path::Path;

use serde_json::Value;

use super::block::Block;
use crate::setup::{init::folder::Folder, yaml};

/// A job on one of these says nothing of a stable toolchain on a Unix.
const OTHER_GROUNDS: [&str; 2] = ["windows", "nightly"];

pub fn blocks(root: &Path, place: &str) -> Vec<Block> {
    let (top, workflows) = (Folder::new(root), Folder::new(&root.join(".github/workflows")));
    let read = |file: &str| {
        let text = top.read(Path::new(file)).unwrap_or_default();
        Value::Object(yaml::parse(&text).unwrap_or_default())
    };
    let mut blocks = Vec::new();
    for name in workflows.matching("*.{yml,yaml}") {
        let file = format!(".github/workflows/{}", name.display());
        let workflow = read(&file);
        let jobs = workflow["jobs"].as_object().into_iter().flatten();
        blocks.extend(jobs.flat_map(|(_, job)| github_job(&file, &workflow, job, place)));
    }
    let gitlab = read(".gitlab-ci.yml");
    let jobs = gitlab.as_object().into_iter().flatten();
    blocks.extend(jobs.map(|(_, job)| scripted_job(".gitlab-ci.yml", &gitlab, job, place)));
    blocks.push(scripted_job(".travis.yml", &Value::Null, &read(".travis.yml"), place));
    blocks
}

/// Gives the steps that always run, and then each conditional one.
fn github_job(file: &str, workflow: &Value, job: &Value, place: &str) -> Vec<Block> {
    let steps = yaml::items(&job["steps"]);
    let toolchains = steps.iter().flat_map(|step| [&step["uses"], &step["with"]["toolchain"]]);
    let mut grounds = toolchains.chain([&job["runs-on"]]).filter_map(Value::as_str);
    if grounds.any(|ground| OTHER_GROUNDS.iter().any(|other| ground.contains(other))) {
        return Vec::new();
    }
    let mut blocks = vec![Block::new(file)];
    for step in steps {
        let Some(script) = step["run"].as_str() else { continue };
        let block = match step.get("if") {
            None => &mut blocks[0],
            Some(_) => blocks.push_mut(Block { is_conditional: true, ..Block::new(file) }),
        };
        let settings = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
        let start = settings.iter().find_map(|it| it["working-directory"].as_str());
        add_variables(block, [&workflow["env"], &job["env"], &step["env"]]);
        block.add_script(script, start.unwrap_or_default(), place);
    }
    blocks
}

fn scripted_job(file: &str, pipeline: &Value, job: &Value, place: &str) -> Block {
    let lines = ["before_script", "script"].into_iter().flat_map(|key| yaml::items(&job[key]));
    let lines: Vec<&str> = lines.flat_map(yaml::items).filter_map(Value::as_str).collect();
    let mut block = Block { is_conditional: job["when"] == "manual", ..Block::new(file) };
    add_variables(&mut block, [&pipeline["variables"], &job["variables"]]);
    block.add_script(&lines.join("\n"), "", place);
    block
}

fn add_variables<'a>(block: &mut Block, tables: impl IntoIterator<Item = &'a Value>) {
    for (name, value) in tables.into_iter().filter_map(Value::as_object).flatten() {
        block.env.extend(value.as_str().map(|value| (name.clone(), value.to_owned())));
    }
}
