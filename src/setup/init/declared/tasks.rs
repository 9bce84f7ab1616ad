//! The `test` task that a `pyproject.toml` declares for Hatch, PDM, Poe, taskipy or Pixi.

use serde_json::Value;

use super::block::Block;
use crate::setup::{init::folder::Folder, yaml};

const PLACES: [&str; 5] = [
    "/tool/hatch/envs/default/scripts/test",
    "/tool/pdm/scripts/test",
    "/tool/poe/tasks/test",
    "/tool/taskipy/tasks/test",
    "/tool/pixi/tasks/test",
];

pub fn blocks(folder: &Folder) -> Vec<Block> {
    let pyproject = folder.toml("pyproject.toml");
    let block = |task: &Value| {
        let lines = yaml::items(task.get("cmd").or(task.get("shell")).unwrap_or(task));
        let script = lines.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
        Block::of_script("pyproject.toml", &script.replace("{args}", ""))
    };
    PLACES.iter().filter_map(|place| pyproject.pointer(place)).map(block).collect()
}
