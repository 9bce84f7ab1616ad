//! Which commits come before which. No answer here depends on a clock.

use bstr::ByteSlice;
use itertools::Itertools;

use super::{git::records, objects::Objects, repository::lines};
use crate::model::{CommitId, Result};

/// Where no remote says which branch is the default, it is the first of these that exists.
const DEFAULT_NAMES: [&str; 3] = ["main", "master", "trunk"];

pub struct Commit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
}

/// Gives the tips of the remote's default branch, and of the local one unless that is `branch`.
pub fn default_tips(objects: &Objects, branch: Option<&str>) -> Result<Vec<CommitId>> {
    let of_remotes = ["HEAD"].iter().chain(&DEFAULT_NAMES).map(|it| format!("refs/remotes/*/{it}"));
    let list = ["for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads"];
    let output =
        objects.git.run(&list.map(String::from).into_iter().chain(of_remotes).collect_vec())?;
    Ok(tips_in(&output.to_str_lossy(), branch))
}

/// Gives the nearest commits that `head` shares with any of the others.
pub fn merge_bases(objects: &Objects, head: &CommitId, others: &[CommitId]) -> Vec<CommitId> {
    if others.is_empty() || others.contains(head) {
        return others.iter().filter(|it| *it == head).take(1).cloned().collect();
    }
    // Git fails where they share none.
    commits_of(objects, &["merge-base", "--all", head], others).unwrap_or_default()
}

/// Drops each commit that is an ancestor of another.
pub fn newest(objects: &Objects, commits: &[CommitId]) -> Result<Vec<CommitId>> {
    let commits = commits.iter().unique().cloned().collect_vec();
    if commits.len() < 2 {
        Ok(commits)
    } else {
        commits_of(objects, &["merge-base", "--independent"], &commits)
    }
}

/// Gives the nearest commit that all of these have, or are.
pub fn common_ancestor(objects: &Objects, commits: &[CommitId]) -> Option<CommitId> {
    match commits {
        [] | [_] => commits.first().cloned(),
        _ => commits_of(objects, &["merge-base", "--octopus"], commits).ok()?.pop(),
    }
}

/// Keeps those of the commits that `head` has, or is. Git need not know them.
pub fn ancestors_among(
    objects: &Objects,
    head: &CommitId,
    commits: &[CommitId],
) -> Result<Vec<CommitId>> {
    if commits.iter().all(|it| it == head) {
        return Ok(commits.to_vec());
    }
    // A commit that git lacks is no ancestor, and no fetch can make it one.
    let known = ["rev-list", "--no-walk", "--ignore-missing", "--stdin"];
    let known = objects.recall(&known, Some(lines(commits.iter().chain([head]))))?;
    let input = [&known[..], format!("^{head}\n").as_bytes()].concat();
    let outside = objects.recall(&["rev-list", "--stdin"], Some(input))?;
    let is_ancestor = |it: &&CommitId| known.contains_str(&***it) && !outside.contains_str(&***it);
    Ok(commits.iter().filter(is_ancestor).cloned().collect())
}

/// Lists up to `limit` commits that `heads` have and `stops` do not, children first.
pub fn log(
    objects: &Objects,
    heads: &[CommitId],
    stops: &[CommitId],
    limit: usize,
) -> Result<Vec<Commit>> {
    // Without an end, that order would take a walk through all of history.
    let order = if stops.is_empty() { "--first-parent" } else { "--topo-order" };
    let list = ["rev-list", "--parents", order, &format!("-n{limit}"), "--stdin"];
    let output = objects.recall(&list, Some(range(heads, stops)))?;
    let commit = |line: &str| {
        let mut ids = line.split(' ').map(|id| CommitId(id.into()));
        Some(Commit { id: ids.next()?, parents: ids.collect() })
    };
    Ok(output.to_str_lossy().lines().filter_map(commit).collect())
}

