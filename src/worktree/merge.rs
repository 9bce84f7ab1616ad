//! Merges commits into a tree that no commit holds.

use bstr::ByteSlice;
use itertools::Itertools;

use super::{
    git::records,
    objects::{DIFF, Objects},
};
use crate::model::{CommitId, Result};

/// Gives the tree that merging these commits would. A file that conflicts is taken from `join`,
/// the commit in which someone resolved it. So is all, where this git can't merge without a
/// work tree.
pub fn merged_tree(objects: &Objects, commits: &[&CommitId], join: &CommitId) -> Result<String> {
    let Some((first, others @ [_, ..])) = commits.split_first() else {
        return Ok(commits.first().unwrap_or(&join).to_string());
    };
    let variables = objects.allow_writes()?;
    let (mut merged, mut conflicts) = (first.to_string(), Vec::new());
    for other in others {
        let merge = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"];
        let merge = [&merge[..], &["--allow-unrelated-histories", &merged, other]].concat();
        // It exits 1 on a conflict, and prints the tree all the same.
        let output = objects.git.output(&merge, None, variables)?.stdout;
        let mut records = records(&output);
        let Some(tree) = records.next() else { return Ok(join.to_string()) };
        conflicts.extend(records.map(<[u8]>::to_vec));
        let commit = ["commit-tree", "--no-gpg-sign", "-m", "base", "-p", &merged, "-p", other];
        merged = objects.id(&[&commit[..], &[&tree.to_str_lossy()]].concat())?;
    }
    if conflicts.is_empty() {
        return objects.id(&["rev-parse", &format!("{merged}^{{tree}}")]);
    }
    objects.run(&["read-tree", &merged], None)?;
    let resolved = objects.run(&[&DIFF[..], &[&merged, join]].concat(), None)?;
    let entries = records(&resolved).tuples().filter(|(_, it)| conflicts.contains(&it.to_vec()));
    let entry = |(fields, path): (&[u8], &[u8])| {
        let (_, mode, _, id) = fields.split_str(" ").next_tuple()?;
        Some([mode, b" ", id, b"\t", path, b"\0"].concat())
    };
    objects.run(&["update-index", "-z", "--index-info"], Some(entries.flat_map(entry).concat()))?;
    objects.id(&["write-tree"])
}
