//! Which features a project has, and which one a name means.

use super::place::Place;
use crate::{
    fs,
    model::{Error, Result, TASKS_DIR, text},
    verify::Project,
};

const MAX_NAME_BYTES: usize = 120;

/// The features of a project, sorted.
pub fn names(project: &Project) -> Result<Vec<String>> {
    let mut names = fs::list(&project.root.join(TASKS_DIR))?;
    names.retain(|name| place(project, name).is_ok_and(|place| place.has_events()));
    Ok(names)
}

pub(super) fn place<'p>(project: &'p Project, name: &str) -> Result<Place<'p>> {
    let unfit = |c: char| r#"/\:*?"<>|"#.contains(c);
    let portable = !name.is_empty()
        && name.len() <= MAX_NAME_BYTES
        && name == name.trim().trim_matches('.').trim_start_matches('-')
        && text::one_line(name) == name
        && !name.contains(unfit);
    if !portable {
        return Err(Error::usage(
            "bad-name",
            format!("\"{}\" can't name a feature's folder", text::shorten(name, 80)),
            format!(
                "use up to {MAX_NAME_BYTES} bytes of letters, digits and hyphens, like order-export"
            ),
        ));
    }
    Ok(Place::new(project, name, format!("{TASKS_DIR}/{name}")))
}

pub(super) fn existing<'p>(project: &'p Project, name: &str) -> Result<Place<'p>> {
    let asked = place(project, name)?;
    // By the listing, since a file system may ignore case and an event's owner does not.
    if asked.has_events() && fs::list(&project.root.join(TASKS_DIR))?.iter().any(|n| n == name) {
        return Ok(asked);
    }
    let known = names(project)?;
    if let Some(found) = known.iter().find(|known| known.to_lowercase() == name.to_lowercase()) {
        return place(project, found);
    }
    let start = format!("start it with: {}", text::command_line(&["harness", "new", name]));
    let hint = match text::nearest(name, known.iter().map(String::as_str)) {
        Some(nearest) => format!("the nearest is \"{nearest}\"; or {start}"),
        None => start,
    };
    Err(Error::usage("no-feature", format!("there is no feature \"{name}\""), hint))
}
