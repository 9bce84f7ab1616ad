//! Appends to `.gitignore` and its kin.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use crate::{
    host::{
        Changes,
        changes::{as_appendix, left_alone},
        output_of,
    },
    model::Result,
};

/// Adds the lines that the file doesn't cover yet. Its own bytes stay as they are.
pub fn add(changes: &mut Changes, file: &str, lines: &[String]) -> Result<()> {
    let mut bytes = changes.read_bytes(file)?.unwrap_or_default();
    if bytes.contains(&0) {
        return Err(left_alone(file, "it is UTF-16, which git doesn't read", "save it as UTF-8"));
    }
    let path = changes.root.join(file);
    let folder = path.parent().unwrap_or(&changes.root);
    let mut rules = GitignoreBuilder::new("");
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        // Git passes over a line that is no pattern, too.
        let _ = rules.add_line(None, line);
    }
    let mut added = Vec::new();
    for line in lines {
        let example = line.trim_matches('/').replace('*', "x");
        let covered = rules.build().is_ok_and(|rules| {
            !rules.matched_path_or_any_parents(example, line.ends_with('/')).is_none()
        });
        let hides_sources = file.ends_with(".gitignore") && matches_tracked_files(folder, line);
        if !covered && !hides_sources {
            let _ = rules.add_line(None, line);
            added.push(line.as_str());
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    let block = format!("# Added by harness init\n{}\n", added.join("\n"));
    bytes.extend(as_appendix(&bytes, &block).bytes());
    changes.write(file, &bytes, &format!("added {}", added.join(" ")))
}

/// Such a folder holds sources in this project, and a new file in it must count as content.
fn matches_tracked_files(folder: &Path, line: &str) -> bool {
    let glob = match line.strip_prefix('/') {
        Some(anchored) => anchored.to_owned(),
        None => format!("**/{line}"),
    };
    let pathspec = format!(":(glob){glob}{}", if line.ends_with('/') { "**" } else { "" });
    output_of(folder, "git", &["ls-files", "--", &pathspec]).is_some_and(|found| !found.is_empty())
}
