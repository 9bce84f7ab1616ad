//! What to do about a commit that git does not have here.

use std::path::Path;

use super::repository::Repository;
use crate::model::text::command_line;

const IN_CI: &str = " (in GitHub Actions, check out with fetch-depth: 0)";
const PICK: &str = "name one of these: git log --oneline --decorate --all";

/// Gives the hint. Its command, run as it stands, makes the revision known if anything can.
pub fn way_to_revision(repository: &Repository, revision: &str) -> String {
    let is_known = |name: &str| repository.resolve_commit(name).is_ok_and(|it| it.is_some());
    let (Some(git), true) = (&repository.git, is_known("HEAD")) else {
        return way_to_first_commit(repository);
    };
    let remotes = git.ask(&["remote"]).ok().flatten().unwrap_or_default();
    let usual = remotes.lines().find(|it| *it == "origin").or(remotes.lines().next());
    let name = revision.split(['~', '^']).next().unwrap_or(revision);
    let is_name = !name.starts_with('-')
        && git.ask(&["check-ref-format", "--allow-onelevel", name]).is_ok_and(|it| it.is_some());
    let Some(usual) = usual.filter(|_| is_name || is_known(name)) else { return PICK.to_owned() };
    let fetch = |words: &[&str]| {
        let depth = repository.is_shallow.then_some("--unshallow");
        let start = ["git", "fetch"].into_iter().chain(depth);
        command_line(&Vec::from_iter(start.chain(words.iter().copied())))
    };
    let of_remote = remotes.lines().find_map(|remote| {
        let rest = name.strip_prefix("refs/remotes/").unwrap_or(name);
        Some((remote, rest.strip_prefix(remote)?.strip_prefix('/')?))
    });
    let is_id = name.len() >= 7 && name.bytes().all(|it| it.is_ascii_hexdigit());
    let command = match of_remote {
        _ if is_known(name) && !repository.is_shallow => return PICK.to_owned(),
        _ if is_known(name) => fetch(&[usual]),
        // Without the second half, a clone of one branch would fetch it and give it no name.
        Some((remote, branch)) => {
            fetch(&[remote, &format!("{branch}:refs/remotes/{remote}/{branch}")])
        }
        None if is_known(&format!("{usual}/{name}")) => {
            let meant = command_line(&[format!("{usual}/{revision}")]);
            return format!("there is no local branch of that name; use: --base {meant}");
        }
        None if is_id => fetch(&[usual, &format!("+refs/heads/*:refs/remotes/{usual}/*")]),
        None => {
            let (branch, tags) =
                (fetch(&[usual, &format!("{name}:{name}")]), fetch(&["--tags", usual]));
            return format!("if it is a branch, fetch it first: {branch}; if a tag: {tags}{IN_CI}");
        }
    };
    format!("fetch it first: {command}{IN_CI}")
}

/// Gives the hint for a project that has no commit.
pub fn way_to_first_commit(repository: &Repository) -> String {
    match &repository.git {
        Some(_) => "commit the work first: git add -A, git commit".to_owned(),
        None => way_to_named_repository(&repository.root)
            .unwrap_or_else(|| "commit the work first: git init, git add -A, git commit".into()),
    }
}

/// With `GIT_DIR` set, `git init` would change nothing that harness sees.
pub fn way_to_named_repository(root: &Path) -> Option<String> {
    let named = |variable| Path::new(&std::env::var_os(variable)?).canonicalize().ok();
    let line = format!("gitdir: {}", named("GIT_DIR")?.display());
    let file = named("GIT_WORK_TREE").unwrap_or_else(|| root.to_owned()).join(".git");
    let (echo, file) = (command_line(&["echo", &line]), command_line(&[file.to_string_lossy()]));
    Some(format!(
        "harness follows .git and not GIT_DIR, so point one at the repository: {echo} > {file}"
    ))
}
