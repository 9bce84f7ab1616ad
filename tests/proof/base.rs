//! The base comes from git's ancestry, and only the task's own losses are findings.

use super::support::{findings, notices, story, tap_project};

/// Each story starts after a first task was done on `main`, and ends with a commit and a run.
#[test]
fn only_what_the_task_itself_lost_is_a_finding() {
    const FEWER: &str = "fewer-tests:unit";
    const MERGED: &str = "git checkout -qb f; echo >t/d; finish; git checkout -q main; echo >t/e; finish; git merge -q f";
    for (script, expected, noticed) in [
        ("echo >t/d; run; git stash -uq", "", ""),
        ("echo bad >t/d; run; rm t/d", "", "red-test-gone"),
        ("echo bad >t/d; ci; run; git mv t/d t/e; echo >t/e", "failing-test-gone:unit", ""),
        ("echo bad >t/a; run; git mv -f t/a t/z; echo >t/z", "failing-test-gone:unit", "tests-removed"),
        ("echo >t/d; run; ci; echo >x; ci; rm t/d", FEWER, ""),
        ("git mv t/a t/z", "", "tests-removed"),
        ("git checkout -qb x; echo >t/d; ci; run; git checkout -q main", "", ""),
        ("git tag v1; drop c; git checkout -q v1; run; git checkout -q main", "", ""),
        ("git checkout -qb f; drop c; git checkout -q main; echo >x; finish; git merge -q f", "", ""),
        ("git checkout -qb f; drop c; git checkout -q main; echo >x; finish; git merge -q --squash f", "", ""),
        ("git checkout -qb f; drop c; git checkout -q main; echo >t/d; finish; git cherry-pick f~1 f", "", ""),
        ("git checkout -qb f; echo >t/d; ci; run; git checkout -q main; git rm -q t/c; ci; git checkout -q f; git merge -q main", "", ""),
        ("git checkout -qb f; echo >t/d; ci; run; git checkout -q main; git rm -q t/c; ci; git checkout -q f; git merge -q main; rm t/d", FEWER, ""),
        ("git rm -q t/c; ci; git checkout -qb f; rm t/b", FEWER, ""),
        (&format!("{MERGED}; rm t/d"), FEWER, ""),
        (&format!("{MERGED}; rm t/e"), FEWER, ""),
        ("git checkout -qb f; echo f >t/a; finish; git checkout -q main; echo m >t/a; finish; git merge -q f || echo both >t/a; ci; rm t/a", FEWER, ""),
        ("rm -r .harness t/c", FEWER, "records-removed"),
        ("echo >x; ci; run; $HARNESS task-done A; rm t/c; git add -A; git commit -q --amend -m both", FEWER, ""),
        (
            "git checkout -qb f; git rm -q t/c; ci; run; $HARNESS task-done A --waive fewer-tests:unit --reason old; git stash -uq
             git checkout -q main; echo >x; finish; git checkout -q f; git rebase -q main; git stash pop -q; run; $HARNESS task-done A",
            "",
            "",
        ),
    ] {
        let project = tap_project();
        story(&project, &format!("finish; {script}; ci"));
        let before = project.sh("find .git -type f | sort | xargs cksum");
        let reply = project.json(&["verify"], 0);
        assert_eq!((&*findings(&reply), &*notices(&reply)), (expected, noticed), "{script}");
        assert!(project.sh("find .git -type f | sort | xargs cksum") == before, "wrote under .git: {script}");
    }
}

#[test]
fn the_claim_and_the_finding_name_the_base_and_the_tests() {
    let project = tap_project();
    let base = story(&project, "git rev-parse HEAD").trim().to_owned();
    story(
        &project,
        "run; $HARNESS task-done A; ci; git clone -q . ../mate; git remote add origin ../mate; rm t/b; ci",
    );
    assert_eq!(project.json(&["verify"], 0)["review"]["base"], base);
    let short = &base[..7];
    project
        .harness(&["status"])
        .says(&format!("at base {short}, and now 2; no longer run: t/b"))
        .says(&format!(", base {short}"));
}

#[test]
fn a_clone_with_no_ledger_knows_the_names_from_the_record() {
    let mut project = tap_project();
    story(&project, "finish; git clone -q . ../mate");
    project.root = project.outside("mate");
    project.set_env("HARNESS_HOME", project.outside("other-key"));
    story(&project, "git mv t/b t/z; ci");
    let reply = project.json(&["verify"], 0);
    assert_eq!(reply["review"]["tests"]["removed"][0], "t/b");
    assert_eq!(notices(&reply), "tests-removed");
}

#[test]
fn with_nothing_accepted_the_base_is_the_first_commit_that_ran_or_the_parent() {
    let project = tap_project();
    let ids = story(&project, "git rev-parse HEAD; echo >x; ci; git rev-parse HEAD");
    let (parent, first) = ids.trim().split_once('\n').unwrap();
    assert_eq!(project.json(&["verify"], 0)["review"]["base"], parent);
    story(&project, "git checkout -q HEAD~1; run; git checkout -q main; echo >y; ci; echo >z; ci");
    assert_eq!(project.json(&["verify"], 0)["review"]["base"], first);
}

#[test]
fn a_named_base_is_the_merge_base_and_stays_in_the_hint() {
    let project = tap_project();
    story(&project, "finish; git branch f; echo >t/d; finish; git checkout -q f");
    project.json(&["verify", "--base", "main"], 0);
    story(&project, "rm t/a; ci; run");
    let refused =
        project.harness(&["task-done", "T", "--base", "main", "--waive", "typo", "--reason", "x"]);
    refused
        .exits(1)
        .says("task-done T --base main --waive fewer-tests:unit")
        .says("warning: --waive typo matches no finding");
}

#[test]
fn in_a_partial_clone_the_hinted_command_brings_what_the_base_lacks() {
    let mut project = tap_project();
    story(
        &project,
        "git checkout -qb f; echo >>harness.toml; ci; git config uploadpack.allowFilter true
        git clone -q --filter=blob:none -b f file://$PWD ../partial",
    );
    project.root = project.outside("partial");
    let error = project.json(&["verify", "--base", "origin/main"], 3)["error"].clone();
    project.sh(error["hint"].as_str().unwrap().split_once(": ").unwrap().1);
    project.json(&["verify", "--base", "origin/main"], 0);
}

#[test]
fn what_is_masked_in_one_run_and_not_in_the_next_is_no_finding() {
    let mut project = tap_project();
    project.write(
        "test.sh",
        r#"printf "1..2\nok 1 - takes Password1\nok 2 - rejects Password1 # SKIP\n""#,
    );
    story(&project, "finish; echo >x; ci");
    project.set_env("ADMIN_PASSWORD", "Password1");
    let reply = project.json(&["verify"], 0);
    assert_eq!(findings(&reply) + &notices(&reply), "");
}
