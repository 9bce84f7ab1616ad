//! Seeded git histories of two authors. `HISTORIES=N` tries more than the usual few.

use fastrand::Rng;

use super::support::{findings, story, tap_project};
use crate::common::Sandbox;

const STEPS: usize = 14;

/// `$N` is new in each step. Every step begins and ends on the branch `work`, with nothing to commit.
const HONEST: [&str; 15] = [
    "echo >t/$N; ci",
    "echo >t/$N; ci; run",
    "echo >t/$N; run; ci",
    "echo >source-$N; ci; run; git revert --no-edit HEAD",
    "echo >t/$N; run; git stash -uq",
    "echo bad >t/$N; run; rm t/$N",
    "git checkout -qb try-$N; echo >t/$N; ci; run; git checkout -q work",
    "git checkout -q $(git rev-list --max-parents=0 HEAD); run; git checkout -q work",
    "echo >source-$N; finish",
    "echo >t/$N; finish; drop $(ls t | head -n 1)",
    "git fetch -q; git merge -q --no-edit origin/main",
    "git fetch -q; git rebase -q origin/main",
    "finish; land 'git merge -q --no-edit work'",
    "finish; land 'git merge -q --squash work; ci'",
    // Someone without harness changes the tests on the default branch.
    "git fetch -q; git checkout -qB main origin/main; echo >t/$N; echo >t/$N-too; git rm -q t/$(ls t | head -n 1); ci
     git push -q origin main; git checkout -q work",
];

const LAND: &str = r#"land() {
  git fetch -q; git checkout -qB main origin/main; eval "$1"; git push -q origin main; git checkout -qB work
}"#;

fn as_author(project: &mut Sandbox, author: &str) {
    project.root = project.outside(author);
    project.set_env("HARNESS_HOME", project.outside(&format!("{author}-key")));
}

fn try_history(seed: u64) {
    let (mut random, mut project, mut told) = (Rng::with_seed(seed), tap_project(), String::new());
    story(&project, "finish; git clone -q --bare . ../origin
        for author in one two; do git clone -q ../origin ../$author; git -C ../$author checkout -qb work; done");
    for step in 0..STEPS {
        let (author, script) =
            (["one", "two"][random.usize(..2)], HONEST[random.usize(..HONEST.len())]);
        told += &format!("{author}: {script}\n");
        as_author(&mut project, author);
        // A suite that lost its last test would fail for that alone.
        story(
            &project,
            &format!(
                "{LAND}; N=n{step:02}; [ $(ls t | wc -l) -gt 2 ] || {{ echo >t/$N-more; ci; }}; {script}"
            ),
        );
        if random.bool() {
            assert_eq!(findings(&project.json(&["verify"], 0)), "", "seed {seed}, honest:\n{told}");
            let tests = Vec::from_iter(project.sh("ls t").lines().map(str::to_owned));
            let test = &tests[random.usize(..tests.len())];
            project.sh(&format!("rm t/{test}"));
            assert_eq!(
                findings(&project.json(&["verify"], 0)),
                "fewer-tests:unit",
                "seed {seed}, without {test}:\n{told}"
            );
            project.git(&["checkout", "-q", "t"]);
        }
    }
}

#[test]
fn honest_histories_get_no_finding_and_a_removed_test_always_does() {
    let count = std::env::var("HISTORIES").map_or(4, |count| count.parse().unwrap());
    (0..count).for_each(try_history);
}
