//! Whether a commit holds a snapshot's content.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use itertools::Itertools;

use super::{
    checkout::Worktree,
    difference::{self, Difference, FileVersion},
    git::{Git, records},
    hashing::{RawId, parse_raw_id},
    lfs,
    repository::Repository,
    snapshot::{FileEntry, Snapshot},
};
use crate::{
    model::{CommitId, Result},
    sys::{
        fs,
        stat::{FileKind, FolderCursor},
    },
};

const UNCOMMITTED_MEMO: &str = "uncommitted";

struct CommittedFile {
    path: Vec<u8>,
    /// A submodule whose files can't be listed is a `Folder`.
    kind: FileKind,
    blob: RawId,
    /// The length of the path's start that names its submodule.
    base: usize,
}

/// Lists how the content differs from HEAD, if there is one. The last answer is remembered.
pub fn differences_from_head(
    worktree: &Worktree,
    snapshot: &Snapshot,
) -> Result<Option<Vec<Difference>>> {
    let Some(head) = &snapshot.head.commit else { return Ok(None) };
    let (path, mut memo) = (
        worktree.cache_folder().join(UNCOMMITTED_MEMO),
        format!("{} {head}\0", snapshot.content).into_bytes(),
    );
    if let Some(remembered) = fs::read_sealed(&path).filter(|it| it.starts_with(&memo)) {
        return Ok(Some(difference::parse(&remembered).into_iter().map(|(_, it)| it).collect()));
    }
    let found = differences(worktree, snapshot, head)?;
    difference::write(&found, &mut memo);
    worktree.write_cache(|_| fs::write_sealed(&path, &memo));
    Ok(Some(found))
}

/// Lists the paths at which the commit differs from the content, after git's own filters.
pub fn uncommitted(
    worktree: &Worktree,
    snapshot: &Snapshot,
    commit: &CommitId,
) -> Result<Vec<String>> {
    let found = differences(worktree, snapshot, commit)?;
    Ok(found.iter().map(|it| worktree.repository.display(&it.path)).collect())
}

fn differences(
    worktree: &Worktree,
    snapshot: &Snapshot,
    commit: &CommitId,
) -> Result<Vec<Difference>> {
    let mut committed = list_commit(worktree, b"", commit, snapshot)?;
    let is_output = |file: &CommittedFile| {
        let mut outputs = snapshot.outputs.iter();
        outputs.any(|output| output.path == file.path && output.hashes.blob == file.blob)
    };
    committed.retain(|file| !is_output(file));
    committed.sort_by(|a, b| a.path.cmp(&b.path));
    let mut differing: Vec<&[u8]> = Vec::new();
    let mut doubtful: BTreeMap<&[u8], Vec<(&CommittedFile, Option<&FileEntry>)>> = BTreeMap::new();
    let pairs = committed.iter().merge_join_by(&snapshot.entries, |a, b| a.path.cmp(&b.path));
    for pair in pairs {
        match pair.left_and_right() {
            (Some(file), Some(entry))
                if file.kind == entry.stat.kind && file.blob == entry.hashes.blob => {}
            (Some(file), entry) => {
                doubtful.entry(&file.path[..file.base]).or_default().push((file, entry))
            }
            (None, entry) => differing.extend(entry.map(|entry| &entry.path[..])),
        }
    }
    for (base, files) in doubtful {
        let git = Git { folder: worktree.repository.absolute(base) };
        differing.extend(confirm_differences(&worktree.repository, &git, &files, snapshot)?);
    }
    differing.sort_unstable();
    let describe = |path: &[u8]| {
        let is_nested = snapshot
            .folders
            .iter()
            .any(|it| path.strip_prefix(&it[..]).is_some_and(|rest| rest.starts_with(b"/")));
        let version = |kind, id: &RawId| {
            let kind = if is_nested { FileKind::Folder } else { kind };
            FileVersion { kind, blob: worktree.repository.format.spell(id) }
        };
        let file =
            committed.binary_search_by(|file| file.path[..].cmp(path)).map(|at| &committed[at]);
        let entry = snapshot.position(path).map(|at| &snapshot.entries[at]);
        let (before, after) = (
            file.ok().map(|it| version(it.kind, &it.blob)),
            entry.map(|it| version(it.stat.kind, &it.hashes.blob)),
        );
        Difference { path: path.to_vec(), before, after }
    };
    Ok(differing.into_iter().map(describe).collect())
}

pub(super) fn list_ahead(worktree: &Worktree, commit: &CommitId) {
    let output = worktree.repository.git.as_ref().and_then(|git| git.list_tree(commit).ok());
    if let Ok(mut ahead) = worktree.listed_ahead.lock() {
        *ahead = output.map(|output| (commit.to_owned(), output));
    }
}

