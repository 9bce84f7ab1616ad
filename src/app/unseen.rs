//! Refuses to vouch for a commit whose checks relied on a file that no other clone has.

use itertools::Itertools;

use crate::{
    change::{self, Needed},
    model::{Action, Error, ErrorCode, Next, Result, text},
    project::Project,
    worktree::Snapshot,
};

const NAMED: usize = 5;

pub(super) struct Refusal {
    pub error: Error,
    pub paths: Vec<String>,
    /// It only shows the files, since one that is hidden on purpose may hold a secret.
    pub next: Next,
}

pub(super) fn refusal(project: &Project, snapshot: &Snapshot) -> Result<Option<Refusal>> {
    let needed = change::needed(project, snapshot)?;
    if needed.is_empty() {
        return Ok(None);
    }
    let describe = |Needed { path, named_by, looks_like_report }: &Needed| {
        let user = named_by.as_ref().map_or("a runner loads".into(), |it| format!("{it} names"));
        let cause = match looks_like_report {
            true => "it looks like a report, though no run wrote it",
            false => "an ignore rule that is in no commit hides it",
        };
        format!("{user} {path}, and {cause}")
    };
    let causes = text::join_truncated(&needed.iter().map(describe).collect_vec(), NAMED);
    let paths = needed.into_iter().map(|it| it.path).collect_vec();
    let root = project.root.to_string_lossy();
    let show = ["git", "-C", &root, "--literal-pathspecs", "status", "--short", "--ignored", "--"];
    let mut next = Next::new(Action::Commit, &show);
    next.argv.extend_from_slice(&paths);
    let hint = "commit each such file (git add -f), or, if it belongs in no commit, commit a line \
                for it in .gitignore; then run: harness verify";
    let error = ErrorCode::Uncommitted
        .error(format!("the commit lacks what the checks rely on: {causes}"), hint);
    Ok(Some(Refusal { error, paths, next }))
}
