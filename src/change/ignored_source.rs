//! Finds ignored files that a change seems to rely on. A commit would lack them.

use bstr::ByteSlice;
use itertools::Itertools;

use super::{comparison::Comparison, ignored_lists, reading::is_import, roles::is_code};
use crate::{
    model::{Result, text},
    worktree::OUTPUT_FOLDERS,
};

const MAX_LOOKED_AT: usize = 2000;

/// Gives paths from the root: the files that an added line names, and any ignored set-up.
pub(super) fn find(Comparison { present, diff, .. }: &Comparison) -> Result<Vec<String>> {
    let code = diff.files.iter().filter(|file| is_code(&file.name));
    let added = code.flat_map(|file| &file.lines().added).map(|(_, line)| line).join("\n");
    if added.is_empty() {
        return Ok(Vec::new());
    }
    let (project, mut found) = (present.project, Vec::new());
    let repository = &project.worktree.repository;
    let is_named = |word: &str| text::has_words(&added, word);
    for path in ignored_lists::all(project, present.snapshot)?.iter().take(MAX_LOOKED_AT) {
        let name = path.to_str_lossy();
        let own = name.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let is_folder = name.ends_with('/');
        if is_folder && (OUTPUT_FOLDERS.contains(&own) || !is_named(own)) {
            continue;
        }
        let walk =
            ignore::WalkBuilder::new(repository.absolute(path)).standard_filters(false).build();
        for file in walk.flatten().take(MAX_LOOKED_AT).filter(|it| it.path().is_file()) {
            let below =
                file.path().strip_prefix(&repository.top).unwrap_or(file.path()).to_string_lossy();
            let file_name = file.file_name().to_string_lossy();
            let stem = file_name.split('.').next().unwrap_or_default();
            let is_imported = is_code(&below)
                && added.lines().any(|line| is_import(line) && text::has_words(line, stem));
            let is_read =
                !file_name.starts_with('.') && file_name.contains('.') && is_named(&file_name);
            if is_imported
                || is_read
                || diff.roles.possible(&below).setup && !is_folder && is_code(&below)
            {
                found.push(repository.display(below.as_bytes()));
            }
        }
    }
    Ok(found)
}
