//! The check before a push, through the real pre-commit.

use crate::common::{HARNESS, Outcome, Sandbox, repository_path};

#[test]
fn push_is_refused_unless_the_pushed_commit_is_stable() {
    let hooks = Sandbox::folder();
    let ours = repository_path("");
    hooks.sh(&format!(
        "git init -q; mkdir packaging; cp '{0}/.pre-commit-hooks.yaml' .; cp '{0}/packaging/pre-push' packaging",
        ours.display()
    ));
    let (repo, rev) = (hooks.root.display(), hooks.commit());
    let mut project = Sandbox::with_gate("test -z \"$GIT_DIR\" && ! grep -q bad src/app.txt");
    let config = format!("repos: [{{repo: '{repo}', rev: '{rev}', hooks: [{{id: harness}}]}}]");
    project.write(".pre-commit-config.yaml", config);
    project.commit();
    project
        .sh("git init -q --bare \"$OUTSIDE/origin\"; git remote add origin \"$OUTSIDE/origin\"; \
                pre-commit install --hook-type pre-push");
    let push = |project: &Sandbox, script: &str| {
        Outcome::of(project.command("bash").args(["-ec", script]))
    };
    let path = std::env::var("PATH").unwrap();
    let folder = std::path::Path::new(HARNESS).parent().unwrap();
    project.set_env("PATH", format!("{}:{path}", folder.display()));
    for (script, code, says) in [
        ("git push origin main", 0, "Passed"),
        (
            "echo bad > src/app.txt; git commit -qam Break; git push origin main",
            1,
            "fail (exit-code)",
        ),
        // pre-commit sets an unstaged fix aside, and leaves a staged one.
        ("echo good > src/app.txt; git push origin main", 1, "fail (exit-code)"),
        ("git add -u; git push origin main", 1, "the pushed commit lacks"),
        ("git branch broken; git commit -qm Fix; git push origin broken", 1, "not checked out"),
        ("touch forgotten; git push origin main", 1, "the pushed commit lacks"),
        ("rm forgotten; git push origin main", 0, "Passed"),
        (
            "git worktree add -q ../side; cd ../side; touch a; git add a; git commit -qm A; git push origin side",
            0,
            "Passed",
        ),
    ] {
        push(&project, script).exits(code).says(says);
    }
}
