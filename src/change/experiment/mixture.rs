//! The files that make a copy hold some parts as the base had them.

use itertools::Itertools;

use crate::{
    change::{
        diff::{ChangedFile, Diff, MAX_ADDED},
        roles::Parts,
    },
    model::Result,
    project::Project,
    sys::{fs, stat::FileKind},
    worktree::{FileVersion, Objects, Replacement},
};

/// The base's files are held in memory while they are put in place.
const MAX_BYTES: u64 = 256 << 20;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// The error says why no such copy can be made.
pub(super) type Mixture = Result<Vec<Replacement>, String>;

/// Takes `parts` of each file, and whole any other file for which `is_also_taken` holds.
pub(super) fn from_base(
    project: &Project,
    objects: &Objects,
    diff: &Diff,
    parts: Parts,
    is_also_taken: impl Fn(&ChangedFile) -> bool,
) -> Result<Mixture> {
    if diff.is_partial && parts.source {
        return Ok(Err(format!("the change adds more than {MAX_ADDED} files")));
    }
    let is_taken = |file: &&ChangedFile| file.parts.overlaps(parts) || is_also_taken(file);
    let files = diff.files.iter().filter(is_taken).collect_vec();
    let ids = files.iter().filter_map(|file| Some(&*file.before.as_ref()?.blob)).collect_vec();
    if objects.sizes(&ids)?.into_iter().flatten().sum::<u64>() > MAX_BYTES {
        return Ok(Err(
            "the base's versions of the changed files are past the limit of 256 MiB".into()
        ));
    }
    let (mut blobs, mut replacements) = (objects.blobs(&ids)?.into_iter(), Vec::new());
    for file in files {
        let before = file.before.as_ref().and_then(|_| blobs.next().flatten());
        if file.before.is_some() && before.as_ref().is_none_or(|it| it.starts_with(LFS_POINTER)) {
            return Ok(Err(format!(
                "the base's {} is in Git LFS, or has not been fetched",
                file.shown
            )));
        }
        let kind = file
            .before
            .as_ref()
            .or(file.after.as_ref())
            .map_or(FileKind::File, |it: &FileVersion| it.kind);
        let is_whole = kind == FileKind::Symlink
            || !file.parts.overlaps(parts)
            || file.old_text.is_empty() && file.new_text.is_empty();
        let bytes = if is_whole {
            before
        } else {
            let after =
                fs::read_limited(&project.worktree.repository.absolute(&file.path), MAX_BYTES).ok();
            diff.roles.mix(
                &file.name,
                before.as_deref(),
                after.as_deref().filter(|_| file.after.is_some()),
                parts,
            )
        };
        replacements
            .push(Replacement { path: file.path.clone(), file: bytes.map(|bytes| (kind, bytes)) });
    }
    Ok(Ok(replacements))
}