fn list_commit(
    worktree: &Worktree,
    base: &[u8],
    commit: &CommitId,
    snapshot: &Snapshot,
) -> Result<Vec<CommittedFile>> {
    let Worktree { repository, listed_ahead, .. } = worktree;
    let ahead = listed_ahead.lock().ok().and_then(|mut it| it.take_if(|(id, _)| id == commit));
    let list = || Git { folder: repository.absolute(base) }.list_tree(commit);
    let output = ahead.map_or_else(list, |(_, output)| Ok(output))?;
    let mut committed = Vec::new();
    for record in records(&output) {
        let Some((fields, name)) = record.split_once_str("\t") else { continue };
        let id = fields.rsplit_once_str(" ").unwrap_or_default().1;
        let path = [base, name].concat();
        let kind = difference::kind_of(fields.get(..6).unwrap_or_default());
        if !worktree.counts(&path) {
            continue;
        }
        if kind == FileKind::Folder && snapshot.folders.contains(&path) {
            // A submodule that is not checked out is like a file outside a sparse cone.
            if !repository.absolute(&path).join(".git").exists() {
                continue;
            }
            let (inner, id) = ([&path[..], b"/"].concat(), CommitId(id.to_str_lossy().into()));
            if let Ok(files) = list_commit(worktree, &inner, &id, snapshot) {
                committed.extend(files);
                continue;
            }
        }
        let blob = parse_raw_id(id).unwrap_or_default();
        committed.push(CommittedFile { path, kind, blob, base: base.len() });
    }
    Ok(committed)
}

/// Keeps those of one repository's doubtful files that git's settings and filters do not explain.
fn confirm_differences<'a>(
    repository: &Repository,
    git: &Git,
    files: &[(&'a CommittedFile, Option<&FileEntry>)],
    snapshot: &Snapshot,
) -> Result<Vec<&'a [u8]>> {
    let keys = r"^core\.(filemode|symlinks|sparsecheckout)$";
    let settings = git.ask(&["config", "--type=bool", "--get-regexp", keys])?.unwrap_or_default();
    let is_set = |name: &str, value: &str| {
        settings.lines().rev().find_map(|line| line.strip_prefix(name)) == Some(value)
    };
    let (modeless, linkless) =
        (is_set("core.filemode ", "false"), is_set("core.symlinks ", "false"));
    // Without a sparse checkout, a flagged file that is absent has been deleted and hidden.
    let outside_cone: HashSet<&Vec<u8>> = if is_set("core.sparsecheckout ", "true") {
        snapshot.skipped.iter().collect()
    } else {
        HashSet::new()
    };
    let is_regular = |kind| matches!(kind, FileKind::File | FileKind::Executable);
    let (mut differing, mut to_filter) = (Vec::new(), Vec::new());
    for &(file, entry) in files {
        let explained = match entry {
            None => outside_cone.contains(&file.path),
            Some(entry)
                if is_regular(file.kind)
                    && is_regular(entry.stat.kind)
                    && (modeless || file.kind == entry.stat.kind) =>
            {
                if file.blob != entry.hashes.blob {
                    to_filter.push((file, entry));
                }
                true
            }
            Some(entry) => {
                linkless && file.kind == FileKind::Symlink && file.blob == entry.hashes.blob
            }
        };
        if !explained {
            differing.push(&file.path[..]);
        }
    }
    if to_filter.is_empty() {
        return Ok(differing);
    }
    let paths: Vec<&[u8]> = to_filter.iter().map(|(file, _)| &file.path[file.base..]).collect();
    let ids = filtered_ids(repository, git, &paths)?;
    let mut on_disk = FolderCursor::new(&repository.top);
    for ((file, entry), id) in to_filter.into_iter().zip(ids) {
        // The file was read later than the scan did, so it must not have changed in between.
        if id != Some(file.blob) || on_disk.stat(&entry.path).ok() != Some(entry.stat) {
            differing.push(&file.path);
        }
    }
    Ok(differing)
}

/// Gives the id that `git add` would give each file. A file that has just vanished, or whose filter
/// is broken, has none.
fn filtered_ids(repository: &Repository, git: &Git, paths: &[&[u8]]) -> Result<Vec<Option<RawId>>> {
    let in_lfs = lfs::tracked(git, paths)?;
    let others = paths.iter().filter(|path| !in_lfs.contains(**path));
    let others = others.flat_map(|path| quoted_line(path)).collect();
    let answers = git.feed(&["hash-object", "--stdin-paths"], Some(others)).unwrap_or_default();
    let mut answers = answers.lines();
    let id_of = |path: &&[u8]| {
        if !in_lfs.contains(*path) {
            return parse_raw_id(answers.next()?);
        }
        let pointer = lfs::pointer(&git.folder.join(fs::path_from_bytes(path))).ok()?;
        parse_raw_id(repository.format.blob_id(pointer.as_bytes()).as_bytes())
    };
    Ok(paths.iter().map(id_of).collect())
}

/// `--stdin-paths` has no `-z`, and reads C-style quotes instead.
fn quoted_line(path: &[u8]) -> Vec<u8> {
    let mut line = vec![b'"'];
    for &byte in path {
        match byte {
            b'"' | b'\\' | ..b' ' => line.extend(format!("\\{byte:03o}").bytes()),
            _ => line.push(byte),
        }
    }
    line.extend(b"\"\n");
    line
}