/// Lists the files below these paths that commits between `stops` and `head` added, each with its
/// commit. Paths start at the root.
pub fn additions(
    objects: &Objects,
    head: &CommitId,
    stops: &[CommitId],
    below: &[&str],
) -> Result<Vec<(CommitId, String)>> {
    let repository = &objects.worktree.repository;
    let below = below.iter().map(|path| repository.root_prefix() + path).collect_vec();
    let with_paths = |words: &[&str], input| {
        let words = ["--literal-pathspecs"].iter().chain(words).copied().chain(["--"]);
        objects.git.feed(&words.chain(below.iter().map(String::as_str)).collect_vec(), Some(input))
    };
    let walk = ["rev-list", "--full-history", "--stdin"];
    let commits = with_paths(&walk, range(std::slice::from_ref(head), stops))?;
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    // With `-c`, a merge shows only what none of its parents had.
    let added = [
        "diff-tree",
        "-r",
        "-z",
        "-c",
        "--root",
        "--name-only",
        "--no-renames",
        "--diff-filter=A",
        "--stdin",
    ];
    let (output, mut commit, mut found) =
        (with_paths(&added, commits)?, CommitId::default(), Vec::new());
    for record in records(&output) {
        match record.contains(&b'/') {
            true => found.push((commit.clone(), repository.display(record))),
            false => commit = CommitId(record.to_str_lossy().into()),
        }
    }
    Ok(found)
}

fn commits_of(objects: &Objects, words: &[&str], commits: &[CommitId]) -> Result<Vec<CommitId>> {
    let arguments = words.iter().copied().chain(commits.iter().map(|it| &**it)).collect_vec();
    let output = objects.recall(&arguments, None)?;
    Ok(output.to_str_lossy().lines().map(|id| CommitId(id.into())).collect())
}

fn range(heads: &[CommitId], stops: &[CommitId]) -> Vec<u8> {
    [lines(heads.iter()), lines(stops.iter().map(|stop| format!("^{stop}")))].concat()
}

fn tips_in(listing: &str, branch: Option<&str>) -> Vec<CommitId> {
    let refs: Vec<(&str, &str, &str)> =
        listing.lines().filter_map(|it| it.split(' ').next_tuple()).collect();
    let find = |name: &str| refs.iter().find(|it| it.0 == name);
    let remotes =
        refs.iter().filter_map(|it| it.0.strip_prefix("refs/remotes/")?.split('/').next());
    let mut remotes = remotes.unique().collect_vec();
    // Any further remote is someone's fork, where nothing is accepted.
    if remotes.len() > 1 {
        remotes.retain(|remote| ["origin", "upstream"].contains(remote));
    }
    let (mut tips, mut names) = (Vec::new(), Vec::new());
    for folder in remotes.iter().map(|remote| format!("refs/remotes/{remote}/")) {
        let mut candidates = ["HEAD"].iter().chain(&DEFAULT_NAMES);
        if let Some((name, tip, target)) = candidates.find_map(|it| find(&format!("{folder}{it}")))
        {
            tips.push(*tip);
            names.extend(target.strip_prefix(&folder).or(name.strip_prefix(&folder)));
        }
    }
    if names.is_empty() {
        names.extend(DEFAULT_NAMES);
    }
    let local = names.iter().find_map(|name| find(&format!("refs/heads/{name}")));
    tips.extend(local.filter(|it| Some(it.0) != branch).map(|it| it.1));
    tips.into_iter().unique().map(|tip| CommitId(tip.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_branch_is_the_remotes_and_the_local_one_from_another_branch() {
        let local = "refs/heads/develop d \nrefs/heads/main m \nrefs/heads/master old \n";
        let origin = "refs/remotes/origin/main om \n";
        let named = "refs/remotes/origin/HEAD od refs/remotes/origin/develop\n";
        let fork = "refs/remotes/mate/main fm \n";
        for (refs, branch, expected) in [
            (&[local][..], "main", ""),
            (&[local], "work", "m"),
            (&[local, origin], "main", "om"),
            (&[local, origin, fork], "work", "om m"),
            (&[local, named, origin], "main", "od d"),
            (&[fork], "work", "fm"),
        ] {
            let tips = tips_in(&refs.concat(), Some(&format!("refs/heads/{branch}")));
            assert_eq!(tips.iter().join(" "), expected, "{refs:?} on {branch}");
        }
    }
}
