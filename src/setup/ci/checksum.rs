//! Tells a workflow that harness wrote, in any release, from one that someone has edited.

use itertools::Itertools;

use super::template::{PACKAGE, SOURCE};

const LABEL: &str = "# Checksum, which tells `harness install` whether this was edited:";

/// Fills the checksum in. It covers the folder, so one project never replaces another's jobs.
pub fn seal(workflow: &str, folder: &str) -> String {
    workflow.replacen(LABEL, &line(workflow, folder), 1)
}

pub fn is_sealed(workflow: &str) -> bool {
    workflow.contains(LABEL)
}

pub fn holds(workflow: &str, folder: &str) -> bool {
    workflow.lines().contains(&line(workflow, folder).as_str())
}

pub fn is_same(one: &str, other: &str) -> bool {
    guarded_lines(one).eq(guarded_lines(other))
}

fn line(workflow: &str, folder: &str) -> String {
    let covered = format!("{folder}\n{}", guarded_lines(workflow).join("\n"));
    format!("{LABEL} {}", &blake3::hash(covered.as_bytes()).to_hex()[..16])
}

/// Everyone must set the package or the source, so a change to it is not an edit to protect.
fn guarded_lines(workflow: &str) -> impl Iterator<Item = &str> {
    let is_setting = |line: &str| [PACKAGE, SOURCE].iter().any(|key| line.trim().starts_with(key));
    workflow.lines().filter(move |line| !line.starts_with(LABEL) && !is_setting(line))
}
