//! Edits `.gitignore` and its kin.

use std::path::Path;

use bstr::ByteSlice;
use ignore::gitignore::GitignoreBuilder;

use super::{
    edits::{FileEdits, as_appendix, left_alone, unless_blank},
    originals,
};
use crate::{model::Result, worktree::Git};

const HEADING: &str = "# Added by harness ";
/// Only this command's lines are ever taken out again.
const UNDONE: &str = "install";

/// Adds the lines that the file doesn't cover yet. Its own bytes stay as they are.
pub fn add(changes: &mut FileEdits, file: &str, lines: &[String], command: &str) -> Result<()> {
    let mut bytes = changes.read_bytes(file)?.unwrap_or_default();
    if bytes.contains(&0) {
        return Err(left_alone(file, "it is UTF-16, which git doesn't read", "save it as UTF-8"));
    }
    let path = changes.root.join(file);
    let folder = path.parent().unwrap_or(&changes.root);
    let mut rules = GitignoreBuilder::new("");
    for line in encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.lines() {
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
    let block = format!("{HEADING}{command}\n{}\n", added.join("\n"));
    let is_first = command == UNDONE && !bytes.lines().any(is_install_heading);
    bytes.extend(as_appendix(&bytes, &block).bytes());
    let detail = format!("added {}", added.join(" "));
    if is_first {
        let undone = without(&bytes, lines);
        return originals::write_first(changes, file, (&bytes, unless_blank(&undone)), &detail);
    }
    changes.write(file, &bytes, &detail)
}

/// Undoes `add`.
pub fn remove(changes: &mut FileEdits, file: &str, lines: &[String]) -> Result<()> {
    let Some(before) = changes.read_bytes(file)? else { return Ok(()) };
    let detail = "removed harness's lines";
    match without(&before, lines) {
        rest if rest == before => Ok(()),
        rest if rest.lines().any(is_install_heading) => changes.write(file, &rest, detail),
        rest => originals::write_last(changes, file, unless_blank(&rest), detail),
    }
}

/// The lines go from under our headings, and so does a heading that this leaves over nothing.
/// The same line further up is the user's own.
fn without(bytes: &[u8], lines: &[String]) -> Vec<u8> {
    let is_blank = |line: &[u8]| line.trim().is_empty();
    let (mut kept, mut is_below) = (Vec::<&[u8]>::new(), false);
    // The empty line at the end closes the last block.
    for line in bytes.lines_with_terminator().chain([&b""[..]]) {
        is_below |= is_install_heading(line);
        if is_blank(line) && kept.pop_if(|last| is_install_heading(last)).is_some() {
            kept.pop_if(|gap| is_blank(gap));
        }
        if !(is_below && lines.iter().any(|ours| ours.as_bytes() == line.trim())) {
            kept.push(line);
        }
    }
    kept.concat()
}

fn is_install_heading(line: &[u8]) -> bool {
    line.trim().strip_prefix(HEADING.as_bytes()) == Some(UNDONE.as_bytes())
}

/// Such a folder holds sources in this project, and a new file in it must count as content.
fn matches_tracked_files(folder: &Path, line: &str) -> bool {
    let glob = match line.strip_prefix('/') {
        Some(anchored) => anchored.to_owned(),
        None => format!("**/{line}"),
    };
    let pathspec = format!(":(glob){glob}{}", if line.ends_with('/') { "**" } else { "" });
    Git { folder: folder.into() }.run(&["ls-files", "--", &pathspec]).is_ok_and(|it| !it.is_empty())
}
