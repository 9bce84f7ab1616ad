//! The cost of finding the base, and of experiments.

use std::{fmt::Write, fs, process::Command};

use crate::{
    command,
    common::{HARNESS, Sandbox},
    project, status,
    support::in_turn,
};

const TESTS: &str = "import shop\n\ndef test_free():\n    assert shop.shipping(50) == 0\n";

/// A pytest project on a branch. Each run of its gate adds a byte to `runs`.
fn shop(proof: &str, change: &str) -> Sandbox {
    let project = project("echo >>$OUTSIDE/runs; pytest -v", proof);
    project.write(".gitignore", "__pycache__\n.pytest_cache\n");
    project.write("shop.py", "def shipping(amount):\n    return 0 if amount >= 50 else 5\n");
    project.write("test_shop.py", TESTS);
    project.commit();
    project.sh(&format!("git checkout -qb task; {change}"));
    project.commit();
    project
}

pub fn experiments() {
    let [with, without] = ["[proof]", ""].map(|proof| shop(proof, "echo 'RATE = 1' >>shop.py"));
    let verify = |project| command(project, HARNESS, &["verify"]);
    let pair = in_turn(11, || verify(&with), || verify(&without));
    let runs = |project: &Sandbox| project.read(project.outside("runs")).len();
    assert_eq!(runs(&with), runs(&without), "[proof] made the gate run more often");
    let work = "`verify` with `[proof]` of a change to the source alone, with no extra run";
    pair.print(work, "the same without `[proof]`", 1.1);

    let edit = "perl -pi -e 's/>= 50/> 50/; s/== 0/== 5/' shop.py test_shop.py";
    let project = shop("[proof]", edit);
    project.sh("$HARNESS verify --once; cp -R .harness ../verified");
    let old_tests = || {
        project.sh("rm -r .harness; cp -R ../verified .harness");
        command(&project, HARNESS, &["verify", "--if-stale"])
    };
    let witness = || command(&project, "pr-witness", &["--base", "main", "--runner", "pytest"]);
    let pair = in_turn(11, old_tests, witness);
    assert_eq!(project.json(&["status"], 0)["findings"][0]["id"], "old-tests-fail:unit");
    pair.print("`old-tests` for an edited pytest test", "`pr-witness`", 0.7);
}

/// Nothing is accepted, so all of history could hold a done record.
fn with_commits(count: usize) -> Sandbox {
    let (project, mut stream) = (project("true", "[proof]"), String::new());
    for number in 0..count {
        let (time, text) = (1_700_000_000 + number, format!("{number:05}"));
        let from = if number == 0 { "from refs/heads/main^0\n" } else { "" };
        let file = format!("M 100644 inline src/file-{}.txt\ndata 5\n{text}", number % 50);
        let head =
            format!("commit refs/heads/main\ncommitter Test <test@example.com> {time} +0000");
        writeln!(stream, "{head}\ndata 0\n{from}{file}").unwrap();
    }
    project.write(project.outside("stream"), stream);
    project.sh("git fast-import --quiet <../stream; git reset -q --hard; $HARNESS verify");
    project
}

pub fn long_history() {
    let (long, short) = (with_commits(10_000), with_commits(100));
    for (name, work) in [("status", status as fn(&Sandbox) -> Command), ("task-done", task_done)] {
        // On a new HEAD, what git said of the last one is of no use.
        let after_a_commit = |project: &Sandbox| {
            let _ = fs::remove_dir_all(project.path(".harness/done"));
            project.commit();
            work(project)
        };
        in_turn(31, || after_a_commit(&long), || after_a_commit(&short)).print(
            &format!("`{name}` after a commit, with 10,000 commits"),
            "100 commits",
            2.0,
        );
    }
}

fn task_done(project: &Sandbox) -> Command {
    command(project, HARNESS, &["task-done", "TASK-1"])
}
