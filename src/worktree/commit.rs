//! Whether a commit holds a snapshot's content.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;

use super::{
    Snapshot, Worktree,
    git::{Git, records},
    inspect::{BlobId, Inspector, Kind, parse_blob_id},
    snapshot::{Entry, paired},
};
use crate::{
    fs,
    model::{CONFIG_FILE, Result},
};

const DIRTY_MEMO: &str = "dirty";

struct Committed {
    path: Vec<u8>,
    /// `Folder` for a submodule whose files can't be listed.
    kind: Kind,
    blob: BlobId,
    /// The length of the path's start that names its submodule.
    base: usize,
}

impl Worktree {
    /// Whether HEAD lacks any of this content. The last answer is remembered.
    pub fn is_dirty(&self, snapshot: &Snapshot) -> Result<bool> {
        let Some(head) = &snapshot.head.commit else {
            return Ok(true);
        };
        let memo = |dirty: bool| format!("{} {head} {dirty}", snapshot.content).into_bytes();
        let path = self.cache_folder().join(DIRTY_MEMO);
        let remembered = fs::read_limited(&path, 1024).unwrap_or_default();
        if let Some(dirty) = [true, false].into_iter().find(|&dirty| remembered == memo(dirty)) {
            return Ok(dirty);
        }
        let dirty = !self.uncommitted(snapshot, head)?.is_empty();
        self.keep(|_| drop(fs::write_cache(&path, &memo(dirty))));
        Ok(dirty)
    }

    /// The paths at which the commit differs from the content, after git's own filters.
    pub fn uncommitted(&self, snapshot: &Snapshot, commit: &str) -> Result<Vec<String>> {
        let mut committed = Vec::new();
        self.list_commit(b"", commit, snapshot, &mut committed)?;
        let is_output = |file: &Committed| {
            snapshot
                .outputs
                .iter()
                .any(|output| output.path == file.path && output.hashes.blob == file.blob)
        };
        committed.retain(|file| !is_output(file));
        committed.sort_by(|a, b| a.path.cmp(&b.path));
        let mut differing: Vec<&[u8]> = Vec::new();
        let mut doubtful: BTreeMap<&[u8], Vec<(&Committed, Option<&Entry>)>> = BTreeMap::new();
        for pair in paired(&committed, &snapshot.entries, |file, entry| file.path.cmp(&entry.path))
        {
            match pair {
                (Some(file), Some(entry))
                    if file.kind == entry.stat.kind && file.blob == entry.hashes.blob => {}
                (Some(file), entry) => {
                    doubtful.entry(&file.path[..file.base]).or_default().push((file, entry))
                }
                (None, entry) => differing.extend(entry.map(|entry| &entry.path[..])),
            }
        }
        for (base, files) in doubtful {
            differing.extend(self.confirm_differences(
                &Git { folder: self.absolute(base) },
                &files,
                snapshot,
            )?);
        }
        differing.sort_unstable();
        Ok(differing.into_iter().map(|path| self.display(path)).collect())
    }

    pub(super) fn list_ahead(&self, commit: &str) {
        let output = self.git.as_ref().and_then(|git| git.list_tree(commit).ok());
        if let Ok(mut ahead) = self.listed_ahead.lock() {
            *ahead = output.map(|output| (commit.to_owned(), output));
        }
    }

    fn list_commit(
        &self,
        base: &[u8],
        commit: &str,
        snapshot: &Snapshot,
        committed: &mut Vec<Committed>,
    ) -> Result<()> {
        let ahead = self
            .listed_ahead
            .lock()
            .ok()
            .and_then(|mut ahead| ahead.take_if(|(listed, _)| listed == commit));
        let output = ahead.map_or_else(
            || Git { folder: self.absolute(base) }.list_tree(commit),
            |(_, output)| Ok(output),
        )?;
        let config = self.below_top(CONFIG_FILE);
        for record in records(&output) {
            let Some((fields, name)) = record.split_once_str("\t") else { continue };
            let id = fields.rsplit_once_str(" ").unwrap_or_default().1;
            let path = [base, name].concat();
            let kind = match fields.get(..6) {
                Some(b"100755") => Kind::Executable,
                Some(b"120000") => Kind::Symlink,
                Some(b"160000") => Kind::Folder,
                _ => Kind::File,
            };
            if path != config && self.rules.leaves_out(&path, true) {
                continue;
            }
            if kind == Kind::Folder && snapshot.folders.contains(&path) {
                // A submodule that is not checked out is like a file outside a sparse cone.
                let checked_out = self.absolute(&path).join(".git").exists();
                if !checked_out
                    || self
                        .list_commit(
                            &[&path[..], b"/"].concat(),
                            &id.to_str_lossy(),
                            snapshot,
                            committed,
                        )
                        .is_ok()
                {
                    continue;
                }
            }
            committed.push(Committed {
                path,
                kind,
                blob: parse_blob_id(id).unwrap_or_default(),
                base: base.len(),
            });
        }
        Ok(())
    }

    /// Of one repository's files that differ at first sight, those that git's settings and filters
    /// do not explain.
    fn confirm_differences<'a>(
        &self,
        git: &Git,
        files: &[(&'a Committed, Option<&Entry>)],
        snapshot: &Snapshot,
    ) -> Result<Vec<&'a [u8]>> {
        let settings = git
            .ask(&[
                "config",
                "--type=bool",
                "--get-regexp",
                r"^core\.(filemode|symlinks|sparsecheckout)$",
            ])?
            .unwrap_or_default();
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
        let is_regular = |kind| matches!(kind, Kind::File | Kind::Executable);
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
                    linkless && file.kind == Kind::Symlink && file.blob == entry.hashes.blob
                }
            };
            if !explained {
                differing.push(&file.path[..]);
            }
        }
        if to_filter.is_empty() {
            return Ok(differing);
        }
        let paths =
            to_filter.iter().flat_map(|(file, _)| quoted_line(&file.path[file.base..])).collect();
        // It fails on a file that has just vanished, or whose filter is broken. Those stay unexplained.
        let filtered = git.feed(&["hash-object", "--stdin-paths"], Some(paths)).unwrap_or_default();
        let mut ids = filtered.lines().map(parse_blob_id);
        let mut inspector = Inspector::new(&self.top);
        for (file, entry) in to_filter {
            // Git read the file later than the scan did, so it must not have changed in between.
            if ids.next().flatten() != Some(file.blob)
                || inspector.stat(&entry.path).ok() != Some(entry.stat)
            {
                differing.push(&file.path);
            }
        }
        Ok(differing)
    }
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
