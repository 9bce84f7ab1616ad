//! Skeletons of the contract's files. A contract can't be locked while one has a placeholder left.

use serde_json::json;

use super::prd;
use crate::{
    feature::{
        files::{DESIGN, PRD, RUBRIC, TASKS, VISION},
        state::Phase,
        store::Feature,
        summary,
    },
    model::{ErrorCode, Result},
};

pub const PLACEHOLDER: &str = "TODO(contract)";

/// Writes those that are missing, and gives their paths.
pub fn draft(feature: &Feature) -> Result<Vec<String>> {
    feature.require_phase(&[Phase::Clarify], "its contract is already locked")?;
    if !summary::is_confirmed(feature) {
        let message = "no contract file is written before the user has confirmed the summary";
        let hint = format!("see what is due with: {}", feature.command("next", ""));
        return Err(ErrorCode::NotClarified.error(message, hint));
    }
    let (dir, mut written) = (feature.dir(), Vec::new());
    for (file, text) in skeletons(feature) {
        if dir.path(file).symlink_metadata().is_err() {
            dir.write(file, &text)?;
            written.push(dir.shown(file));
        }
    }
    Ok(written)
}

/// Where there is a PRD already, each of its requirements gets a task and a rubric item.
fn skeletons(feature: &Feature) -> [(&'static str, String); 5] {
    let mut numbers = Vec::from_iter(prd::requirements(&feature.dir().text_of(PRD)).into_keys());
    if numbers.is_empty() {
        numbers.push(1);
    }
    let tasks = numbers.iter().map(|&number| {
        let title = format!("{PLACEHOLDER} a step that can be verified and committed alone");
        json!({"id": format!("T{number}"), "title": title, "requirements": [prd::label(number)]})
    });
    let items = numbers.iter().map(|&number| {
        let judge = format!("{PLACEHOLDER} what a judge must see, or in place of this and evidence: check");
        let (id, requirement) = (format!("R{number}"), prd::label(number));
        json!({"id": id, "requirement": requirement, "level": "essential", "judge": judge, "evidence": "page"})
    });
    let markdown = |text: &str| text.replace("FEATURE", feature.name());
    [
        (PRD, markdown(include_str!("../../../config/templates/contract/prd.md"))),
        (VISION, markdown(include_str!("../../../config/templates/contract/vision.md"))),
        (DESIGN, markdown(include_str!("../../../config/templates/contract/tech-design.md"))),
        (TASKS, format!("{:#}\n", json!({"tasks": Vec::from_iter(tasks)}))),
        (RUBRIC, format!("{:#}\n", json!({"items": Vec::from_iter(items)}))),
    ]
}
